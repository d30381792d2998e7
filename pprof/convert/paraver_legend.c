#include "pprof/convert/paraver_legend.h"

#include <inttypes.h>
#include <stdlib.h>

#include "pprof/convert/paraver_files.h"
#include "pprof/convert/routines.h"

/* For routines that Extrae has no number for. */
#define FIRST_OWN_ROUTINE 1000

static struct timer_code code_of_routine(const char *name)
{
    struct routine routine = routine_called(name);
    bool at_once = routine.is_immediate;
    struct timer_code code = {TYPE_MPI_POINT_TO_POINT, routine_number(name), STATE_OTHER};
    switch ((enum routine_class)routine.class) {
    case ROUTINE_SEND:
    case ROUTINE_START:
        code.state =
            at_once || routine.class == ROUTINE_START ? STATE_STARTING_SEND : STATE_SENDING;
        break;
    case ROUTINE_RECEIVE:
        code.state = at_once ? STATE_STARTING_RECEIVE : STATE_RECEIVING;
        break;
    case ROUTINE_SEND_RECEIVE:
        code.state = STATE_SEND_RECEIVE;
        break;
    case ROUTINE_WAIT:
        code.state = STATE_WAITING;
        break;
    case ROUTINE_PROBE:
        code.state = STATE_PROBING;
        break;
    case ROUTINE_COLLECTIVE:
        code.type = TYPE_MPI_COLLECTIVE;
        code.state = routine.variety == SHAPE_BARRIER ? STATE_SYNCHRONISING : STATE_COLLECTIVE;
        break;
    case ROUTINE_ONE_SIDED:
        code.type = TYPE_MPI_ONE_SIDED;
        code.state = STATE_MEMORY_TRANSFER;
        break;
    case ROUTINE_FILE:
        code.type = TYPE_MPI_FILE;
        code.state = STATE_IO;
        break;
    case ROUTINE_OTHER:
        code.type = TYPE_MPI_OTHER;
        break;
    }
    return code;
}

struct timer_code legend_timer(struct legend *legend, uint32_t number)
{
    struct timer_code *code = &LIST_RESERVE(legend->timers, (size_t)number + 1)[number];
    if (code->type)
        return *code;
    if (number >= legend->timers.count)
        legend->timers.count = (size_t)number + 1;
    const struct name *name = study_name(legend->excerpt->study, number);
    if (!name->is_mpi)
        return *code = (struct timer_code){TYPE_USER_FUNCTION, (int64_t)number + 1,
                                           name->is_wait ? STATE_SYNCHRONISING : STATE_RUNNING};
    *code = code_of_routine(name->text);
    if (!code->value)
        code->value = FIRST_OWN_ROUTINE + (int64_t)number;
    return *code;
}

uint32_t legend_host(struct legend *legend, uint32_t rank)
{
    const char *host = excerpt_host(legend->excerpt, rank);
    return map_index(&legend->hosts, host, strlen(host)) + 1;
}

uint32_t *threads_of_ranks(const struct excerpt *excerpt)
{
    uint32_t ranks = excerpt->study->run.size, *counts = allocate(ranks, sizeof *counts);
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank] = 1;
    for (size_t i = 0; i < excerpt->threads.count; i++)
        counts[excerpt_thread(excerpt, i)->rank] = excerpt_thread(excerpt, i)->number + 1;
    return counts;
}

static void put_timers(const struct legend *legend, struct output_file *output, int64_t type,
                       bool groups)
{
    for (size_t i = 0; i < legend->timers.count; i++) {
        const struct name *name = study_name(legend->excerpt->study, i);
        if (legend->timers.items[i].type == type)
            pcf_put_value(output, legend->timers.items[i].value, groups ? name->group : name->text);
    }
}

