/* Folded stacks, as flame graph tools read them: "a;b;c 1234", a line for each call path. */
#include <inttypes.h>
#include <stdlib.h>

#include "pprof/export/exports.h"
#include "pprof/export/labels.h"
#include "pprof/export/output_file.h"

struct folded {
    struct study *study;
    struct output_file output;
    struct labels labels;
    struct call_tree tree;
    size_t counter; /* NO_INDEX for time */
    LIST(uint32_t) upwards;
};

static void spell(struct buffer *out, const struct name *name)
{
    label_append_without(out, name->text, ";", ",");
    /* flamegraph.pl would take a last word of digits for the first value of a comparison. */
    char *blank = out->bytes ? strrchr(out->bytes, ' ') : NULL;
    if (blank && !blank[1 + strspn(blank + 1, "0123456789.")])
        *blank = '_';
}

static uint64_t cost_of(const struct folded *folded, uint32_t branch)
{
    if (folded->counter == NO_INDEX)
        return whole_cost(folded->tree.tallies.rows.items[branch].exclusive_s * 1e6);
    int64_t count = tallies_counter(&folded->tree.tallies, branch, folded->counter).exclusive;
    if (catalog_counter_flags(&folded->study->run.catalog, folded->counter) & COUNTER_NANOSECONDS)
        return whole_cost((double)count / 1e3);
    return count > 0 ? (uint64_t)count : 0;
}

static void append_path(struct folded *folded, uint32_t branch)
{
    for (; branch != NO_INDEX; branch = call_tree_branch(&folded->tree, branch)->parent)
        LIST_APPEND(folded->upwards, call_tree_branch(&folded->tree, branch)->name);
    while (folded->upwards.count > 0) {
        uint32_t label = label_of(&folded->labels, folded->upwards.items[--folded->upwards.count]);
        buffer_append_text(&folded->output.text, label_text(&folded->labels, label));
        buffer_append_text(&folded->output.text, folded->upwards.count ? ";" : " ");
    }
}

static void write_tree(struct folded *folded, const char *prefix)
{
    for (uint32_t i = 0; i < folded->tree.branches.count && !folded->output.error; i++) {
        uint64_t cost = cost_of(folded, i);
        if (cost == 0)
            continue;
        buffer_append_text(&folded->output.text, prefix);
        append_path(folded, i);
        buffer_printf(&folded->output.text, "%" PRIu64 "\n", cost);
        output_file_drain(&folded->output);
    }
    call_tree_clear(&folded->tree);
}

static void add_rank(struct folded *folded, const struct profile *profile)
{
    bool by_thread = strcmp(folded->study->query->by, "thread") == 0;
    struct pool pool = {0};
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        call_tree_add_thread(&folded->tree, folded->study, NULL, profile, thread);
        if (by_thread)
            write_tree(folded,
                       pool_printf(&pool, "rank %u;thread %u;", profile->rank, thread->number));
    }
    write_tree(folded, pool_printf(&pool, "rank %u;", profile->rank));
    pool_free(&pool);
}

static bool choose_counter(struct folded *folded, const char *wanted)
{
    struct study *study = folded->study;
    const struct survey *survey = study_survey(study);
    const struct map *counters = &study->run.catalog.counters;
    const char *known = "";
    for (size_t i = 0; i < counters->count && i < COUNTER_LIMIT; i++) {
        if (!survey->counter_measured[i])
            continue;
        folded->counter = i;
        if (strcasecmp(map_key(counters, i), wanted) == 0)
            return true;
        known = pool_printf(&study->pool, "%s%s%s", known, *known ? ", " : "",
                            (const char *)map_key(counters, i));
    }
    return FAIL(study->messages, "the run has no counter '%s'; it has %s", wanted,
                *known ? known : "none, since it was made without `profrun --counters`");
}

bool export_folded(struct study *study)
{
    struct folded folded = {
        .study = study, .labels = {.study = study, .spell = spell}, .counter = NO_INDEX};
    const char *counter = study->query->export.counter;
    if ((counter && !choose_counter(&folded, counter)) || !output_file_open(&folded.output, study))
        return false;
    if (!study->query->by)
        call_tree_add_all(&folded.tree, study, false);
    size_t position = 0;
    for (const struct profile *profile;
         study->query->by && !folded.output.error && (profile = study_next(study, &position));)
        add_rank(&folded, profile);
    write_tree(&folded, "");
    call_tree_free(&folded.tree);
    labels_free(&folded.labels);
    free(folded.upwards.items);
    return output_file_close(&folded.output);
}
