#include "pprof/source/times.h"

#include <stdlib.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "pprof/analysis/sites.h"
#include "pprof/model/functions.h"
#include "pprof/symbols/paths.h"
#include "pprof/util/folder.h"
#include "pprof/util/units.h"

#define SEVERAL (NO_INDEX - 1)

struct candidates {
    LIST(uint32_t) list;
};

struct matcher {
    struct source_subject *subject;
    struct map by_name, by_line; /* a hash, to struct candidates */
    struct map file_by_path;     /* the hash of a path in the debug information */
    LIST(uint32_t) callers;      /* of each node of a thread: the nearest routine above it */
    size_t ambiguous;
    struct pool pool;
};

static uint64_t line_key(const char *path, uint32_t line)
{
    return hash_mix(hash_text(base_name(path)), line);
}

static void add_candidate(struct map *map, uint64_t key, uint32_t routine)
{
    map->value_size = sizeof(struct candidates);
    struct candidates *candidates = map_get(map, &key, sizeof key);
    LIST_APPEND(candidates->list, routine);
}

static struct candidates candidates_for(const struct map *map, uint64_t key)
{
    uint32_t entry = map_find(map, &key, sizeof key);
    return entry == NO_INDEX ? (struct candidates){0} : *(struct candidates *)map_value(map, entry);
}

static void free_candidates(struct map *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(((struct candidates *)map_value(map, i))->list.items);
    map_clear(map);
}

/* A run spells a path as the compiler was given it, and the database has the real one. */
static unsigned shared_parts(const char *first, const char *second)
{
    const char *a = first + strlen(first), *b = second + strlen(second);
    unsigned parts = 0;
    for (; a > first && b > second && a[-1] == b[-1]; a--, b--)
        parts += a[-1] == '/';
    return parts + ((a == first || a[-1] == '/') && (b == second || b[-1] == '/'));
}

