#include "pprof/replay/roster.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static enum call_role role_of(const char *routine)
{
    static const char *const prompt[] = {"MPI_Test",  "MPI_I",        "MPI_Start",  "MPI_Request_",
                                         "MPI_Bsend", "MPI_Parrived", "MPI_Cancel", "MPI_Pready"};
    if (starts_with(routine, "MPI_Probe") || starts_with(routine, "MPI_Mprobe"))
        return ROLE_PROBES;
    for (size_t i = 0; i < COUNT_OF(prompt); i++)
        if (starts_with(routine, prompt[i]) && !starts_with(routine, "MPI_Intercomm_"))
            return ROLE_RETURNS_AT_ONCE;
    return ROLE_BLOCKS;
}

struct roster roster_of(const struct trace *trace)
{
    const struct catalog *catalog = &trace->run->catalog;
    struct roster roster = {
        .trace = trace,
        .roles = allocate(catalog->names.count, sizeof *roster.roles),
        .processes = allocate(trace->threads.count, sizeof *roster.processes),
    };
    for (size_t i = 0; i < catalog->names.count; i++)
        roster.roles[i] = (uint8_t)role_of(catalog_name(catalog, i)->text);
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        for (size_t j = 0; j < process->thread_count; j++)
            roster.processes[process->first_thread + j] = i;
        if (process->thread_count) {
            rank_set_add(&roster.traced, process->rank, process->rank);
            roster.traced_count++;
        }
    }
    return roster;
}

void roster_free(struct roster *roster)
{
    free(roster->roles);
    free(roster->processes);
    rank_set_free(&roster->traced);
}
