#include "pprof/compare/metric.h"

#include <math.h>
#include <stdio.h>

#define LARGEST_EXACT_INTEGER 0x1p53

static const struct {
    const char *name;
    struct metric metric;
} built_in[] = {
    {"time", {QUANTITY_EXCLUSIVE, UNIT_SECONDS, "exclusive time"}},
    {"calls", {QUANTITY_CALLS, UNIT_COUNT, "calls"}},
    {"bytes", {QUANTITY_BYTES, UNIT_BYTES, "bytes sent and received"}},
    {"sent", {QUANTITY_SENT, UNIT_BYTES, "bytes sent"}},
    {"received", {QUANTITY_RECEIVED, UNIT_BYTES, "bytes received"}},
    {"io", {QUANTITY_FILE_BYTES, UNIT_BYTES, "bytes read and written"}},
    {"heap", {QUANTITY_HEAP, UNIT_BYTES, "heap at the peak"}},
};

bool metric_is_built_in(struct metric *metric, const struct comparison_query *query)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcasecmp(query->metric ? query->metric : "time", built_in[i].name) != 0)
            continue;
        *metric = built_in[i].metric;
        if (query->inclusive && metric->quantity == QUANTITY_EXCLUSIVE)
            *metric = (struct metric){QUANTITY_INCLUSIVE, UNIT_SECONDS, "inclusive time"};
        return true;
    }
    return false;
}

bool metric_query_is_valid(const struct query *query, struct messages *messages)
{
    struct metric metric = {.quantity = QUANTITY_COUNTERS};
    bool is_counter = !metric_is_built_in(&metric, &query->comparison);
    if (query->comparison.inclusive && !is_counter && metric.quantity != QUANTITY_INCLUSIVE)
        return FAIL(messages, "--inclusive is for time and counters, not for %s", metric.phrase);
    if (is_by(query, "site") && metric.quantity != QUANTITY_HEAP)
        return FAIL(messages, "--by site is for --metric heap; --by path splits timers by caller");
    if (is_by(query, "path") && metric.quantity == QUANTITY_FILE_BYTES)
        return FAIL(messages, "bytes read and written are known by routine only; drop --by path");
    if (query->groups.list.count && metric.quantity == QUANTITY_HEAP)
        return FAIL(messages, "--group chooses among timers, and so is not for --metric heap");
    return true;
}

static bool reject_counter(struct study *study, const char *wanted)
{
    const struct map *counters = &study->run.catalog.counters;
    struct suggestion suggestion = {.word = wanted};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        suggestion_consider(&suggestion, built_in[i].name);
    const char *known = "";
    for (size_t i = 0; i < counters->count && i < COUNTER_LIMIT; i++) {
        suggestion_consider(&suggestion, map_key(counters, i));
        known = pool_printf(&study->pool, "%s%s, ", known, (const char *)map_key(counters, i));
    }
    if (suggestion.best)
        return FAIL(study->messages, "%s has no metric '%s'; did you mean '%s'?", study->run.folder,
                    wanted, suggestion.best);
    return FAIL(study->messages,
                "%s has no counter '%s'; record it with `profrun --counters`, or choose "
                "%s" BUILT_IN_METRICS,
                study->run.folder, wanted, known);
}

static bool find_counter(struct metric *metric, struct study *study, struct pool *pool)
{
    const struct comparison_query *query = &study->query->comparison;
    const struct catalog *catalog = &study->run.catalog;
    for (size_t i = 0; i < catalog->counters.count && i < COUNTER_LIMIT; i++) {
        const char *name = map_key(&catalog->counters, i);
        if (strcasecmp(name, query->metric) != 0 || !study_survey(study)->counter_measured[i])
            continue;
        unsigned flags = catalog_counter_flags(catalog, i);
        *metric = (struct metric){
            quantity_of_counter(i, query->inclusive),
            flags & COUNTER_NANOSECONDS ? UNIT_SECONDS : UNIT_COUNT,
            pool_printf(pool, "%s %s", query->inclusive ? "inclusive" : "exclusive", name)};
        if (flags & COUNTER_ESTIMATED)
            messages_add(study->messages, SEVERITY_NOTE,
                         "%s was multiplexed, so its values are estimates", name);
        return true;
    }
    return reject_counter(study, query->metric);
}

bool metric_read(struct metric *metric, struct figures *figures, struct study *study,
                 const char *heap_by, struct pool *pool)
{
    const struct query *query = study->query;
    bool is_counter = !metric_is_built_in(metric, &query->comparison);
    if (!is_counter && metric->quantity == QUANTITY_HEAP)
        return figures_of_heap(figures, study, query->by ? query->by : heap_by);
    if (!is_counter && metric->unit == UNIT_BYTES && run_is_imported(&study->run) &&
        is_by(query, "path"))
        return FAIL(study->messages, "%s is TAU's, and has bytes by routine only; drop --by path",
                    study->run.folder);
    figures_of_timers(figures, study, is_by(query, "path"));
    return !is_counter || find_counter(metric, study, pool);
}

const char *metric_suffix(const struct metric *metric)
{
    return metric->unit == UNIT_SECONDS ? "_s" : metric->unit == UNIT_BYTES ? "_bytes" : "_count";
}

struct readable metric_readable(const struct metric *metric, double value)
{
    double size = fabs(value);
    struct readable plain, out;
    if (metric->unit == UNIT_SECONDS)
        plain = readable_seconds(size);
    else if (metric->unit == UNIT_BYTES)
        plain = readable_bytes(size < 100 ? size : round(size));
    else if (size >= 100 && size < LARGEST_EXACT_INTEGER)
        plain = readable_count((uint64_t)round(size));
    else
        snprintf(plain.text, sizeof plain.text, "%.3g", size);
    snprintf(out.text, sizeof out.text, "%s%.40s", value < 0 ? "-" : "", plain.text);
    return out;
}

struct cell metric_cell(const struct metric *metric, double value)
{
    bool is_whole = value == floor(value) && fabs(value) < LARGEST_EXACT_INTEGER;
    return metric->unit != UNIT_SECONDS && is_whole ? integer_cell((int64_t)value)
                                                    : real_cell(value);
}
