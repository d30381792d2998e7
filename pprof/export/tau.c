/* TAU's profile.RANK.0.THREAD files, in a MULTI__ folder for each metric if there are counters. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "pprof/export/exports.h"
#include "pprof/export/output_folder.h"
#include "pprof/export/tau_notes.h"

#define TAU_ROOT ".TAU application"
#define PATH_SEPARATOR " => "
#define LONGEST_GROUPS 4000
/* TAU's pprof keeps the first line's second word in 64 bytes. */
#define LONGEST_METRIC 32

struct metric {
    const char *name;
    const char *word; /* fit for the first line, and for a folder */
    size_t counter;   /* NO_INDEX for time */
    bool in_nanoseconds;
};

struct tau {
    struct study *study;
    struct output_folder output;
    LIST(struct metric) metrics;
    struct labels labels;
    struct call_tree tree;
    struct tallies flat; /* numbered like the labels */
    struct map paths;    /* struct branch of a path and a label, to the length of its text */
    struct tallies on_paths;
    LIST(uint32_t) path_of; /* each branch; NO_INDEX if it is left out */
    LIST(uint32_t) upwards;
    struct buffer metadata, events, file;
    uint32_t next_rank;
};

static bool is_tau_entry(const char *name)
{
    return fnmatch("profile.[0-9]*.[0-9]*.*[0-9]", name, 0) == 0 ||
           fnmatch("MULTI__*", name, 0) == 0;
}

static void spell(struct buffer *out, const struct name *name)
{
    tau_append_name(out, strcmp(name->text, ROOT_NAME) == 0 ? TAU_ROOT : name->text);
    if (name->is_mpi && fnmatch("MPI_*", name->text, 0) == 0 && !strpbrk(name->text, " ("))
        buffer_append_text(out, "()");
}

static void add_metric(struct tau *tau, struct map *words, const char *name, size_t counter,
                       bool in_nanoseconds)
{
    struct pool *pool = &tau->study->pool;
    /* TAU's tools take a metric for microseconds if its name has TIME in it. */
    if (in_nanoseconds && strcmp(name, "cpu_time") == 0)
        name = "CPU_TIME";
    else if (in_nanoseconds && !strstr(name, "TIME"))
        name = pool_printf(pool, "%s_TIME", name);
    char *stem = pool_printf(pool, "%.*s", LONGEST_METRIC, name), *word = stem;
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    for (size_t count = words->count, copy = 2; map_index(words, word, strlen(word)) < count;)
        word = pool_printf(pool, "%s_%zu", stem, copy++);
    LIST_APPEND(tau->metrics, (struct metric){name, word, counter, in_nanoseconds});
}

static void choose_metrics(struct tau *tau)
{
    const struct survey *survey = study_survey(tau->study);
    const struct catalog *catalog = &tau->study->run.catalog;
    struct map words = {0};
    add_metric(tau, &words, "TIME", NO_INDEX, true);
    for (size_t i = 0; i < catalog->counters.count && i < COUNTER_LIMIT; i++)
        if (survey->counter_moved[i])
            add_metric(tau, &words, map_key(&catalog->counters, i), i,
                       catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS);
    map_clear(&words);
}

static uint32_t path_to(struct tau *tau, uint32_t parent, uint32_t label)
{
    size_t length = tau->labels.texts.entries[label].size;
    if (parent != NO_INDEX)
        length += *(const size_t *)map_value(&tau->paths, parent) + strlen(PATH_SEPARATOR);
    if (length > TAU_LONGEST_NAME) {
        messages_add(tau->study->messages, SEVERITY_WARNING,
                     "call paths of more than %d bytes, which TAU cannot read, are left out; their "
                     "timers' flat entries are complete",
                     TAU_LONGEST_NAME);
        return NO_INDEX;
    }
    uint32_t path = map_index(&tau->paths, &(struct branch){parent, label}, sizeof(struct branch));
    *(size_t *)map_value(&tau->paths, path) = length;
    return path;
}

