/* The kinds of burst, with their histograms, or each single one. */
#include <math.h>
#include <stdlib.h>

#include "lib/format/format.h"
#include "pprof/analysis/spread.h"
#include "pprof/structure/histograms.h"
#include "pprof/structure/preemption.h"
#include "pprof/structure/reports.h"
#include "pprof/util/units.h"

#define MOST_STRIPS 32
#define RANKS_IN_FULL 8

static const struct column kind_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("cluster", NULL, UNIT_NUMBER),
    COLUMN("kind", "Kind", UNIT_TEXT),
    COLUMN("bursts", "Bursts", UNIT_COUNT),
    COLUMN("time_s", "Time", UNIT_SECONDS),
    COLUMN("share", "Share", UNIT_SHARE),
    COLUMN("mean_s", "Mean", UNIT_SECONDS),
    COLUMN("stddev_s", "Std. dev.", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("min_s", "Min", UNIT_SECONDS, .spare = SPARE_DETAIL),
    COLUMN("max_s", "Max", UNIT_SECONDS, .spare = SPARE_DETAIL),
    COLUMN("instructions", "Mean\ninstr.", UNIT_COUNT, .spare = SPARE_COUNTER),
    COLUMN("ipc", "Instr.\nper cycle", UNIT_RATIO, .spare = SPARE_LAST),
    COLUMN("frequency_hz", NULL, UNIT_VALUE),
    COLUMN(NULL, "GHz", UNIT_RATIO, .spare = SPARE_COUNTER),
    COLUMN("after", NULL, UNIT_TEXT),
    COLUMN("before", NULL, UNIT_TEXT),
    COLUMN(NULL, "Mostly between", UNIT_TEXT, .label = true),
};

static const struct column bin_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),       COLUMN("metric", "Metric", UNIT_TEXT),
    COLUMN("low", "From", UNIT_VALUE),         COLUMN("high", "To", UNIT_VALUE),
    COLUMN("cluster", "Cluster", UNIT_NUMBER), COLUMN("bursts", "Bursts", UNIT_COUNT),
    COLUMN("time_s", "Time", UNIT_SECONDS),
};

static const struct column burst_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),        COLUMN("thread", "Thread", UNIT_NUMBER),
    COLUMN("start_s", "Start (s)", UNIT_VALUE), COLUMN("duration_s", "Duration", UNIT_SECONDS),
    COLUMN("cluster", "Cluster", UNIT_NUMBER),  COLUMN("after", "After", UNIT_TEXT),
    COLUMN("before", "Before", UNIT_TEXT),
};

static const struct column cell_columns[] = {
    COLUMN("x_metric", "X is", UNIT_TEXT),     COLUMN("x", "X", UNIT_VALUE),
    COLUMN("y_metric", "Y is", UNIT_TEXT),     COLUMN("y", "Y", UNIT_VALUE),
    COLUMN("cluster", "Cluster", UNIT_NUMBER), COLUMN("bursts", "Bursts", UNIT_COUNT),
    COLUMN("time_s", "Time", UNIT_SECONDS),
};

struct kind_sums {
    struct spread ns;
    double *gained;
    struct map bounds; /* two names, to the time between them */
    struct histograms histograms;
};

struct burst_report {
    struct study *study;
    struct traced_part part;
    struct burst_kinds kinds;
    size_t counter_count;
    size_t kind_count; /* the clusters, then the scattered and the short bursts */
    struct table table;
};

static size_t row_of_kind(const struct burst_report *report, uint32_t kind)
{
    return kind == KIND_SHORT       ? report->kind_count - 1
           : kind == KIND_SCATTERED ? report->kind_count - 2
                                    : kind - 1;
}

static struct cell cluster_cell(const struct burst_report *report, size_t row)
{
    return row + 2 < report->kind_count ? count_cell(row + 1) : EMPTY_CELL;
}

static struct kind_sums *sums_new(const struct burst_report *report)
{
    struct kind_sums *sums = allocate(report->kind_count, sizeof *sums);
    for (size_t i = 0; i < report->kind_count; i++) {
        sums[i].gained = allocate(report->counter_count, sizeof(double));
        sums[i].bounds.value_size = sizeof(double);
    }
    return sums;
}

