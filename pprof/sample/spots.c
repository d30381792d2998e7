#include "pprof/sample/spots.h"

#include <stdlib.h>

#include "lib/base/files.h"
#include "pprof/analysis/runtimes.h"
#include "pprof/symbols/spellings.h"
#include "pprof/trace/tables.h"
#include "pprof/util/units.h"

enum whereabouts {
    AT_THE_STACK,
    BELOW_THE_STACK,    /* in the kernel, called from there */
    BELOW_THE_FUNCTION, /* the same, from an unknown line of its innermost function */
};

struct spot_key {
    uint32_t node, stack, whereabouts;
};

struct spotting {
    struct sampled *sampled;
    const struct thread *timers;
    bool with_inlined;
    struct map weights;
    LIST(uint32_t) stacks; /* innermost first */
    LIST(struct call) calls;
};

static uint32_t caller_of(const struct spotting *spotting, uint32_t stack)
{
    return samples_stack(&spotting->sampled->samples, stack)->caller;
}

static uint32_t known_node(const struct spotting *spotting, uint32_t node)
{
    return spotting->timers && node < spotting->timers->node_count ? node : 0;
}

/* Time in the kernel lies between two samples, so it belongs to what they have in common. */
static struct spot_key between(struct spotting *spotting, struct spot_key before,
                               struct spot_key after)
{
    while (before.node != after.node) {
        uint32_t *later = before.node > after.node ? &before.node : &after.node;
        *later = spotting->timers->nodes[*later].parent;
    }
    uint32_t inner_before = NO_INDEX, inner_after = NO_INDEX;
    /* A caller has a lower number, and NO_INDEX plus 1 is the lowest. */
    while (before.stack != after.stack) {
        if (before.stack + 1 > after.stack + 1)
            before.stack = caller_of(spotting, inner_before = before.stack);
        else
            after.stack = caller_of(spotting, inner_after = after.stack);
    }
    struct naming *naming = &spotting->sampled->naming;
    if (inner_before != NO_INDEX && inner_after != NO_INDEX &&
        strcmp(naming_function(naming, inner_before), naming_function(naming, inner_after)) == 0)
        return (struct spot_key){after.node, inner_after, BELOW_THE_FUNCTION};
    return (struct spot_key){after.node, after.stack, BELOW_THE_STACK};
}

static void charge(struct spotting *spotting, struct spot_key key, uint64_t samples,
                   trace_time time)
{
    weight_add(map_get(&spotting->weights, &key, sizeof key),
               (struct weight){samples, (double)time / 1e9});
}

static void weigh(struct spotting *spotting, size_t thread)
{
    struct sample_reader *reader = sampled_reader(spotting->sampled, thread, SAMPLES_OF_CLOCK);
    struct spot_key before = {0, NO_INDEX, AT_THE_STACK};
    for (const struct sample *sample; (sample = sample_reader_next(reader));) {
        struct spot_key here = {known_node(spotting, sample->node), sample->stack, AT_THE_STACK};
        charge(spotting, here, 1, sample->cpu);
        if (sample->unseen)
            charge(spotting, between(spotting, before, here), 0, sample->unseen);
        before = here;
    }
    sample_reader_close(reader);
}

static bool is_named(const char *path, const char *prefix)
{
    return strncmp(base_name(path), prefix, strlen(prefix)) == 0;
}

static bool is_start_up(const char *module)
{
    return is_named(module, "libc.so") || is_named(module, "libc-2") ||
           is_named(module, "libpthread") || is_named(module, "ld-");
}

/* Leaves the stacks from the program's first function inwards. Returns whether they reach it. */
static bool drop_start_up(struct spotting *spotting)
{
    struct naming *naming = &spotting->sampled->naming;
    const uint32_t *stacks = spotting->stacks.items;
    size_t count = spotting->stacks.count, first = count;
    /* A program's entry point calls the C library, and may have no name. */
    if (count > 3 && is_start_up(naming_module(naming, stacks[count - 2])) &&
        is_start_up(naming_module(naming, stacks[count - 3])))
        first--;
    while (first > 1 && (is_start_up(naming_module(naming, stacks[first - 1])) ||
                         strcmp(naming_function(naming, stacks[first - 1]), "_start") == 0 ||
                         strncmp(naming_function(naming, stacks[first - 1]), "__libc_start",
                                 strlen("__libc_start")) == 0))
        first--;
    spotting->stacks.count = first;
    return first < count || count == 0 ||
           strcmp(naming_function(naming, stacks[count - 1]), "main") == 0;
}

/* Whether this frame and all inside it are the profiler's work. */
static bool is_own_work(const struct spotting *spotting, size_t at)
{
    const struct naming *naming = &spotting->sampled->naming;
    const char *module = naming_module(naming, spotting->stacks.items[at]);
    if (!is_profiler(module) || (at > 0 && !is_named(module, "libprof.so")))
        return false;
    while (at-- > 0) {
        module = naming_module(naming, spotting->stacks.items[at]);
        if (!is_runtime_module(module) && !is_named(module, "linux-vdso") &&
            !is_named(module, "libpapi") && !is_named(module, "libzstd"))
            return false;
    }
    return true;
}

