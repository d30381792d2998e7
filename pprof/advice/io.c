/* Files that take longer than their size explains. */
#include <math.h>

#include "pprof/advice/findings.h"

#define FAST_BYTES_PER_S 2e9
#define SMALL_BYTES 65536

static const char *remedy_for(const char *routine, const struct io_evidence *io,
                              const struct evidence *evidence)
{
    bool is_mpi = strncmp(routine, "MPI_", strlen("MPI_")) == 0;
    if (strstr(routine, "sync") || strstr(routine, "flush"))
        return "Flush less often: each one waits for the storage.";
    if (io->bytes == 0)
        return "Use fewer files, and keep them open.";
    if (io->bytes / io->calls < SMALL_BYTES)
        return is_mpi && !strstr(routine, "_all")
                   ? "Move larger pieces, or use the collective form so that MPI merges them."
                   : "Gather the data into pieces of a megabyte or more.";
    if (io->time_s.count == 1 && evidence->ranks.count > 1)
        return "One rank does it all: let each move its own part with MPI-IO.";
    return "Move less data or do so less often, overlap it with work, or stripe the file wider.";
}

static const struct call_evidence *slowest_call_of(const struct evidence *evidence, uint32_t name)
{
    const struct call_evidence *slowest = NULL;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        const struct call_evidence *call = evidence_call(evidence, i);
        if (call->name == name && (!slowest || call->time_s.max > slowest->time_s.max))
            slowest = call;
    }
    return slowest;
}

/* A collective routine first waits for the ranks that have more work. */
static double time_waited(const struct evidence *evidence, const char *routine,
                          const struct io_evidence *io)
{
    bool is_collective = strstr(routine, "_all") || strstr(routine, "_ordered") ||
                         strstr(routine, "_open") || strstr(routine, "_close") ||
                         strstr(routine, "_sync");
    if (!is_collective || strncmp(routine, "MPI_", strlen("MPI_")) != 0)
        return 0;
    return fmin(io->time_s.max - io->time_s.min, evidence->work_s.max - evidence->work_s.min);
}

static const char *caller_text(struct advice *advice, const struct io_evidence *io)
{
    return io->slowest_caller_s > 0 && strcmp(name_text(advice, io->slowest_caller), ROOT_NAME) != 0
               ? PHRASE(advice, " and within %s", name_text(advice, io->slowest_caller))
               : "";
}

/* Calls of the C library have no site of their own. */
static void place_near(struct advice *advice, struct finding *finding, const struct io_evidence *io,
                       const struct call_evidence *waiting)
{
    finding->place = call_place(advice, waiting);
    finding->is_place_of_wait = true;
    if (io->slowest_caller_s > 0)
        place_at_function(advice, finding, io->slowest_caller);
}

void check_io(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    for (size_t i = 0; i < evidence->io.count; i++) {
        uint32_t name = *(const uint32_t *)map_key(&evidence->io, i);
        const struct io_evidence *io = map_value(&evidence->io, i);
        double waited_s = time_waited(evidence, name_text(advice, name), io);
        double cost_s = io->time_s.max - waited_s -
                        (double)io->bytes / (double)io->time_s.count / FAST_BYTES_PER_S;
        if (cost_s < advice->least_s)
            continue;
        const struct rank_evidence *slow = highest_of(evidence, &io->time_s);
        const char *pace = io->bytes
                               ? PHRASE(advice, ", with %s a call at %s/s",
                                        readable_bytes((double)io->bytes / (double)io->calls).text,
                                        readable_bytes((double)io->bytes / io->time_s.sum).text)
                               : "";
        LIST_APPEND(advice->findings,
                    (struct finding){.kind = FINDING_SLOW_IO,
                                     .name = name_text(advice, name),
                                     .place = call_place(advice, slowest_call_of(evidence, name)),
                                     .cost_s = cost_s,
                                     .evidence = PHRASE(
                                         advice, "Rank %u spends %s in %s%s, most of all on %s%s.",
                                         slow->rank, readable_seconds(io->time_s.max).text,
                                         name_text(advice, name), pace, io->slowest_file,
                                         caller_text(advice, io)),
                                     .advice = remedy_for(name_text(advice, name), io, evidence),
                                     .command = command_for(advice, "io")});
        double late_s = io->time_s.max - waited_s - mean_of(evidence, &io->time_s);
        struct call_evidence *waiting = call_that_waits_for(advice, slow, late_s);
        struct finding *added = &advice->findings.items[advice->findings.count - 1];
        if (!added->place)
            place_near(advice, added, io, late_s >= cost_s / 4 ? waiting : NULL);
        claim_waits(advice, waiting, late_s);
    }
}