static void sums_free(const struct burst_report *report, struct kind_sums *sums)
{
    for (size_t i = 0; sums && i < report->kind_count; i++) {
        free(sums[i].gained);
        map_clear(&sums[i].bounds);
    }
    free(sums);
}

static void sums_add(const struct burst_report *report, struct kind_sums *sums,
                     const struct burst_reader *reader, bool with_histograms)
{
    const struct burst *burst = &reader->burst;
    const struct trace_node *nodes = reader->thread->nodes;
    uint32_t names[] = {nodes[burst->after].name, nodes[burst->before].name};
    spread_add(&sums->ns, instance_ns(burst->time), 0);
    *(double *)map_get(&sums->bounds, names, sizeof names) += instance_ns(burst->time);
    for (size_t i = 0; i < report->counter_count; i++)
        sums->gained[i] += burst->gained[i];
    if (with_histograms)
        histograms_add(&sums->histograms, &report->kinds.counters, burst);
}

/* Each of the three places for sums may be NULL. */
static void add_thread(struct burst_report *report, size_t thread, struct kind_sums *own,
                       struct kind_sums *all, struct histograms *strip)
{
    struct burst_reader reader;
    bool with_histograms = is_by(report->study->query, "histogram");
    burst_reader_open(&reader, &report->kinds, thread);
    for (const struct burst *burst; (burst = burst_reader_next(&reader));) {
        size_t row = row_of_kind(report, burst_kind(&report->kinds, burst));
        if (own)
            sums_add(report, &own[row], &reader, with_histograms);
        if (all)
            sums_add(report, &all[row], &reader, with_histograms);
        if (strip)
            histograms_add(strip, &report->kinds.counters, burst);
    }
    burst_reader_close(&reader);
}

static void add_counter_columns(struct burst_report *report, const char *prefix, bool for_text)
{
    const struct catalog *catalog = &report->study->run.catalog;
    for (size_t i = 0; i < report->counter_count; i++) {
        const char *name = map_key(&catalog->counters, i);
        struct column column = COLUMN(
            pool_printf(&report->study->pool, "%s%s", prefix, name), for_text ? name : NULL,
            catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS ? UNIT_SECONDS : UNIT_COUNT,
            .spare = SPARE_EXTRA);
        table_add_columns(&report->table, &column, 1);
    }
}

static void put_counters(struct burst_report *report, const double *gained, double bursts)
{
    for (size_t i = 0; i < report->counter_count; i++) {
        bool is_time = catalog_counter_flags(&report->study->run.catalog, i) & COUNTER_NANOSECONDS;
        TABLE_PUT(&report->table, is_time || bursts > 1
                                      ? real_cell(gained[i] / bursts / (is_time ? 1e9 : 1))
                                      : integer_cell(llround(gained[i])));
    }
}

static void put_kind(struct burst_report *report, struct cell rank, size_t row,
                     const struct kind_sums *sums, double whole_ns)
{
    struct table *table = &report->table;
    struct known_counters known = report->kinds.counters;
    double count = (double)sums->ns.count;
    double instructions = known.instructions == NO_INDEX ? 0 : sums->gained[known.instructions];
    double cycles = known.cycles == NO_INDEX ? 0 : sums->gained[known.cycles];
    size_t leader = 0;
    for (size_t i = 1; i < sums->bounds.count; i++)
        if (*(double *)map_value(&sums->bounds, i) > *(double *)map_value(&sums->bounds, leader))
            leader = i;
    const uint32_t *names = map_key(&sums->bounds, leader);
    const char *after = study_name(report->study, names[0])->text;
    const char *before = study_name(report->study, names[1])->text;
    TABLE_PUT(table, rank, cluster_cell(report, row),
              text_cell(row + 1 == report->kind_count ? "short"
                        : row + 2 == report->kind_count
                            ? "scattered"
                            : pool_printf(&table->pool, "cluster %zu", row + 1)),
              count_cell(sums->ns.count), real_cell(sums->ns.sum / 1e9),
              ratio_cell(sums->ns.sum, whole_ns), real_cell(sums->ns.sum / count / 1e9),
              real_cell(spread_deviation(&sums->ns) / 1e9), real_cell(sums->ns.min / 1e9),
              real_cell(sums->ns.max / 1e9), ratio_cell(instructions, instructions > 0 ? count : 0),
              ratio_cell(instructions, instructions > 0 ? cycles : 0),
              ratio_cell(cycles * 1e9, cycles > 0 ? sums->ns.sum : 0),
              ratio_cell(cycles, cycles > 0 ? sums->ns.sum : 0), text_cell(after),
              text_cell(before), text_cell(pool_printf(&table->pool, "%s and %s", after, before)));
    put_counters(report, sums->gained, count);
}