/* As in "at" for both "Ring<T>::at(int)" and "int Ring<int>::at(int)". */
static const char *bare_name(const char *name, struct pool *pool)
{
    const char *merged = timer_name_shown(name, NAMES_MERGED, pool);
    for (const char *colons; (colons = strstr(merged, "::"));)
        merged = colons + 2;
    return merged;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Lambdas have no names, but one may be inside another. */
static bool is_named_like(struct matcher *matcher, const struct source_routine *routine,
                          const char *timer)
{
    if (strcmp(routine->kind, "lambda") == 0)
        return occurrences(routine->name, "{lambda at ") ==
               occurrences(timer, "::operator()") + occurrences(timer, "::<lambda");
    return strcmp(bare_name(routine->name, &matcher->pool), bare_name(timer, &matcher->pool)) == 0;
}

/* The one whose file fits best, and then whose name does. */
static uint32_t best_of(struct matcher *matcher, struct candidates candidates, const char *timer,
                        const struct function_info *info)
{
    const struct program *program = &matcher->subject->program;
    uint32_t best = NO_INDEX;
    unsigned best_score = 0;
    for (size_t i = 0; i < candidates.list.count; i++) {
        const struct source_routine *routine = program_routine(program, candidates.list.items[i]);
        unsigned parts = shared_parts(program_file(program, routine->place.file)->path, info->file);
        /* A namesake in a file that was compiled some other way is not this routine. */
        if (parts == 0 && *info->file && routine->place.line != info->line)
            continue;
        unsigned score = 1 + 4 * parts + 2 * (routine->place.line == info->line) +
                         (candidates.list.count > 1 && is_named_like(matcher, routine, timer));
        if (score >= best_score)
            best = score > best_score ? candidates.list.items[i] : SEVERAL;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

/* One that the database knows only by its calls. */
static uint32_t undefined_routine(const struct matcher *matcher, const char *timer)
{
    struct candidates declared = candidates_for(&matcher->by_name, ~hash_text(timer));
    return declared.list.count ? declared.list.items[0] : NO_INDEX;
}

static uint32_t routine_of(struct matcher *matcher, uint32_t name)
{
    const struct catalog *catalog = &matcher->subject->study->run.catalog;
    const char *timer = catalog_name(catalog, name)->text;
    if (catalog_name(catalog, name)->is_mpi)
        return undefined_routine(matcher, timer);
    const struct function_info *info = catalog_function(catalog, name);
    if (!info)
        return NO_INDEX;
    /* Namesakes have their file behind them. */
    const char *origin = strrchr(timer, '[');
    if (origin && origin > timer && origin[-1] == ' ' && has_suffix(timer, "]") &&
        strncmp(origin, "[with ", strlen("[with ")) != 0)
        timer = pool_copy(&matcher->pool, timer, (size_t)(origin - 1 - timer));
    uint32_t routine =
        best_of(matcher, candidates_for(&matcher->by_name, hash_text(timer)), timer, info);
    if (routine == NO_INDEX && matcher->subject->is_of_run)
        routine =
            best_of(matcher, candidates_for(&matcher->by_line, line_key(info->file, info->line)),
                    timer, info);
    if (routine == NO_INDEX)
        routine = undefined_routine(matcher, catalog_name(catalog, name)->text);
    matcher->ambiguous += routine == SEVERAL;
    return routine == SEVERAL ? NO_INDEX : routine;
}

static void index_routines(struct matcher *matcher)
{
    const struct program *program = &matcher->subject->program;
    for (uint32_t i = 0; i < program->routines.count; i++) {
        const struct source_routine *routine = program_routine(program, i);
        if (routine->is_of_library || strcmp(routine->kind, "declared") == 0)
            add_candidate(&matcher->by_name, ~hash_text(routine->name), i);
        if (routine->place.file == NO_INDEX)
            continue;
        add_candidate(&matcher->by_name, hash_text(routine->name), i);
        if (!routine->is_block)
            add_candidate(
                &matcher->by_line,
                line_key(program_file(program, routine->place.file)->path, routine->place.line), i);
    }
}

static void match_new_names(struct matcher *matcher)
{
    struct source_subject *subject = matcher->subject;
    for (uint32_t name = (uint32_t)subject->timers.count;
         name < subject->study->run.catalog.names.count; name++) {
        struct source_timer timer = {.name = study_name(subject->study, name)->text,
                                     .routine = routine_of(matcher, name)};
        LIST_APPEND(subject->timers, timer);
    }
}

static void add_node(struct source_time *time, const struct profile *profile,
                     const struct node *node, bool is_outermost)
{
    time->is_known = true;
    time->calls += node->calls;
    time->exclusive_s += profile_seconds(profile, node->own_ticks);
    time->inclusive_s += is_outermost ? profile_seconds(profile, node->ticks) : 0;
}

/* The instances of a template may call each other, and that time counts once. */
static bool is_outermost_of_routine(const struct source_subject *subject,
                                    const struct thread *thread, const struct node *node)
{
    uint32_t routine = subject->timers.items[node->name].routine;
    if (!node->outermost || !program_routine(&subject->program, routine)->names_itself)
        return node->outermost;
    while (node != thread->nodes && node->parent != NO_INDEX) {
        node = &thread->nodes[node->parent];
        if (subject->timers.items[node->name].routine == routine)
            return false;
    }
    return true;
}

static uint32_t caller_of(const struct matcher *matcher, const struct thread *thread,
                          const struct node *node)
{
    const struct source_subject *subject = matcher->subject;
    if (node == thread->nodes || node->parent == NO_INDEX)
        return NO_INDEX;
    uint32_t above = subject->timers.items[thread->nodes[node->parent].name].routine;
    bool is_routine = above != NO_INDEX && !program_routine(&subject->program, above)->is_block;
    return is_routine ? above : matcher->callers.items[node->parent];
}

static void add_to_routine(struct matcher *matcher, const struct profile *profile,
                           const struct thread *thread, const struct node *node)
{
    struct source_subject *subject = matcher->subject;
    const uint32_t call[] = {matcher->callers.items[node - thread->nodes],
                             subject->timers.items[node->name].routine};
    bool is_outermost = is_outermost_of_routine(subject, thread, node), is_nested = false;
    add_node(&subject->times.items[call[1]], profile, node, is_outermost);
    for (const struct node *above = node;
         !is_outermost && !is_nested && above != thread->nodes && above->parent != NO_INDEX;) {
        above = &thread->nodes[above->parent];
        is_nested = matcher->callers.items[above - thread->nodes] == call[0] &&
                    subject->timers.items[above->name].routine == call[1];
    }
    add_node(map_get(&subject->call_times, call, sizeof call), profile, node, !is_nested);
}

static uint32_t file_at(struct matcher *matcher, const char *path)
{
    const struct program *program = &matcher->subject->program;
    uint64_t key = hash_text(path);
    if (map_find(&matcher->file_by_path, &key, sizeof key) == NO_INDEX) {
        const char *real = path_resolved(path, &matcher->pool);
        real = real ? real : path_tidied(path, &matcher->pool);
        index_remember(&matcher->file_by_path, key, map_find(&program->files, real, strlen(real)));
    }
    return index_recall(&matcher->file_by_path, key);
}

static void add_to_line(struct matcher *matcher, const struct profile *profile,
                        const struct node *node)
{
    struct source_subject *subject = matcher->subject;
    const struct source_frame *frame =
        place_of_call(subject->study, node->mpi->frames, node->mpi->frame_count).frame;
    const uint32_t key[] = {frame->line ? file_at(matcher, frame->file) : NO_INDEX, frame->line};
    if (key[0] != NO_INDEX)
        add_node(map_get(&subject->line_times, key, sizeof key), profile, node, node->outermost);
}

static void add_thread(struct matcher *matcher, const struct profile *profile,
                       const struct thread *thread, bool with_lines)
{
    struct source_subject *subject = matcher->subject;
    LIST_RESERVE(matcher->callers, thread->node_count);
    for (const struct node *node = thread->nodes; node < thread->nodes + thread->node_count;
         node++) {
        matcher->callers.items[node - thread->nodes] = caller_of(matcher, thread, node);
        subject->total_s += profile_seconds(profile, node->own_ticks);
        struct source_timer *timer = &subject->timers.items[node->name];
        if (!node->visible)
            continue;
        add_node(&timer->time, profile, node, node->outermost);
        if (timer->routine != NO_INDEX)
            add_to_routine(matcher, profile, thread, node);
        if (with_lines && node->mpi && node->mpi->frame_count)
            add_to_line(matcher, profile, node);
    }
}

static void mark_throttled(struct source_subject *subject)
{
    for (uint32_t name = 0; name < subject->timers.count; name++) {
        struct source_timer *timer = &subject->timers.items[name];
        const struct function_info *info = catalog_function(&subject->study->run.catalog, name);
        timer->time.is_throttled = info && info->was_throttled;
        if (timer->routine != NO_INDEX)
            subject->times.items[timer->routine].is_throttled |= timer->time.is_throttled;
    }
    for (size_t i = 0; i < subject->call_times.count; i++) {
        uint32_t call[2];
        memcpy(call, map_key(&subject->call_times, i), sizeof call);
        ((struct source_time *)map_value(&subject->call_times, i))->is_throttled =
            subject->times.items[call[1]].is_throttled;
    }
}

void source_times_compute(struct source_subject *subject, bool with_lines)
{
    struct matcher matcher = {.subject = subject};
    struct study *study = subject->study;
    subject->call_times.value_size = subject->line_times.value_size = sizeof(struct source_time);
    LIST_RESERVE(subject->times, subject->program.routines.count);
    subject->times.count = subject->program.routines.count;
    index_routines(&matcher);
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        match_new_names(&matcher);
        for (size_t i = 0; i < profile->threads.count; i++)
            add_thread(&matcher, profile, &profile->threads.items[i],
                       with_lines && subject->is_of_run);
    }
    mark_throttled(subject);
    if (matcher.ambiguous)
        messages_add(study->messages, SEVERITY_NOTE,
                     "%zu timer%s fit several routines on one line, and only `pprof functions` "
                     "shows them",
                     matcher.ambiguous, plural(matcher.ambiguous));
    free_candidates(&matcher.by_name);
    free_candidates(&matcher.by_line);
    map_clear(&matcher.file_by_path);
    free(matcher.callers.items);
    pool_free(&matcher.pool);
}

const struct source_time *source_time_of(const struct source_subject *subject, uint32_t routine)
{
    static const struct source_time unknown;
    return routine < subject->times.count ? &subject->times.items[routine] : &unknown;
}

const struct source_time *source_time_along(const struct source_subject *subject,
                                            const struct source_link *link, uint32_t routine)
{
    if (!link)
        return source_time_of(subject, routine);
    const uint32_t call[] = {link->from, link->to};
    uint32_t entry = map_find(&subject->call_times, call, sizeof call);
    return entry == NO_INDEX ? source_time_of(subject, NO_INDEX)
                             : map_value(&subject->call_times, entry);
}

const struct source_time *source_time_at(const struct source_subject *subject, uint32_t file,
                                         uint32_t line)
{
    const uint32_t key[] = {file, line};
    uint32_t entry = map_find(&subject->line_times, key, sizeof key);
    return entry == NO_INDEX ? NULL : map_value(&subject->line_times, entry);
}

void source_time_add(struct source_time *sum, const struct source_time *time)
{
    sum->calls += time->calls;
    sum->exclusive_s += time->exclusive_s;
    sum->is_known |= time->is_known;
    sum->is_throttled |= time->is_throttled;
}
