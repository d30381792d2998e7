#include "pprof/analysis/counters.h"

/* Of ratios with one name, the first that was measured is shown. */
static const struct ratio {
    const char *name, *title;
    const char *dividend, *divisor;
    enum unit unit;
} ratios[] = {
    {"ipc", "Instr.\nper cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC", UNIT_RATIO},
    {"ipc", "Instr.\nper cycle", "perf::INSTRUCTIONS", "perf::CYCLES", UNIT_RATIO},
    {"ipc", "Instr.\nper cycle", "perf::INSTRUCTIONS", "perf::CPU-CYCLES", UNIT_RATIO},
    {"flops_per_cycle", "Flops\nper cycle", "PAPI_FP_OPS", "PAPI_TOT_CYC", UNIT_RATIO},
    {"flops_per_cycle", "Flops\nper cycle", "PAPI_DP_OPS", "PAPI_TOT_CYC", UNIT_RATIO},
    {"l1_miss_rate", "L1 data\nmisses", "PAPI_L1_DCM", "PAPI_L1_DCA", UNIT_SHARE},
    {"l2_miss_rate", "L2\nmisses", "PAPI_L2_TCM", "PAPI_L2_TCA", UNIT_SHARE},
    {"l3_miss_rate", "L3\nmisses", "PAPI_L3_TCM", "PAPI_L3_TCA", UNIT_SHARE},
    {"cache_miss_rate", "Cache\nmisses", "perf::CACHE-MISSES", "perf::CACHE-REFERENCES",
     UNIT_SHARE},
    {"branch_miss_rate", "Branch\nmisses", "PAPI_BR_MSP", "PAPI_BR_CN", UNIT_SHARE},
    {"branch_miss_rate", "Branch\nmisses", "PAPI_BR_MSP", "PAPI_BR_INS", UNIT_SHARE},
    {"branch_miss_rate", "Branch\nmisses", "perf::BRANCH-MISSES", "perf::BRANCHES", UNIT_SHARE},
};
_Static_assert(COUNT_OF(ratios) <= RATIO_LIMIT, "RATIO_LIMIT is too low");

static void add_counter(struct study *study, struct table *table, size_t counter)
{
    const char *name = map_key(&study->run.catalog.counters, counter);
    unsigned flags = catalog_counter_flags(&study->run.catalog, counter);
    enum unit unit = flags & COUNTER_NANOSECONDS ? UNIT_SECONDS : UNIT_COUNT;
    const char *estimate = flags & COUNTER_ESTIMATED ? " (estimate)" : "";
    struct pool *pool = &study->pool;
    const struct column pair[] = {
        COLUMN(pool_printf(pool, "excl_%s", name), pool_printf(pool, "%s\nexcl.%s", name, estimate),
               unit, .spare = SPARE_COUNTER, .sort_key = name),
        COLUMN(pool_printf(pool, "incl_%s", name), pool_printf(pool, "%s\nincl.%s", name, estimate),
               unit, .spare = SPARE_INCLUSIVE_COUNTER),
    };
    table_add_columns(table, pair, COUNT_OF(pair));
    if (flags & COUNTER_ESTIMATED)
        messages_add(study->messages, SEVERITY_NOTE,
                     "%s was multiplexed, so its values are estimates", name);
}

static size_t find_shown(const struct counter_columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->counter_count; i++)
        if (strcasecmp(map_key(&columns->catalog->counters, columns->counters[i]), name) == 0)
            return columns->counters[i];
    return NO_INDEX;
}

static void add_ratios(struct counter_columns *columns, struct table *table)
{
    const char *added = "";
    for (const struct ratio *ratio = ratios; ratio < ratios + COUNT_OF(ratios); ratio++) {
        size_t dividend = find_shown(columns, ratio->dividend);
        size_t divisor = find_shown(columns, ratio->divisor);
        if (dividend == NO_INDEX || divisor == NO_INDEX || strcmp(ratio->name, added) == 0)
            continue;
        added = ratio->name;
        columns->ratios[columns->ratio_count].dividend = dividend;
        columns->ratios[columns->ratio_count++].divisor = divisor;
        const struct column column =
            COLUMN(ratio->name, ratio->title, ratio->unit, .spare = SPARE_LAST);
        table_add_columns(table, &column, 1);
    }
}

void counter_columns_add(struct counter_columns *columns, struct study *study, struct table *table)
{
    const struct survey *survey = study_survey(study);
    const struct map *names = &study->run.catalog.counters;
    *columns = (struct counter_columns){.catalog = &study->run.catalog};
    if (names->count > COUNTER_LIMIT)
        messages_add(study->messages, SEVERITY_WARNING, "only the first %d counters are shown",
                     COUNTER_LIMIT);
    for (size_t i = 0; i < names->count && i < COUNTER_LIMIT; i++) {
        if (survey->counter_moved[i]) {
            columns->counters[columns->counter_count++] = i;
            add_counter(study, table, i);
        } else if (survey->counter_measured[i]) {
            messages_add(study->messages, SEVERITY_NOTE,
                         "%s was zero everywhere, so it has no column",
                         (const char *)map_key(names, i));
        }
    }
    add_ratios(columns, table);
}

static struct cell counter_cell(int64_t value, unsigned flags, size_t parts)
{
    if (flags & COUNTER_NANOSECONDS)
        return real_cell((double)value / 1e9 / (double)parts);
    return parts == 1 ? integer_cell(value) : real_cell((double)value / (double)parts);
}

void counter_columns_put(const struct counter_columns *columns, struct table *table,
                         const struct tallies *tallies, uint32_t row, size_t parts)
{
    for (size_t i = 0; i < columns->counter_count; i++) {
        struct counter_sum sum = tallies_counter(tallies, row, columns->counters[i]);
        unsigned flags = catalog_counter_flags(columns->catalog, columns->counters[i]);
        if (sum.measured)
            TABLE_PUT(table, counter_cell(sum.exclusive, flags, parts),
                      counter_cell(sum.inclusive, flags, parts));
        else
            TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL);
    }
    for (size_t i = 0; i < columns->ratio_count; i++) {
        struct counter_sum dividend = tallies_counter(tallies, row, columns->ratios[i].dividend);
        struct counter_sum divisor = tallies_counter(tallies, row, columns->ratios[i].divisor);
        TABLE_PUT(table, ratio_cell((double)dividend.exclusive,
                                    dividend.measured ? (double)divisor.exclusive : 0));
    }
}
