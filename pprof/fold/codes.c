#include "pprof/fold/codes.h"

#include <stdlib.h>

#include "pprof/analysis/runtimes.h"
#include "pprof/sample/spots.h"
#include "pprof/structure/roles.h"

static uint32_t label_of_code(struct coder *coder, enum code_detail detail, const struct code *code,
                              uint32_t callers)
{
    struct buffer *key = &coder->key;
    buffer_clear(key);
    buffer_append_text(key, code->function);
    if (detail >= CODE_CALLERS)
        buffer_printf(key, "\n%u %s\n%s", callers, code->timer, code->inlined ? code->inlined : "");
    if (detail >= CODE_LINE && code->frame)
        buffer_printf(key, "\n%s:%u", code->frame->file, code->frame->line);
    if (detail >= CODE_CALLEE && code->callee)
        buffer_printf(key, "\n%s", code->callee);
    return map_index(&coder->labels[detail], key->bytes, key->size);
}

static struct code code_in_mpi(struct coder *coder, const struct trace_node *call)
{
    struct study *study = coder->naming->study;
    bool has_site = call->site != NO_INDEX && !site_is_unknown(&study->run.catalog, call->site);
    const struct source_frame *frame = has_site ? study_resolve(study, call->site)->frames : NULL;
    return (struct code){.function = study_name(study, call->name)->text,
                         .caller = frame ? frame->function : NULL,
                         .frame = frame,
                         .own_line = frame ? frame->line : 0};
}

static uint32_t caller_of(const struct naming *naming, uint32_t stack)
{
    return samples_stack(naming->samples, stack)->caller;
}

/* The stack as it was in the call of the MPI routine. NO_INDEX if it does not reach so far. */
static uint32_t outside_mpi(const struct naming *naming, uint32_t stack)
{
    uint32_t outside = NO_INDEX;
    for (; stack != NO_INDEX; stack = caller_of(naming, stack))
        if (is_mpi_wrapper(naming_module(naming, stack)))
            outside = caller_of(naming, stack);
    return outside;
}

/* As far as it is the program's own, or else all of it. */
static uint32_t outside_libraries(struct naming *naming, uint32_t stack)
{
    for (uint32_t at = stack; at != NO_INDEX; at = caller_of(naming, at)) {
        const struct resolution *inlining = naming_frames(naming, at);
        if (!is_system_module(naming_module(naming, at)) &&
            !is_runtime_function(&inlining->frames[inlining->frame_count - 1]))
            return at;
    }
    return stack;
}

static struct code code_in_program(struct naming *naming, uint32_t stack)
{
    const struct resolution *inlining = naming_frames(naming, stack);
    const struct source_frame *frame = inlining->frames, *own = frame + inlining->frame_count - 1;

    if (naming->study->query->samples.inlined && frame != own)
        return (struct code){.function = frame->function,
                             .caller = own->function,
                             .frame = frame,
                             .own_line = frame->line};
    while (frame < own && is_runtime_function(frame))
        frame++;
    uint32_t caller = caller_of(naming, stack);
    return (struct code){.function = own->function,
                         .inlined =
                             strcmp(frame->function, own->function) == 0 ? NULL : frame->function,
                         .caller = caller == NO_INDEX ? NULL : naming_function(naming, caller),
                         .frame = frame,
                         .own_line = own->line};
}

/* Also gives what tells its callers from others. */
static struct code code_at(struct coder *coder, uint32_t node, uint32_t stack, uint32_t *callers)
{
    struct naming *naming = coder->naming;
    const struct trace_node *timer = &coder->thread->nodes[node];
    uint32_t shown = coder->roles[node] == NODE_QUERY ? outside_mpi(naming, stack)
                     : timer->is_mpi                  ? NO_INDEX
                                                      : stack;
    struct code code = {.function = PROFILER_NAME};
    if (shown == NO_INDEX) {
        code = code_in_mpi(coder, timer);
        *callers = timer->site;
    } else if (!is_profiler(naming_module(naming, shown))) {
        if (!naming->study->query->samples.inlined)
            shown = outside_libraries(naming, shown);
        code = code_in_program(naming, shown);
        code.callee = timer->is_mpi    ? study_name(naming->study, timer->name)->text
                      : shown != stack ? naming_function(naming, stack)
                                       : NULL;
        timer = timer->is_mpi ? &coder->thread->nodes[timer->parent] : timer;
        *callers = caller_of(naming, shown);
    }
    code.timer = study_name(naming->study, timer->name)->text;
    return code;
}

uint32_t code_of_sample(struct coder *coder, const struct sample *sample)
{
    const struct trace_node *nodes = coder->thread->nodes;
    uint32_t node = sample->node < coder->thread->node_count ? sample->node : 0;
    while (nodes[nodes[node].parent].in_mpi)
        node = nodes[node].parent;
    bool needs_stack = !nodes[node].is_mpi || coder->roles[node] == NODE_QUERY;
    uint32_t key[] = {needs_stack ? sample->stack : nodes[node].site, nodes[node].name};
    uint32_t number = map_index(coder->codes, key, sizeof key), callers = NO_INDEX;
    struct code *code = map_value(coder->codes, number);
    if (code->function)
        return number;
    *code = code_at(coder, node, sample->stack, &callers);
    for (enum code_detail detail = 0; detail < CODE_DETAILS; detail++)
        code->labels[detail] = label_of_code(coder, detail, code, callers);
    return number;
}

void coder_visit_thread(struct coder *coder, const struct trace *trace, size_t thread)
{
    free(coder->roles);
    coder->thread = &trace->threads.items[thread];
    coder->roles = roles_of_thread(trace, thread);
}

void coder_free(struct coder *coder)
{
    for (enum code_detail detail = 0; detail < CODE_DETAILS; detail++)
        map_clear(&coder->labels[detail]);
    buffer_free(&coder->key);
    free(coder->roles);
}
