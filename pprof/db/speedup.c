/* `pprof db scaling`: speed-up and efficiency over rank counts, for each series of like runs. */
#include <math.h>
#include <stdlib.h>

#include "pprof/db/stored_runs.h"
#include "pprof/util/order.h"
#include "pprof/util/statistics.h"

/* Sizes that must be cubes or the like cannot be the same for each rank. */
#define SAME_SIZE_WITHIN 0.1

static const struct column columns[] = {
    COLUMN("ranks", "Ranks", UNIT_NUMBER),
    COLUMN("runs", "Runs", UNIT_COUNT, .spare = SPARE_DETAIL),
    COLUMN("time_s", "Time", UNIT_SECONDS),
    COLUMN("speedup", "Speed-up", UNIT_RATIO),
    COLUMN("efficiency", "Efficiency", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_USEFUL),
    COLUMN("serial_fraction", "Serial\nfraction", UNIT_SHARE, .spare = SPARE_LAST),
    COLUMN("series", NULL, UNIT_TEXT),
    COLUMN("params", NULL, UNIT_TEXT),
    COLUMN(NULL, "Parameters", UNIT_TEXT),
};

struct member_run {
    uint32_t series;
    double ranks, time_s;
    const char *parameters;
};

struct scaling {
    struct db_task *task;
    bool is_weak;
    struct map series; /* their names, in order of age */
    LIST(double) sizes_per_rank;
    LIST(struct member_run) members;
};

static double usual_size_near(struct scaling *scaling, double size)
{
    for (size_t i = 0; i < scaling->sizes_per_rank.count; i++)
        if (fabs(size / scaling->sizes_per_rank.items[i] - 1) <= SAME_SIZE_WITHIN)
            return scaling->sizes_per_rank.items[i];
    LIST_APPEND(scaling->sizes_per_rank, size);
    return size;
}

/* NULL if the run lacks the parameter of --size. */
static const char *series_of(struct scaling *scaling, const struct stored_run *run)
{
    struct pool *pool = &scaling->task->pool;
    const char *size_name = scaling->task->query->comparison.size_parameter;
    const char *name =
        *cell_string(&run->cells[RUN_PROGRAM]) ? run->cells[RUN_PROGRAM].text : "(unnamed)";
    const char *parameters = facts_parameters(&run->parameters, size_name, pool);
    if (*parameters && (size_name || !scaling->is_weak))
        name = pool_printf(pool, "%s %s", name, parameters);
    if (!size_name)
        return name;
    const char *text = facts_find(&run->parameters, size_name);
    double size;
    if (!text || !parse_number(text, &size) || size <= 0)
        return NULL;
    return pool_printf(pool, "%s %s/ranks=%g", name, size_name,
                       usual_size_near(scaling, size / cell_number(&run->cells[RUN_RANKS])));
}

static int by_series_and_ranks(const void *first, const void *second)
{
    const struct member_run *a = first, *b = second;
    return a->series != b->series ? (a->series > b->series ? 1 : -1) : COMPARE(a->ranks, b->ranks);
}