static void put_bins(struct burst_report *report, struct cell rank, const struct kind_sums *sums)
{
    for (enum burst_metric metric = 0; metric < METRIC_COUNT; metric++) {
        for (size_t at = 0; at < HISTOGRAM_BINS; at++) {
            for (size_t row = 0; row + 1 < report->kind_count; row++) {
                struct bin bin = sums[row].histograms.bins[metric][at];
                if (row + 2 == report->kind_count) {
                    bin.bursts += sums[row + 1].histograms.bins[metric][at].bursts;
                    bin.ns += sums[row + 1].histograms.bins[metric][at].ns;
                }
                if (bin.bursts)
                    TABLE_PUT(&report->table, rank, text_cell(metric_name(metric)),
                              real_cell(bin_edge(metric, at)), real_cell(bin_edge(metric, at + 1)),
                              cluster_cell(report, row), count_cell(bin.bursts),
                              real_cell(bin.ns / 1e9));
            }
        }
    }
}

static void put_block(struct burst_report *report, struct cell rank, const struct kind_sums *sums,
                      const char *whose)
{
    double whole_ns = 0;
    uint64_t count = 0;
    for (size_t row = 0; row < report->kind_count; row++)
        whole_ns += sums[row].ns.sum, count += sums[row].ns.count;
    if (is_by(report->study->query, "histogram"))
        put_bins(report, rank, sums);
    else
        for (size_t row = 0; row < report->kind_count; row++)
            if (sums[row].ns.count)
                put_kind(report, rank, row, &sums[row], whole_ns);
    table_flush(&report->table, pool_printf(&report->table.pool, "%s: %s burst%s in %s", whose,
                                            readable_count(count).text, plural(count),
                                            readable_seconds(whole_ns / 1e9).text));
}

static void sum_up(struct burst_report *report)
{
    struct study *study = report->study;
    const struct traced_part *part = &report->part;
    const struct query *query = study->query;
    size_t ranks = 0;
    for (size_t place = 0; place < part->threads.count; place = end_of_rank(part, place))
        ranks++;
    bool is_overview = study->sink->for_people && !query->by;
    bool each = !query->total && (!is_overview || ranks <= RANKS_IN_FULL);
    size_t in_a_strip = (ranks + MOST_STRIPS - 1) / MOST_STRIPS, seen = 0;
    struct histogram_row *strips = is_overview ? allocate(MOST_STRIPS, sizeof *strips) : NULL;
    struct kind_sums *all = !each || (is_overview && ranks > 1) ? sums_new(report) : NULL;
    for (size_t place = 0; place < part->threads.count && !sink_is_closed(study->sink); seen++) {
        uint32_t rank = rank_at(part, place);
        struct histogram_row *strip = strips ? &strips[seen / in_a_strip] : NULL;
        if (strip)
            strip->ranks = (struct rank_range){seen % in_a_strip ? strip->ranks.first : rank, rank};
        struct kind_sums *own = each ? sums_new(report) : NULL;
        for (size_t end = end_of_rank(part, place); place < end; place++)
            add_thread(report, part->threads.items[place], own, all,
                       strip ? &strip->histograms : NULL);
        if (own)
            put_block(report, count_cell(rank), own,
                      pool_printf(&report->table.pool, "Rank %u", rank));
        sums_free(report, own);
    }
    if (all)
        put_block(report, EMPTY_CELL, all,
                  pool_printf(&report->table.pool, "All %zu rank%s", ranks, plural(ranks)));
    if (strips && seen)
        histograms_draw(strips, (seen - 1) / in_a_strip + 1, study->sink, study->sink->unicode);
    if (!each && !query->total)
        messages_add(study->messages, SEVERITY_NOTE,
                     "the ranks are added up; name one to see it, or use --by cluster for all");
    sums_free(report, all);
    free(strips);
}

