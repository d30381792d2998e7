/* Each process's main loop: its period, the periods around it, its modes or its iterations. */
#include <stdlib.h>

#include "pprof/structure/main_loop.h"
#include "pprof/structure/modes.h"
#include "pprof/structure/preemption.h"
#include "pprof/structure/reports.h"
#include "pprof/structure/stalls.h"
#include "pprof/util/units.h"

static const struct column loop_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),
    COLUMN("thread", NULL, UNIT_NUMBER),
    COLUMN("iterations", "Iterations", UNIT_COUNT),
    COLUMN("period_s", "Period\n(median)", UNIT_SECONDS),
    COLUMN("mean_s", "Mean", UNIT_SECONDS),
    COLUMN("stddev_s", "Std. dev.", UNIT_SECONDS, .spare = SPARE_EXTRA),
    COLUMN("min_s", "Min", UNIT_SECONDS, .spare = SPARE_DETAIL),
    COLUMN("max_s", "Max", UNIT_SECONDS, .spare = SPARE_DETAIL),
    COLUMN("from_s", "From", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("to_s", "To", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("share", "Of run", UNIT_SHARE, .spare = SPARE_LAST),
    COLUMN("modes", "Modes", UNIT_COUNT, .spare = SPARE_LAST),
    COLUMN("outliers", "Outliers", UNIT_COUNT, .spare = SPARE_LAST),
    COLUMN("calls", "Calls\nin each", UNIT_COUNT, .spare = SPARE_EXTRA),
    COLUMN("source", NULL, UNIT_TEXT),
    COLUMN("boundary", NULL, UNIT_TEXT),
    COLUMN(NULL, "An iteration starts", UNIT_TEXT, .label = true),
};

static const struct column level_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),
    COLUMN("level", "Level", UNIT_NUMBER),
    COLUMN("iterations", "Iterations", UNIT_COUNT),
    COLUMN("period_s", "Period", UNIT_SECONDS),
    COLUMN("chosen", "Chosen", UNIT_TEXT),
    COLUMN("boundary", "Seen in", UNIT_TEXT, .label = true),
};

static const struct column mode_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),
    COLUMN("mode", "Mode", UNIT_NUMBER),
    COLUMN("iterations", "Iterations", UNIT_COUNT),
    COLUMN("period_s", "Median", UNIT_SECONDS),
    COLUMN("min_s", "Min", UNIT_SECONDS),
    COLUMN("max_s", "Max", UNIT_SECONDS),
    COLUMN("share", "Of the\nloop", UNIT_SHARE),
};

static const struct column iteration_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),        COLUMN("iteration", "Iteration", UNIT_NUMBER),
    COLUMN("start_s", "Start (s)", UNIT_VALUE), COLUMN("duration_s", "Duration", UNIT_SECONDS),
    COLUMN("mode", "Mode", UNIT_NUMBER),
};

struct loop_report {
    struct recording recording;
    struct table table;
    struct table levels, modes; /* of the first rank with a loop, in the overview */
    bool is_overview;
};

/* One rank's loop, read through. */
struct loop_facts {
    struct loop loop;
    const struct trace_thread *thread;
    struct stall_costs stall_costs;
    double median_ns;
    struct spread ns;
    struct modes modes;
    struct instance span;
};

struct measured_reader {
    struct loop_reader iterations;
    struct meter meter;
    struct stalls stalls;
    struct instance instance;
    double own_ns;
};

static void reader_open(struct measured_reader *reader, const struct loop_report *report,
                        const struct loop_facts *facts)
{
    const struct loop *loop = &facts->loop;
    stalls_open(&reader->stalls, &report->recording.samples, &report->recording.part, loop->thread,
                facts->stall_costs);
    loop_reader_open(&reader->iterations, loop);
    meter_open(&reader->meter, &report->recording.part.trace, loop->thread,
               report->recording.part.from);
}

static bool reader_next(struct measured_reader *reader, const struct modes *modes)
{
    bool found = loop_reader_next(&reader->iterations, &reader->instance);
    if (found && (modes->work != NO_INDEX || reader->stalls.costs.waits == WAITS_ADDED))
        meter_measure(&reader->meter, reader->instance);
    reader->own_ns = found ? stalls_deduct(&reader->stalls, reader->instance, &reader->meter) : 0;
    return found;
}

