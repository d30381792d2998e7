#include "pprof/advice/sampled.h"

#include "pprof/sample/naming.h"

struct search {
    struct evidence *evidence;
    uint32_t timer;
    struct samples samples;
    struct naming naming;
    struct map stacks; /* to seconds */
};

static void add_rank(struct search *search, const struct rank_evidence *rank, double sign)
{
    struct study *study = search->evidence->study;
    const struct profile *profile = study_next(study, &(size_t){rank->position});
    for (size_t i = 0; profile && i < search->samples.threads.count; i++) {
        const struct sample_thread *thread = &search->samples.threads.items[i];
        if (thread->rank != rank->rank || thread->number != 0)
            continue;
        const struct thread *tree = profile->threads.items;
        struct sample_reader *reader =
            sample_reader_open(&search->samples, i, 0, INT64_MAX, SAMPLES_OF_CLOCK);
        for (const struct sample *sample; (sample = sample_reader_next(reader));)
            if (sample->node < tree->node_count && tree->nodes[sample->node].name == search->timer)
                *(double *)map_get(&search->stacks, &sample->stack, sizeof sample->stack) +=
                    sign * (double)sample->cpu / 1e9;
        sample_reader_close(reader);
    }
}

struct sum {
    double seconds;
    uint32_t stack; /* any of its own */
};

/* Of the functions, or of the lines of one. Its seconds are 0 if there is none. */
static struct sum largest_sum(struct search *search, const char *function)
{
    struct map sums = {.value_size = sizeof(struct sum)};
    struct pool keys = {0};
    for (size_t i = 0; i < search->stacks.count; i++) {
        uint32_t stack = *(const uint32_t *)map_key(&search->stacks, i);
        const char *key = naming_function(&search->naming, stack);
        if (function && strcmp(key, function) != 0)
            continue;
        const struct source_frame *place = naming_place(&search->naming, stack);
        key = function ? pool_printf(&keys, "%u %s", place->line, place->file) : key;
        struct sum *sum = map_get(&sums, key, strlen(key));
        *sum = (struct sum){sum->seconds + *(const double *)map_value(&search->stacks, i), stack};
    }
    struct sum largest = {0};
    for (size_t i = 0; i < sums.count; i++) {
        const struct sum *sum = map_value(&sums, i);
        largest = sum->seconds > largest.seconds ? *sum : largest;
    }
    pool_free(&keys);
    map_clear(&sums);
    return largest;
}

static const struct hot_spot *largest_excess(struct search *search)
{
    struct sum function = largest_sum(search, NULL);
    if (function.seconds == 0)
        return NULL;
    struct pool *pool = &search->evidence->pool;
    struct hot_spot *spot = pool_allocate(pool, 1, sizeof *spot);
    spot->function = pool_printf(pool, "%s", naming_function(&search->naming, function.stack));
    spot->excess_s = function.seconds;
    const struct source_frame *place =
        naming_place(&search->naming, largest_sum(search, spot->function).stack);
    spot->place = (struct source_frame){pool_printf(pool, "%s", place->function),
                                        pool_printf(pool, "%s", place->file), place->line};
    return spot;
}

const struct hot_spot *hot_spot_of(struct evidence *evidence, uint32_t timer)
{
    struct study *study = evidence->study;
    const char *setting = run_fact(&study->run, "setting.sample");
    if (!setting || strcmp(setting, "on") != 0 || query_has_window(&study->query->trace))
        return NULL;
    const struct spread *work = &evidence->timers.items[timer].work_s;
    const struct rank_evidence *slow = highest_of(evidence, work);
    const struct rank_evidence *fast = &evidence->ranks.items[work->min_source];
    struct rank_set ranks = {0};
    rank_set_add(&ranks, slow->rank, slow->rank);
    rank_set_add(&ranks, fast->rank, fast->rank);

    struct messages unsaid = {0};
    struct search search = {
        .evidence = evidence, .timer = timer, .stacks.value_size = sizeof(double)};
    search.naming = (struct naming){.study = study, .samples = &search.samples};
    const struct hot_spot *spot = NULL;
    if (samples_open(&search.samples, &study->run, NULL, &ranks, &unsaid)) {
        add_rank(&search, slow, 1);
        if (fast != slow)
            add_rank(&search, fast, -1);
        spot = largest_excess(&search);
    }
    naming_free(&search.naming);
    samples_close(&search.samples);
    map_clear(&search.stacks);
    messages_clear(&unsaid);
    rank_set_free(&ranks);
    return spot;
}