static void add_up_timers(struct tau *tau, const struct profile *profile,
                          const struct thread *thread)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        if (node->visible)
            tallies_add_node(&tau->flat, label_of(&tau->labels, node->name), profile, thread, i,
                             flat_parts(node->outermost));
    }
}

/* Below a gap the paths start anew, as they did in the files that were imported. */
static void add_up_paths(struct tau *tau)
{
    const struct call_tree *tree = &tau->tree;
    uint32_t *path_of = LIST_RESERVE(tau->path_of, tree->branches.count);
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = call_tree_branch(tree, i);
        uint32_t label = label_of(&tau->labels, branch->name);
        bool starts =
            branch->parent == NO_INDEX || call_tree_is_gap(tree, tau->study, branch->parent);
        uint32_t parent = starts ? NO_INDEX : path_of[branch->parent];
        path_of[i] = starts || parent != NO_INDEX ? path_to(tau, parent, label) : NO_INDEX;
        bool measured = tree->flat_parts.items[i];
        if (!starts && measured && path_of[i] != NO_INDEX)
            tallies_add_row(&tau->on_paths, path_of[i], &tree->tallies, i,
                            TALLY_EXCLUSIVE | TALLY_INCLUSIVE);
    }
}

/* A blank, then the number. printf() would take most of an export's time. */
static void append_number(struct buffer *out, uint64_t number, bool in_thousandths)
{
    char text[24], *at = text + sizeof text;
    for (int digit = 0; number || digit <= (in_thousandths ? 3 : 0); digit++, number /= 10) {
        if (in_thousandths && digit == 3)
            *--at = '.';
        *--at = (char)('0' + number % 10);
    }
    *--at = ' ';
    buffer_append(out, at, (size_t)(text + sizeof text - at));
}

static void append_values(struct buffer *out, const struct metric *metric,
                          const struct tallies *tallies, uint32_t row)
{
    const struct tally *tally = &tallies->rows.items[row];
    uint64_t exclusive = whole_cost(tally->exclusive_s * 1e9);
    uint64_t inclusive = whole_cost(tally->inclusive_s * 1e9);
    if (metric->counter != NO_INDEX) {
        struct counter_sum sum = tallies_counter(tallies, row, metric->counter);
        exclusive = sum.exclusive > 0 ? (uint64_t)sum.exclusive : 0;
        inclusive = sum.inclusive > 0 ? (uint64_t)sum.inclusive : 0;
    }
    buffer_append_text(out, "\"");
    append_number(out, tally->calls, false);
    append_number(out, tally->child_calls, false);
    append_number(out, exclusive, metric->in_nanoseconds);
    append_number(out, inclusive, metric->in_nanoseconds);
}

static void append_groups(struct tau *tau, const char *lead, uint32_t label)
{
    const struct name *name = study_name(tau->study, tau->labels.names.items[label]);
    const char *groups = name->is_builtin || !*name->group ? "TAU_DEFAULT" : name->group;
    buffer_append_text(&tau->file, " 0 GROUP=\"");
    buffer_append_text(&tau->file, lead);
    size_t start = tau->file.size;
    buffer_append(&tau->file, groups, strnlen(groups, LONGEST_GROUPS));
    for (size_t i = start; i < tau->file.size; i++)
        if (tau->file.bytes[i] == '"' || iscntrl((unsigned char)tau->file.bytes[i]))
            tau->file.bytes[i] = '_';
    buffer_append_text(&tau->file, "\" \n");
}

static void append_path(struct tau *tau, uint32_t path)
{
    for (const struct branch *step; path != NO_INDEX; path = step->parent) {
        step = map_key(&tau->paths, path);
        LIST_APPEND(tau->upwards, step->name);
    }
    for (const char *separator = "\""; tau->upwards.count > 0; separator = PATH_SEPARATOR) {
        buffer_append_text(&tau->file, separator);
        buffer_append_text(&tau->file,
                           label_text(&tau->labels, tau->upwards.items[--tau->upwards.count]));
    }
}