static void add_calls(struct spotting *spotting, uint32_t stack, bool knows_line)
{
    struct naming *naming = &spotting->sampled->naming;
    const struct resolution *resolution = naming_frames(naming, stack);
    size_t innermost = spotting->with_inlined && knows_line ? 0 : resolution->frame_count - 1;
    for (size_t i = resolution->frame_count; i-- > innermost;)
        LIST_APPEND(
            spotting->calls,
            ((struct call){resolution->frames[i].function, naming_module(naming, stack),
                           knows_line ? &resolution->frames[i] : NULL, resolution->problem}));
}

static void add_label(struct spotting *spotting, const char *label)
{
    LIST_APPEND(spotting->calls, ((struct call){.function = label, .module = ""}));
}

/* The outermost that is open, or NULL. */
static const char *mpi_routine(const struct spotting *spotting, uint32_t node)
{
    const struct node *nodes = spotting->timers ? spotting->timers->nodes : NULL;
    if (!nodes || !nodes[node].in_mpi)
        return NULL;
    while (node > 0 && nodes[nodes[node].parent].in_mpi)
        node = nodes[node].parent;
    return study_name(spotting->sampled->study, nodes[node].name)->text;
}

static struct spot spot_of(struct spotting *spotting, struct spot_key key)
{
    struct naming *naming = &spotting->sampled->naming;
    const char *routine = mpi_routine(spotting, key.node);
    struct spot spot = {.timers = spotting->timers, .node = key.node, .mpi_call = NO_INDEX};
    spotting->stacks.count = spotting->calls.count = 0;
    for (uint32_t stack = key.stack; stack != NO_INDEX; stack = caller_of(spotting, stack))
        LIST_APPEND(spotting->stacks, stack);
    spot.is_cut = !drop_start_up(spotting);
    for (size_t at = spotting->stacks.count; at-- > 0;) {
        uint32_t stack = spotting->stacks.items[at];
        const char *module = naming_module(naming, stack);
        if (routine && spot.mpi_call == NO_INDEX &&
            (is_mpi_wrapper(module) || is_spelling_of(naming_function(naming, stack), routine))) {
            spot.mpi_call = spotting->calls.count;
            add_label(spotting, routine);
        } else if (is_own_work(spotting, at)) {
            add_label(spotting, PROFILER_NAME);
            break;
        } else if (!is_profiler(module)) {
            add_calls(spotting, stack, at > 0 || key.whereabouts != BELOW_THE_FUNCTION);
        }
    }
    if (key.whereabouts != AT_THE_STACK)
        add_label(spotting, KERNEL_NAME);
    spot.calls = spotting->calls.items;
    spot.call_count = spotting->calls.count;
    return spot;
}

void spots_visit(struct sampled *sampled, const struct profile *profile, size_t thread,
                 bool with_inlined, void (*visit)(void *state, const struct spot *spot),
                 void *state)
{
    struct spotting spotting = {
        .sampled = sampled,
        .timers = profile_thread(profile, sampled->samples.threads.items[thread].number),
        .with_inlined = with_inlined,
        .weights.value_size = sizeof(struct weight)};
    weigh(&spotting, thread);
    for (size_t i = 0; i < spotting.weights.count; i++) {
        struct spot_key key;
        memcpy(&key, map_key(&spotting.weights, i), sizeof key);
        struct spot spot = spot_of(&spotting, key);
        spot.weight = *(const struct weight *)map_value(&spotting.weights, i);
        visit(state, &spot);
    }
    map_clear(&spotting.weights);
    free(spotting.stacks.items);
    free(spotting.calls.items);
}

const char *weighed_heading(const struct origin *origin, struct weight total, struct pool *pool)
{
    return pool_printf(pool, "%s: %s sample%s in %s of CPU time", origin->heading,
                       readable_count(total.samples).text, plural(total.samples),
                       readable_seconds(total.seconds).text);
}

void spot_explain(const struct spot *spot, bool needs_lines, struct messages *messages)
{
    const struct call *innermost = &spot->calls[spot->call_count - 1];
    if (innermost->problem && *innermost->module && is_worth_a_note(innermost->module) &&
        !is_named(innermost->module, "linux-vdso") &&
        (needs_lines || innermost->function[0] == '['))
        messages_add(messages, SEVERITY_NOTE, "%s", innermost->problem);
}

void spots_finish(struct sampled *sampled, struct table *table)
{
    if (table_finish(table) == 0)
        messages_add(sampled->study->messages, SEVERITY_WARNING,
                     "no sample fell in this time, as the program computed too briefly; raise the "
                     "rate, as in `profrun --sample=5000`");
}