static bool sort_into_series(struct scaling *scaling, const struct stored_runs *runs)
{
    struct db_task *task = scaling->task;
    const char *size_name = task->query->comparison.size_parameter;
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct stored_run *run = &runs->list.items[i];
        struct member_run member = {.ranks = cell_number(&run->cells[RUN_RANKS]),
                                    .time_s = cell_number(&run->value),
                                    .parameters =
                                        facts_parameters(&run->parameters, NULL, &task->pool)};
        const char *series = stored_run_is_complete(run) && member.time_s > 0 && member.ranks > 0
                                 ? series_of(scaling, run)
                                 : NULL;
        if (!series)
            continue;
        member.series = map_index(&scaling->series, series, strlen(series));
        LIST_APPEND(scaling->members, member);
    }
    size_t count = scaling->members.count, left_out = runs->list.count - count;
    if (size_name && left_out && !count)
        return FAIL(task->messages,
                    "no complete run has a number as its parameter '%s'; `pprof db list` shows the "
                    "parameters",
                    size_name);
    if (left_out)
        messages_add(task->messages, SEVERITY_NOTE,
                     "left out: %zu run%s that did not complete or had no such value", left_out,
                     plural(left_out));
    struct member_run *members = LIST_RESERVE(scaling->members, 1);
    qsort(members, count, sizeof *members, by_series_and_ranks);
    for (size_t i = 1; !size_name && i < count; i++)
        if (by_series_and_ranks(&members[i - 1], &members[i]) == 0 &&
            strcmp(members[i - 1].parameters, members[i].parameters) != 0)
            return FAIL(task->messages,
                        "runs on %.0f rank%s differ in their parameters ('%s', '%s'); name the one "
                        "that grows "
                        "with the ranks by --size NAME, or choose among the runs with --param",
                        members[i].ranks, plural((uint64_t)members[i].ranks),
                        members[i - 1].parameters, members[i].parameters);
    return true;
}

static void put_step(struct scaling *scaling, struct table *table, struct member_run base,
                     struct member_run step, size_t runs)
{
    double growth = step.ranks / base.ranks, gain = base.time_s / step.time_s;
    double speedup = scaling->is_weak ? gain * growth : gain;
    /* Karp and Flatt's: the share of the base's time that Amdahl's law would need to be serial. */
    struct cell serial =
        scaling->is_weak ? EMPTY_CELL : ratio_cell(1 / speedup - 1 / growth, 1 - 1 / growth);
    TABLE_PUT(table, count_cell((uint64_t)step.ranks), count_cell(runs), real_cell(step.time_s),
              real_cell(speedup), real_cell(speedup / growth), real_cell(speedup / growth), serial,
              text_cell(map_key(&scaling->series, step.series)), text_cell(step.parameters),
              text_cell(scaling->is_weak && *step.parameters ? step.parameters : NULL));
}

static void write_series(struct scaling *scaling, const char *subject)
{
    struct db_task *task = scaling->task;
    struct table table = db_table(task, columns, COUNT_OF(columns));
    const struct member_run *members = scaling->members.items;
    size_t count = scaling->members.count, longest = 0;
    double *times = allocate(count, sizeof *times);
    struct member_run base = {.series = NO_INDEX};
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && by_series_and_ranks(&members[first], &members[end]) == 0; end++)
            times[end] = members[end].time_s;
        struct member_run step = members[first];
        step.time_s = median_by_sorting(&times[first], end - first);
        base = step.series == base.series ? base : step;
        put_step(scaling, &table, base, step, end - first);
        longest = table_rows(&table) > longest ? table_rows(&table) : longest;
        if (end == count || members[end].series != step.series)
            table_flush(&table,
                        pool_printf(&task->pool, "%s scaling of %s: %s",
                                    scaling->is_weak ? "Weak" : "Strong",
                                    (const char *)map_key(&scaling->series, step.series), subject));
    }
    table_finish(&table);
    free(times);
    if (longest == 1)
        messages_add(task->messages, SEVERITY_NOTE, "no series has more than one rank count%s",
                     scaling->is_weak ? "" : "; if the problem grows with the ranks, add --weak");
}

bool db_scaling(struct db_task *task)
{
    const struct comparison_query *query = &task->query->comparison;
    struct scaling scaling = {.task = task, .is_weak = query->weak || query->size_parameter};
    struct stored_runs runs;
    bool made = stored_runs_load(&runs, task) && stored_runs_evaluate(&runs, task, true) &&
                sort_into_series(&scaling, &runs);
    if (made)
        write_series(&scaling, runs.subject);
    free(runs.list.items);
    free(scaling.sizes_per_rank.items);
    free(scaling.members.items);
    map_clear(&scaling.series);
    return made;
}