static void compose_file(struct tau *tau, const struct metric *metric)
{
    struct buffer *out = &tau->file;
    buffer_clear(out);
    buffer_printf(out,
                  "%zu templated_functions_MULTI_%s\n"
                  "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>",
                  tau->flat.used.count + tau->on_paths.used.count, metric->word);
    tau_append_attribute(out, "Metric Name", metric->name);
    buffer_printf(out, "%s</metadata>\n", buffer_text(&tau->metadata));
    for (size_t i = 0; i < tau->flat.used.count; i++) {
        uint32_t label = tau->flat.used.items[i];
        buffer_append_text(out, "\"");
        buffer_append_text(out, label_text(&tau->labels, label));
        append_values(out, metric, &tau->flat, label);
        append_groups(tau, "", label);
    }
    for (size_t i = 0; i < tau->on_paths.used.count; i++) {
        uint32_t path = tau->on_paths.used.items[i];
        append_path(tau, path);
        append_values(out, metric, &tau->on_paths, path);
        append_groups(tau, "TAU_CALLPATH|",
                      ((const struct branch *)map_key(&tau->paths, path))->name);
    }
    buffer_printf(out, "0 aggregates\n%s", buffer_text(&tau->events));
}

static void write_thread(struct tau *tau, const struct profile *profile,
                         const struct thread *thread)
{
    call_tree_add_timers(&tau->tree, tau->study, profile, thread);
    add_up_timers(tau, profile, thread);
    add_up_paths(tau);
    tau_append_metadata(&tau->metadata, tau->study, profile, thread);
    tau_append_events(&tau->events, &tau->labels, thread);
    struct pool pool = {0};
    for (size_t i = 0; i < tau->metrics.count; i++) {
        const struct metric *metric = &tau->metrics.items[i];
        compose_file(tau, metric);
        const char *folder =
            tau->metrics.count > 1 ? pool_printf(&pool, "MULTI__%s/", metric->word) : "";
        output_folder_write(
            &tau->output,
            pool_printf(&pool, "%sprofile.%u.0.%u", folder, profile->rank, thread->number),
            &tau->file);
    }
    pool_free(&pool);
    call_tree_clear(&tau->tree);
    tallies_clear(&tau->flat);
    tallies_clear(&tau->on_paths);
    map_clear(&tau->paths);
    buffer_clear(&tau->metadata);
    buffer_clear(&tau->events);
}

static void write_rank(struct tau *tau, const struct profile *profile)
{
    const struct thread *threads = profile->threads.items;
    if (profile->rank != tau->next_rank ||
        threads[profile->threads.count - 1].number >= profile->threads.count)
        messages_add(tau->study->messages, SEVERITY_NOTE,
                     "the files keep their rank and thread numbers, which have gaps; ParaProf "
                     "reads them all, but TAU's pprof stops at the first gap");
    tau->next_rank = profile->rank + 1;
    for (size_t i = 0; i < profile->threads.count; i++)
        write_thread(tau, profile, &threads[i]);
}

bool export_tau(struct study *study)
{
    struct tau tau = {.study = study,
                      .labels = {.study = study, .spell = spell, .throttled_mark = " [THROTTLED]"},
                      .paths.value_size = sizeof(size_t)};
    if (!output_folder_open(&tau.output, study, is_tau_entry))
        return false;
    choose_metrics(&tau);
    size_t position = 0;
    for (const struct profile *profile;
         !tau.output.error && (profile = study_next(study, &position));)
        write_rank(&tau, profile);
    labels_free(&tau.labels);
    call_tree_free(&tau.tree);
    tallies_free(&tau.flat);
    tallies_free(&tau.on_paths);
    free(tau.metrics.items);
    free(tau.path_of.items);
    free(tau.upwards.items);
    buffer_free(&tau.metadata);
    buffer_free(&tau.events);
    buffer_free(&tau.file);
    return output_folder_close(&tau.output);
}
