/* Statistics of user events. */
#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/reports.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("name", NULL, UNIT_TEXT),
    COLUMN("count", "Count", UNIT_COUNT, .sort_key = "calls"),
    COLUMN("min", "Min", UNIT_VALUE),
    COLUMN("max", "Max", UNIT_VALUE),
    COLUMN("mean", "Mean", UNIT_VALUE),
    COLUMN("stddev", "Std. dev.", UNIT_VALUE),
    COLUMN("total", "Total", UNIT_VALUE, .spare = SPARE_DETAIL),
    COLUMN("within", NULL, UNIT_TEXT),
    COLUMN(NULL, "Event", UNIT_TEXT, .label = true),
};

struct events_report {
    struct study *study;
    struct table table;
    struct map events; /* the name, a NUL and the call path, to struct user_event */
    struct buffer key;
};

static void append_path(struct events_report *report, const struct thread *thread, uint32_t leaf)
{
    LIST(uint32_t) upwards = {0};
    for (uint32_t node = leaf; node != 0; node = thread->nodes[node].parent)
        LIST_APPEND(upwards, node);
    buffer_append_text(&report->key, ROOT_NAME);
    while (upwards.count > 0) {
        uint32_t name = thread->nodes[upwards.items[--upwards.count]].name;
        buffer_printf(&report->key, " => %s", study_name(report->study, name)->text);
    }
    free(upwards.items);
}

/* Chan's rule for joining two sets of values. */
static void merge(struct user_event *sum, const struct user_event *part)
{
    if (sum->count == 0) {
        *sum = *part;
        return;
    }
    double share = (double)part->count / ((double)sum->count + (double)part->count);
    double distance = part->mean - sum->mean;
    sum->squares += part->squares + distance * distance * (double)sum->count * share;
    sum->mean += distance * share;
    sum->min = fmin(sum->min, part->min);
    sum->max = fmax(sum->max, part->max);
    sum->count += part->count;
}

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    (void)profile;
    struct events_report *report = state;
    for (const struct user_event *event = thread->events;
         event && event < thread->events + thread->event_count; event++) {
        buffer_clear(&report->key);
        buffer_append(&report->key, event->name, strlen(event->name) + 1);
        if (event->node != NO_INDEX)
            append_path(report, thread, event->node);
        if (report->key.failed)
            out_of_memory();
        merge(map_get(&report->events, report->key.bytes, report->key.size + 1), event);
    }
}

/* Huge values can overflow in their squares. */
static struct cell finite_cell(double value)
{
    return isfinite(value) ? real_cell(value) : EMPTY_CELL;
}

static void emit(void *state, const struct origin *origin)
{
    struct events_report *report = state;
    struct table *table = &report->table;
    for (size_t i = 0; i < report->events.count; i++) {
        const struct user_event *event = map_value(&report->events, i);
        const char *name = map_key(&report->events, i), *path = name + strlen(name) + 1;
        double count = (double)event->count;
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(name), count_cell(event->count),
                  finite_cell(event->min), finite_cell(event->max), finite_cell(event->mean),
                  finite_cell(sqrt(event->squares / count)), finite_cell(event->mean * count),
                  text_cell(*path ? path : NULL),
                  text_cell(*path ? pool_printf(&table->pool, "%s in %s", name, path) : name));
    }
    table_flush(table, origin->heading);
    map_clear(&report->events);
}

bool report_events(struct study *study)
{
    struct events_report report = {
        .study = study,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .events.value_size = sizeof(struct user_event),
    };
    if (!table_choose_order(&report.table, "name", study->messages))
        return false;
    study_gather(study, &(struct gatherer){.add_thread = add_thread, .emit = emit}, &report);
    buffer_free(&report.key);
    if (table_finish(&report.table) == 0)
        messages_add(study->messages, SEVERITY_NOTE,
                     "no events were recorded; PROF_EVENT(name, value) records one");
    return true;
}