static void reader_close(struct measured_reader *reader)
{
    loop_reader_close(&reader->iterations);
    meter_close(&reader->meter);
    stalls_close(&reader->stalls);
}

static void gather(struct loop_facts *facts, struct loop_report *report)
{
    const struct trace *trace = &report->recording.part.trace;
    facts->thread = &trace->threads.items[facts->loop.thread];
    facts->modes.work = known_counters_of(&trace->run->catalog).work;
    facts->stall_costs = loop_stall_costs(&facts->loop, &report->recording);
    struct measured_reader reader;
    struct series durations = {0};
    double waited_ns = 0;
    for (reader_open(&reader, report, facts); reader_next(&reader, &facts->modes);) {
        facts->span.start = facts->modes.ns.count ? facts->span.start : reader.instance.start;
        facts->span.end = reader.instance.end;
        spread_add(&facts->ns, instance_ns(reader.instance), 0);
        series_add(&durations, instance_ns(reader.instance));
        modes_add(&facts->modes, reader.own_ns, reader.meter.gained);
        waited_ns += reader.stalls.waited_ns;
    }
    preemption_tell(waited_ns, facts->ns.sum, "the period includes that time, and the modes do not",
                    report->recording.study->messages);
    reader_close(&reader);
    facts->median_ns = series_median(&durations);
    free(durations.kept.items);
    modes_find(&facts->modes);
}

static void put_loop(struct loop_report *report, const struct loop_facts *facts)
{
    static const char *const sources[] = {
        [LOOP_OF_CALLS] = "calls", [LOOP_OF_TIMERS] = "timers", [LOOP_OF_SAMPLES] = "samples"};
    struct table *table = &report->table;
    const struct loop *loop = &facts->loop;
    const struct spread *ns = &facts->ns;
    const char *boundary = loop_node_text(&report->recording, loop, loop->node, &table->pool);
    uint64_t usual = 0;
    for (uint32_t mode = 1; mode <= facts->modes.found.count; mode++)
        usual += mode_size(&facts->modes, mode);
    TABLE_PUT(
        table, count_cell(facts->thread->rank), count_cell(facts->thread->number),
        count_cell(ns->count), real_cell(facts->median_ns / 1e9), real_cell(ns->mean / 1e9),
        real_cell(spread_deviation(ns) / 1e9), real_cell(ns->min / 1e9), real_cell(ns->max / 1e9),
        real_cell(seconds_of(facts->span.start)), real_cell(seconds_of(facts->span.end)),
        ratio_cell(ns->sum, (double)(facts->thread->end - facts->thread->start)),
        count_cell(facts->modes.found.count), count_cell(usual < ns->count ? ns->count - usual : 0),
        boundary ? count_cell(loop->calls) : EMPTY_CELL, text_cell(sources[loop->source]),
        text_cell(boundary),
        text_cell(boundary ? pool_printf(&table->pool, "%s %s",
                                         loop->source == LOOP_OF_CALLS ? "after" : "with", boundary)
                           : "where the samples' pattern repeats"));
}

static void put_levels(struct loop_report *report, struct table *table,
                       const struct loop_facts *facts)
{
    for (size_t i = 0; i < facts->loop.level_count; i++) {
        struct loop_level level = facts->loop.levels[i];
        if (level.is_chosen)
            level = (struct loop_level){facts->median_ns, facts->modes.ns.count, facts->loop.node,
                                        true};
        TABLE_PUT(
            table, count_cell(facts->thread->rank), count_cell(i + 1), count_cell(level.count),
            real_cell(level.period_ns / 1e9), text_cell(level.is_chosen ? "yes" : NULL),
            text_cell(loop_node_text(&report->recording, &facts->loop, level.node, &table->pool)));
    }
}