static void list_bursts(struct burst_report *report)
{
    const struct trace *trace = &report->part.trace;
    for (size_t i = 0; i < report->part.threads.count; i++) {
        size_t thread = report->part.threads.items[i];
        struct burst_reader reader;
        burst_reader_open(&reader, &report->kinds, thread);
        for (const struct burst *burst;
             table_goes_on(&report->table) && (burst = burst_reader_next(&reader));) {
            TABLE_PUT(&report->table, count_cell(reader.thread->rank),
                      count_cell(reader.thread->number), real_cell(seconds_of(burst->time.start)),
                      real_cell(instance_ns(burst->time) / 1e9),
                      cluster_cell(report, row_of_kind(report, burst_kind(&report->kinds, burst))),
                      text_cell(node_text(trace, thread, burst->after)),
                      text_cell(node_text(trace, thread, burst->before)));
            put_counters(report, burst->gained, 1);
        }
        burst_reader_close(&reader);
    }
}

static void list_cells(struct burst_report *report)
{
    const struct burst_kinds *kinds = &report->kinds;
    bool by_instructions = kinds->by_instructions;
    const char *y_metric =
        by_instructions ? "ipc"
        : kinds->counters.work == NO_INDEX
            ? NULL
            : map_key(&report->study->run.catalog.counters, kinds->counters.work);
    for (size_t i = 0; i < kinds->density.cells.count; i++) {
        const struct density_cell *cell = density_cell(&kinds->density, i);
        struct point centre = density_centre(&kinds->density, i);
        if (!cell->is_excluded)
            TABLE_PUT(&report->table, text_cell(by_instructions ? "instructions" : "duration_s"),
                      real_cell(by_instructions ? centre.x : centre.x / 1e9), text_cell(y_metric),
                      y_metric ? real_cell(by_instructions ? centre.y : work_of_point(centre))
                               : EMPTY_CELL,
                      cluster_cell(report, row_of_kind(report, cell->cluster)),
                      count_cell(cell->count), real_cell(cell->weight / 1e9));
    }
}

static void make_table(struct burst_report *report)
{
    struct study *study = report->study;
    if (is_by(study->query, "burst")) {
        report->table = study_table(study, burst_columns, COUNT_OF(burst_columns));
        add_counter_columns(report, "count_", true);
        list_bursts(report);
    } else if (is_by(study->query, "density")) {
        report->table = study_table(study, cell_columns, COUNT_OF(cell_columns));
        list_cells(report);
    } else if (is_by(study->query, "histogram")) {
        report->table = study_table(study, bin_columns, COUNT_OF(bin_columns));
        sum_up(report);
    } else {
        report->table = study_table(study, kind_columns, COUNT_OF(kind_columns));
        report->table.limit = study->query->limit;
        add_counter_columns(report, "mean_", !report->kinds.by_instructions);
        sum_up(report);
    }
    if (!table_finish(&report->table))
        messages_add(study->messages, SEVERITY_NOTE,
                     "there is no whole burst%s: one lies between two MPI calls, OpenMP "
                     "constructs or timers",
                     query_has_window(&study->query->trace) ? " in this window" : "");
    else if (report->kinds.is_between_timers)
        messages_add(study->messages, SEVERITY_NOTE,
                     "without communication or OpenMP, a burst lies between two starts or stops "
                     "of timers");
}

bool report_bursts(struct study *study)
{
    struct burst_report report = {.study = study};
    bool opened = traced_part_open(&report.part, study);
    if (opened) {
        burst_kinds_find(&report.kinds, &report.part);
        preemption_tell(report.kinds.waited_ns, report.kinds.whole_ns,
                        "the durations include that time, and the clusters disregard it",
                        study->messages);
        report.counter_count = study->run.catalog.counters.count;
        report.kind_count = report.kinds.density.cluster_count + 2;
        make_table(&report);
        burst_kinds_free(&report.kinds);
    }
    traced_part_close(&report.part);
    return opened;
}
