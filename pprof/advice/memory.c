/* Memory that MPI piles up, and leaks. */
#include <math.h>

#include "pprof/advice/findings.h"
#include "pprof/heap/holders.h"

#define MIB (UINT64_C(1) << 20)
#define LEAST_GROWTH (16 * MIB)
#define FEWEST_BLOCKS_IN_GROWTH 8 /* fewer are the buffers of large messages */
#define LEAST_LEAK MIB
#define FEWEST_BLOCKS_IN_A_LEAK 3 /* fewer are arrays that are needed to the end */
#define LEAST_STEADY_LEAK (MIB / 4)
#define FEWEST_BLOCKS_IN_A_STEADY_LEAK 10
#define MOST_LEAKS 3

static bool is_growth(const struct holder *holder)
{
    const char *routine = holder->place.routine ? holder->place.routine : "";
    bool was_asked_for = strstr(routine, "_Init") || strstr(routine, "_Session_init") ||
                         strcasestr(routine, "_alloc");
    return holder->owner == HEAP_OWNER_MPI && !was_asked_for &&
           holder->usage.most_bytes >= LEAST_GROWTH &&
           holder->usage.allocs >= FEWEST_BLOCKS_IN_GROWTH &&
           holder->usage.most_bytes >=
               FEWEST_BLOCKS_IN_GROWTH * (holder->usage.bytes / holder->usage.allocs);
}

static bool is_leak(const struct holder *holder)
{
    uint64_t bytes = holder->usage.live_bytes, blocks = holder->usage.live_blocks;
    return holder->owner == HEAP_OWNER_USER &&
           ((bytes >= LEAST_LEAK && blocks >= FEWEST_BLOCKS_IN_A_LEAK) ||
            (bytes >= LEAST_STEADY_LEAK && blocks >= FEWEST_BLOCKS_IN_A_STEADY_LEAK));
}

static struct finding growth_of(struct advice *advice, const struct holder *holder, uint32_t rank)
{
    return (struct finding){
        .kind = FINDING_MPI_MEMORY_GROWTH,
        .name = PHRASE(advice, "%s", holder->name),
        .place = holder->place.place.frame,
        .bytes = holder->usage.most_bytes,
        .evidence = PHRASE(advice, "On rank %u MPI piles up %s, in %s allocations made in %s.",
                           rank, readable_bytes((double)holder->usage.most_bytes).text,
                           readable_count(holder->usage.allocs).text, holder->name),
        .advice = "MPI keeps messages that come before their receive, and objects that are never "
                  "freed. Post receives earlier, hold the sender back with an MPI_Ssend now and "
                  "then, and free requests, types and communicators.",
        .command = command_for(advice, PHRASE(advice, "heap --over-time --ranks %u", rank))};
}

static struct finding leak_of(struct advice *advice, const struct holder *holder, uint32_t rank)
{
    return (struct finding){
        .kind = FINDING_LEAK,
        .name = PHRASE(advice, "%s", holder->name),
        .place = holder->place.place.frame,
        .bytes = holder->usage.live_bytes,
        .evidence = PHRASE(advice, "Rank %u never frees %s of the %s blocks from %s: %s.", rank,
                           readable_count(holder->usage.live_blocks).text,
                           readable_count(holder->usage.allocs).text, holder->label,
                           readable_bytes((double)holder->usage.live_bytes).text),
        .advice = "Free these blocks once they have been used, or a longer run may not fit.",
        .command = command_for(advice, PHRASE(advice, "heap --leaks --ranks %u", rank))};
}

/* Keeps the worst rank of each site. */
static void add_rank(struct advice *advice, const struct holders *holders,
                     const struct heap_rank *rank, struct map *worst)
{
    bool has_ended =
        rank->process.status == STATUS_COMPLETE && !advice->evidence.study->query->trace.to.given;
    for (size_t i = 0; i < holders->rows.count; i++) {
        const struct holder *holder = map_value(&holders->rows, i);
        const struct heap_usage *usage = &holder->usage;
        bool leaks = has_ended && is_leak(holder);
        if (!leaks && !is_growth(holder))
            continue;
        struct finding *known =
            map_get(worst, map_key(&holders->rows, i), holders->rows.entries[i].size);
        if ((leaks ? usage->live_bytes : usage->most_bytes) > known->bytes)
            *known = (leaks ? leak_of : growth_of)(advice, holder, rank->rank);
    }
}

/* A flood whose receiver is late is what fills MPI's queue, so the two are one finding. */
static void merge_flood(struct advice *advice, struct finding *growth)
{
    size_t kept = 0;
    for (size_t i = 0; i < advice->findings.count; i++) {
        struct finding finding = advice->findings.items[i];
        bool is_part = finding.kind == FINDING_SMALL_MESSAGES ||
                       (finding.kind == FINDING_LATE_SENDER && finding.place && growth->place &&
                        finding.place->line == growth->place->line &&
                        strcmp(finding.place->file, growth->place->file) == 0);
        if (!is_part) {
            advice->findings.items[kept++] = finding;
            continue;
        }
        growth->cost_s = fmin(growth->cost_s + finding.cost_s, advice->evidence.run_s);
        growth->evidence = PHRASE(advice, "%s %s", growth->evidence, finding.evidence);
    }
    advice->findings.count = kept;
}

/* Takes it out of the map. Its bytes are 0 if there is none. */
static struct finding take_largest(struct map *worst, enum finding_kind kind)
{
    struct finding none = {0}, *largest = &none;
    for (size_t i = 0; i < worst->count; i++) {
        struct finding *finding = map_value(worst, i);
        largest = finding->kind == kind && finding->bytes > largest->bytes ? finding : largest;
    }
    struct finding taken = *largest;
    largest->bytes = 0;
    return taken;
}

void check_memory(struct advice *advice)
{
    struct map worst = {.value_size = sizeof(struct finding)};
    struct heap_run run;
    heap_run_find(&run, advice->evidence.study);
    struct holders holders;
    holders_init(&holders, &run, BY_SITE);
    for (size_t i = 0; i < run.ranks.count; i++) {
        holders_add_rank(&holders, &run.ranks.items[i]);
        add_rank(advice, &holders, &run.ranks.items[i], &worst);
        holders_clear(&holders);
    }
    heap_run_close(&run);

    struct finding found = take_largest(&worst, FINDING_MPI_MEMORY_GROWTH);
    if (found.bytes) {
        merge_flood(advice, &found);
        LIST_APPEND(advice->findings, found);
    }
    for (int i = 0; i < MOST_LEAKS && (found = take_largest(&worst, FINDING_LEAK)).bytes; i++)
        LIST_APPEND(advice->findings, found);
    map_clear(&worst);
}
