#include "pprof/heap/reports.h"

#include "pprof/heap/timeline.h"

static bool asks_about_blocks(const struct heap_query *query)
{
    return query->at.given || query->leaks || query->churn;
}

enum heap_grouping heap_grouping_of(const struct query *query)
{
    static const char *const names[] = {
        [BY_RANK] = "rank", [BY_HOST] = "host",   [BY_ROUTINE] = "routine",
        [BY_SITE] = "site", [BY_STACK] = "stack", [BY_PATH] = "path"};
    for (size_t i = 0; query->by && i < COUNT_OF(names); i++)
        if (strcmp(query->by, names[i]) == 0)
            return (enum heap_grouping)i;
    return asks_about_blocks(&query->heap) || query->skip.list.count ? BY_SITE : BY_RANK;
}

bool heap_query_is_valid(const struct query *query, struct messages *messages)
{
    const struct heap_query *heap = &query->heap;
    enum heap_grouping grouping = heap_grouping_of(query);
    if (heap->at.given + heap->leaks + heap->churn > 1)
        return FAIL(messages, "choose one of --at, --leaks and --churn");
    if (heap->over_time && (grouping != BY_RANK || query->total))
        return FAIL(messages, "--over-time follows each rank's whole heap; "
                              "`pprof export --to gnuplot` splits it by site");
    if (query->summary_only && (grouping >= BY_ROUTINE || heap->over_time))
        return FAIL(messages, "-s gives the statistics of the peaks; --total adds up the ranks");
    if (heap->points && !heap->over_time)
        return FAIL(messages, "--points belongs to --over-time");
    if (heap->points && heap->points < FEWEST_POINTS)
        return FAIL(messages, "--points takes %d or more", FEWEST_POINTS);
    if (grouping < BY_ROUTINE && (asks_about_blocks(heap) || query->total))
        return FAIL(messages, "%s needs --by routine, site, stack or path",
                    query->total ? "--total" : "each of --at, --leaks and --churn");
    return true;
}

const char *heading_of_rank(const struct heap_run *run, const struct heap_rank *rank,
                            struct pool *pool)
{
    return pool_printf(pool, "Rank %u on %s", rank->rank,
                       study_host(run->study, rank->process.host));
}

static bool report_on_open_run(struct heap_run *run)
{
    const struct query *query = run->study->query;
    if (query->heap.over_time)
        return report_over_time(run);
    bool made = heap_grouping_of(query) < BY_ROUTINE ? report_peaks(run) : report_holders(run);
    heap_run_warn_about_leaks(run);
    return made;
}

bool report_heap(struct study *study)
{
    if (!heap_query_is_valid(study->query, study->messages))
        return false;
    struct heap_run run;
    bool made = heap_run_open(&run, study) && report_on_open_run(&run);
    heap_run_close(&run);
    return made;
}
