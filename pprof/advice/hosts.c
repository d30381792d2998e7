/* Hosts whose ranks are all slower than the rest. */
#include <math.h>
#include <stdlib.h>

#include "pprof/advice/findings.h"

#define SLOWER_RATIO 1.1 /* between the outliers and the rest */
#define ALIKE_RATIO 1.15 /* within either */
#define HOSTS_NAMED 3

struct host {
    uint32_t number;
    struct spread work_s;
};

static int compare_slowest_first(const void *first, const void *second)
{
    const struct host *a = first, *b = second;
    if (a->work_s.mean != b->work_s.mean)
        return a->work_s.mean < b->work_s.mean ? 1 : -1;
    return a->number < b->number ? -1 : 1;
}

/* A lone slow rank may just have more work, unless every timer of weight is slower there. */
static bool is_slow_throughout(const struct advice *advice, const struct host *host)
{
    const struct evidence *evidence = &advice->evidence;
    size_t slower = 0;
    for (size_t name = 0; name < evidence->timers.count; name++) {
        const struct spread *work = &evidence->timers.items[name].work_s;
        if (work->max < advice->least_s)
            continue;
        double others = (work->sum - work->max) / (double)(evidence->ranks.count - 1);
        if (highest_of(evidence, work)->host != host->number || work->max < SLOWER_RATIO * others)
            return false;
        slower++;
    }
    return slower > 1;
}

/* How many of the first hosts stand apart from the rest, whose work is then in `rest`. */
static size_t count_outliers(const struct advice *advice, const struct host *hosts, size_t count,
                             struct spread *rest)
{
    for (size_t outliers = 1; outliers <= count / 2; outliers++) {
        const struct host *last = &hosts[outliers - 1];
        if (last->work_s.max > ALIKE_RATIO * last->work_s.min ||
            (last->work_s.count == 1 && (count < 3 || !is_slow_throughout(advice, last))))
            return 0;
        if (last->work_s.min < SLOWER_RATIO * hosts[outliers].work_s.max)
            continue;
        for (size_t i = outliers; i < count; i++)
            spread_merge(rest, &hosts[i].work_s, 0);
        return rest->max <= ALIKE_RATIO * rest->mean ? outliers : 0;
    }
    return 0;
}

static void add_outliers(struct advice *advice, const struct host *hosts, size_t count,
                         const struct spread *rest)
{
    const struct evidence *evidence = &advice->evidence;
    const char *first = study_host(evidence->study, hosts->number), *names = first;
    for (size_t i = 1; i < count && i < HOSTS_NAMED; i++)
        names = PHRASE(advice, "%s, %s", names, study_host(evidence->study, hosts[i].number));
    if (count > HOSTS_NAMED)
        names = PHRASE(advice, "%s and %zu more", names, count - HOSTS_NAMED);
    double cost_s = hosts->work_s.max - rest->max;
    struct call_evidence *call =
        call_that_waits_for(advice, highest_of(evidence, &hosts->work_s), cost_s / 2);
    LIST_APPEND(advice->findings,
                (struct finding){
                    .kind = FINDING_OUTLYING_HOST,
                    .name = first,
                    .place = call_place(advice, call),
                    .is_place_of_wait = true,
                    .cost_s = cost_s,
                    .evidence = PHRASE(advice,
                                       "Every rank on %s is slow: it works for up to %s, and those "
                                       "on other hosts for %s.",
                                       names, readable_seconds(hosts->work_s.max).text,
                                       readable_seconds(rest->mean).text),
                    .advice =
                        "Look there for other jobs, throttling or ranks that share a core, or "
                        "run elsewhere. If the same ranks are slow again, they have more work.",
                    .command = command_for(advice, "nodes --by host")});
    claim_waits(advice, call, cost_s);
}

void check_hosts(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    size_t known = evidence->study->run.catalog.hosts.count, count = 0;
    struct host *hosts = allocate(known, sizeof *hosts);
    for (size_t i = 0; i < evidence->ranks.count; i++)
        spread_add(&hosts[evidence->ranks.items[i].host].work_s, evidence->ranks.items[i].work_s,
                   i);
    for (uint32_t number = 0; number < known; number++)
        if (hosts[number].work_s.count)
            hosts[count++] = (struct host){number, hosts[number].work_s};
    qsort(hosts, count, sizeof *hosts, compare_slowest_first);
    struct spread rest = {0};
    size_t outliers = count_outliers(advice, hosts, count, &rest);
    if (outliers && hosts->work_s.max - rest.max >= advice->least_s)
        add_outliers(advice, hosts, outliers, &rest);
    free(hosts);
}