static void put_extrae_types(const struct legend *legend, struct output_file *output)
{
    static const char *const families[] = {"MPI Point-to-point", "MPI Collective Comm", "MPI Other",
                                           "MPI One-sided", "MPI I/O"};
    static const char *const details[] = {"Send Size", "Recv Size", "Root", "Communicator"};
    for (int i = 0; i < (int)COUNT_OF(families); i++) {
        pcf_put_listed_type(output, TYPE_MPI_POINT_TO_POINT + i, families[i], "Outside MPI");
        put_timers(legend, output, TYPE_MPI_POINT_TO_POINT + i, false);
    }
    for (int i = 0; i < (int)COUNT_OF(details); i++)
        pcf_put_type(output, 1, TYPE_COLLECTIVE_SENT + i,
                     pool_printf(&output->study->pool, "%s in MPI Global OP", details[i]));
    pcf_put_type(output, 1, TYPE_FILE_BYTES, "MPI-IO size in bytes");
    pcf_put_type(output, 1, TYPE_ONE_SIDED_BYTES, "MPI One-sided size");
    pcf_put_type(output, 1, TYPE_ONE_SIDED_TARGET, "MPI One-sided target rank");
    pcf_put_listed_type(output, TYPE_APPLICATION, "Application", "End");
    pcf_put_value(output, 1, "Begin");
    pcf_put_listed_type(output, TYPE_FLUSH, "Flushing Traces", "End");
    pcf_put_value(output, 1, "Begin");
    pcf_put_listed_type(output, TYPE_USER_FUNCTION, "User function", "End");
    put_timers(legend, output, TYPE_USER_FUNCTION, false);
    for (uint32_t i = 0; i < legend->counters.count; i++)
        pcf_put_type(output, 7, TYPE_FIRST_EXPORTED_COUNTER + (int64_t)i,
                     map_key(&legend->counters, i));
    for (uint32_t i = 0; i < legend->values.count; i++)
        pcf_put_type(output, 5, TYPE_FIRST_VALUE + (int64_t)i, map_key(&legend->values, i));
}

static void put_own_types(const struct legend *legend, struct output_file *output)
{
    const struct trace *trace = &legend->excerpt->trace;
    pcf_put_listed_type(output, TYPE_FIRST_FIELD + FIELD_KIND, "profmpi event", "None");
    for (int kind = 0; kind < KIND_COUNT; kind++)
        pcf_put_value(output, kind + 1, kind_names[kind]);
    pcf_put_listed_type(output, TYPE_FIRST_FIELD + FIELD_COMMUNICATOR, "profmpi communicator",
                        "Unknown");
    for (size_t i = 0; i < trace->communicators.count; i++)
        if (*trace->communicators.items[i].name)
            pcf_put_value(output, (int64_t)i + 1, trace->communicators.items[i].name);
    for (int field = FIELD_FLAGS; field < FIELD_COUNT; field++)
        if (field != FIELD_COMMUNICATOR)
            pcf_put_type(
                output, 0, TYPE_FIRST_FIELD + field,
                pool_printf(&output->study->pool, "profmpi %s, plus 1", field_names[field]));
    pcf_put_listed_type(output, TYPE_TEXT, "profmpi text", "None");
    for (size_t i = 0; i < legend->texts.count; i++)
        pcf_put_value(output, (int64_t)i + 1, map_key(&legend->texts, i));
    pcf_put_listed_type(output, TYPE_GROUP, "profmpi group of each user function", "None");
    put_timers(legend, output, TYPE_USER_FUNCTION, true);
}

void legend_write_pcf(const struct legend *legend, struct output_file *output)
{
    pcf_put_start(output);
    put_extrae_types(legend, output);
    put_own_types(legend, output);
}

void legend_write_rows(const struct legend *legend, struct output_file *output)
{
    const struct excerpt *excerpt = legend->excerpt;
    struct buffer *out = &output->text;
    uint32_t ranks = excerpt->study->run.size, *counts = threads_of_ranks(excerpt);
    buffer_printf(out, "LEVEL NODE SIZE %zu\n", legend->hosts.count);
    for (size_t i = 0; i < legend->hosts.count; i++)
        paraver_put_label(output, map_key(&legend->hosts, i));
    size_t total = 0, place = 0;
    buffer_printf(out, "\nLEVEL TASK SIZE %u\n", ranks);
    for (uint32_t rank = 0; rank < ranks; total += counts[rank++])
        buffer_printf(out, "rank %u\n", rank);
    buffer_printf(out, "\nLEVEL THREAD SIZE %zu\n", total);
    for (uint32_t rank = 0; rank < ranks; rank++)
        for (uint32_t number = 0; number < counts[rank]; number++) {
            const struct trace_thread *thread =
                place < excerpt->threads.count ? excerpt_thread(excerpt, place) : NULL;
            bool is_there = thread && thread->rank == rank && thread->number == number;
            place += is_there;
            if (is_there && *thread->name)
                paraver_put_label(output, thread->name);
            else
                buffer_printf(out, "THREAD 1.%u.%u\n", rank + 1, number + 1);
        }
    free(counts);
}

void legend_free(struct legend *legend)
{
    free(legend->timers.items);
    map_clear(&legend->texts);
    map_clear(&legend->values);
    map_clear(&legend->counters);
    map_clear(&legend->hosts);
}
