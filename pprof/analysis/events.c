/* Statistics of user events. */
#include "pprof/analysis/event_sums.h"
#include "pprof/analysis/reports.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("name", NULL, UNIT_TEXT),
    COLUMN("count", "Count", UNIT_COUNT, .sort_key = "calls"),
    COLUMN("min", "Min", UNIT_VALUE, .spare = SPARE_LAST),
    COLUMN("max", "Max", UNIT_VALUE),
    COLUMN("mean", "Mean", UNIT_VALUE),
    COLUMN("stddev", "Std. dev.", UNIT_VALUE, .spare = SPARE_USEFUL),
    COLUMN("total", "Total", UNIT_VALUE, .spare = SPARE_DETAIL),
    COLUMN("within", NULL, UNIT_TEXT),
    COLUMN(NULL, "Event", UNIT_TEXT, .label = true),
};

struct events_report {
    struct study *study;
    struct table table;
    struct map events;
};

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    (void)profile;
    struct events_report *report = state;
    event_sums_add(&report->events, report->study, thread);
}

static void encode(void *state, struct buffer *out)
{
    event_sums_encode(&((const struct events_report *)state)->events, out);
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    (void)numbers;
    event_sums_merge(&((struct events_report *)state)->events, in);
}

static void emit(void *state, const struct origin *origin)
{
    struct events_report *report = state;
    struct table *table = &report->table;
    for (size_t i = 0; i < report->events.count; i++) {
        struct event_cells event = event_sums_cells(&report->events, i, &table->pool);
        TABLE_PUT(table, origin->rank, origin->thread, event.name, event.count, event.min,
                  event.max, event.mean, event.deviation, event.total, event.path, event.label);
    }
    table_flush(table, origin->heading);
    map_clear(&report->events);
}

bool report_events(struct study *study)
{
    struct events_report report = {
        .study = study,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .events = EMPTY_EVENT_SUMS,
    };
    if (!table_choose_order(&report.table, "name", study->messages))
        return false;
    const struct gatherer gatherer = {.add_thread = add_thread,
                                      .emit = emit,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    if (study_finish_empty(study, &report.table))
        messages_add(study->messages, SEVERITY_NOTE,
                     "no events were recorded; PROF_EVENT(name, value) records one");
    map_clear(&report.events);
    return true;
}
