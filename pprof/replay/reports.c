#include "pprof/replay/reports.h"

#include <inttypes.h>
#include <stdlib.h>

#include "pprof/util/units.h"

#define RANGES_SHOWN 3

static bool choose_scope(struct inspection *inspection)
{
    const struct study *study = inspection->study;
    struct period_of_trace period;
    if (!period_of_query(&study->query->trace, inspection->trace.end, &period, study->messages))
        return false;
    inspection->scope =
        (struct scope){.from = period.from, .to = period.to, .ranks = study->query->ranks};
    return true;
}

bool inspect(struct study *study, bool (*make)(struct inspection *inspection))
{
    struct inspection inspection = {.study = study};
    bool made =
        trace_open_indexed(&inspection.trace, &study->run, study->window.index, study->messages) &&
        choose_scope(&inspection) && make(&inspection);
    trace_close(&inspection.trace);
    free(inspection.communicator_labels.items);
    return made;
}

struct replay inspection_replay(const struct inspection *inspection, const struct inquiry *inquiry)
{
    return (struct replay){.trace = &inspection->trace,
                           .inquiry = inquiry,
                           .scope = inspection->scope,
                           .is_shared = inspection->study->is_of_command};
}

struct cell routine_cell(const struct inspection *inspection, uint32_t thread, uint32_t node)
{
    uint32_t name = inspected_thread(inspection, thread)->nodes[node].name;
    return text_cell(study_name(inspection->study, name)->text);
}

static void label_communicators(struct inspection *inspection)
{
    struct pool *pool = &inspection->study->pool;
    struct map uses = {.value_size = sizeof(size_t)};
    for (size_t i = 0; i < inspection->trace.communicators.count; i++) {
        const char *label = communicator_label(&inspection->trace.communicators.items[i], pool);
        size_t use = ++*(size_t *)map_get(&uses, label, strlen(label));
        LIST_APPEND(inspection->communicator_labels,
                    use == 1 ? label : pool_printf(pool, "%s #%zu", label, use));
    }
    map_clear(&uses);
}

struct cell communicator_cell(struct inspection *inspection, uint32_t communicator)
{
    if (communicator >= inspection->trace.communicators.count)
        return EMPTY_CELL;
    if (inspection->communicator_labels.count == 0)
        label_communicators(inspection);
    return text_cell(inspection->communicator_labels.items[communicator]);
}

struct cell ranks_cell(struct table *table, const struct rank_set *ranks)
{
    size_t ranges = table->sink->for_people ? RANGES_SHOWN : SIZE_MAX;
    return text_cell(rank_set_text(ranks, ranges, &table->pool));
}

struct cell moment_cell(struct table *table, trace_time time)
{
    return table->sink->for_people
               ? text_cell(pool_printf(&table->pool, "%.6f s", (double)time / 1e9))
               : EMPTY_CELL;
}

void ranking_finish(struct study *study, struct table *table, const char *heading, size_t usual)
{
    size_t rows = table_rows(table);
    if (study->sink->for_people && !study->query->limit && usual && rows > usual) {
        table->limit = usual;
        heading = pool_printf(&study->pool, "%s (%zu of %s rows; -n shows more)", heading, usual,
                              readable_count(rows).text);
    }
    table_flush(table, heading);
    table_finish(table);
}