static void put_modes(struct table *table, const struct loop_facts *facts)
{
    for (uint32_t number = 1; number <= facts->modes.found.count; number++) {
        const struct mode *mode = &facts->modes.found.items[number - 1];
        struct spread usual = {0};
        for (size_t i = 0; i < mode->ns.kept.count; i++)
            if (is_usual(&mode->usual, mode->ns.kept.items[i]))
                spread_add(&usual, mode->ns.kept.items[i], i);
        uint64_t size = mode_size(&facts->modes, number);
        TABLE_PUT(table, count_cell(facts->thread->rank), count_cell(number), count_cell(size),
                  real_cell(mode->usual.median / 1e9), real_cell(usual.min / 1e9),
                  real_cell(usual.max / 1e9),
                  ratio_cell(usual.mean * (double)size, facts->modes.ns.sum));
    }
}

static void put_iterations(struct loop_report *report, const struct loop_facts *facts)
{
    struct measured_reader reader;
    reader_open(&reader, report, facts);
    for (uint64_t number = 1; table_goes_on(&report->table) && reader_next(&reader, &facts->modes);
         number++) {
        double ns = instance_ns(reader.instance);
        uint32_t mode = mode_of(&facts->modes, reader.own_ns, reader.meter.gained);
        TABLE_PUT(&report->table, count_cell(facts->thread->rank), count_cell(number),
                  real_cell(seconds_of(reader.instance.start)), real_cell(ns / 1e9),
                  mode == NO_MODE ? EMPTY_CELL : count_cell(mode));
    }
    reader_close(&reader);
}

static void put_rank(struct loop_report *report, const struct loop_facts *facts)
{
    const struct query *query = report->recording.study->query;
    if (report->is_overview && table_rows(&report->table) == 0) {
        if (facts->loop.level_count > 1)
            put_levels(report, &report->levels, facts);
        if (facts->modes.found.count > 1)
            put_modes(&report->modes, facts);
    }
    if (is_by(query, "level"))
        put_levels(report, &report->table, facts);
    else if (is_by(query, "mode"))
        put_modes(&report->table, facts);
    else if (is_by(query, "iteration"))
        put_iterations(report, facts);
    else
        put_loop(report, facts);
}

#define TABLE_OF(study, columns) study_table(study, columns, COUNT_OF(columns))

static void make_tables(struct loop_report *report, struct study *study)
{
    const struct query *query = study->query;
    const struct traced_part *part = &report->recording.part;
    report->is_overview = study->sink->for_people && !query->by;
    report->table = is_by(query, "level")       ? TABLE_OF(study, level_columns)
                    : is_by(query, "mode")      ? TABLE_OF(study, mode_columns)
                    : is_by(query, "iteration") ? TABLE_OF(study, iteration_columns)
                                                : TABLE_OF(study, loop_columns);
    if (report->is_overview) {
        report->levels = TABLE_OF(study, level_columns);
        report->modes = TABLE_OF(study, mode_columns);
    }
    struct rank_set without = {0};
    for (size_t place = 0; place < part->threads.count && table_goes_on(&report->table);
         place = end_of_rank(part, place)) {
        struct loop_facts facts = {0};
        main_loop_find(&facts.loop, &report->recording, place);
        if (facts.loop.source != LOOP_NONE)
            gather(&facts, report);
        uint32_t rank = rank_at(part, place);
        if (facts.modes.ns.count)
            put_rank(report, &facts);
        else
            rank_set_add(&without, rank, rank);
        modes_free(&facts.modes);
        loop_free(&facts.loop);
    }
    report->table.limit = query->limit;
    table_finish(&report->table);
    if (report->is_overview) {
        table_flush(&report->levels, "Periods within each other; --period SECONDS picks another");
        table_finish(&report->levels);
        table_flush(&report->modes, "Modes of the iteration");
        table_finish(&report->modes);
    }
    if (without.ranges.count)
        messages_add(study->messages, SEVERITY_WARNING, "%s",
                     lack_of_loop(&report->recording, &without));
    rank_set_free(&without);
}

bool report_iterations(struct study *study)
{
    struct loop_report report;
    bool opened = recording_open(&report.recording, study);
    if (opened)
        make_tables(&report, study);
    recording_close(&report.recording);
    return opened;
}
