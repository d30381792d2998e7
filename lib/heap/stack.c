#include "lib/heap/stack.h"

#include <string.h>

#include "lib/base/files.h"
#include "lib/base/loaded_at.h"
#include "lib/core/returns.h"
#include "lib/heap/spare_stack.h"

#define FRAMES_AT_ONCE 256

_Atomic uint64_t generation_at_last_load;

static struct frame no_frame;

void walker_prepare(struct walker *walker)
{
    walker->likely_first = &no_frame;
    readable_pages_forget(&walker->readable_pages);
}

static enum frame_kind kind_of_module(const char *path)
{
    static const struct {
        const char *prefix;
        enum frame_kind kind;
    } known[] = {{"libc.so", FRAME_RUNTIME},
                 {"libc-2", FRAME_RUNTIME},
                 {"ld-", FRAME_RUNTIME},
                 {"libdl", FRAME_RUNTIME},
                 {"libpthread", FRAME_RUNTIME},
                 {"libstdc++", FRAME_RUNTIME},
                 {"libc++", FRAME_RUNTIME},
                 {"libgfortran", FRAME_RUNTIME},
                 {"libifcore", FRAME_RUNTIME},
                 {"libprof-", FRAME_INTERPOSER},
                 {"libprofmpi-", FRAME_MPI_WRAPPER},
                 {"libprofmpi.so", FRAME_PROFILER},
                 {"libprof.so", FRAME_PROFILER}};
    for (size_t i = 0; i < LENGTH_OF(known); i++)
        if (strncmp(base_name(path), known[i].prefix, strlen(known[i].prefix)) == 0)
            return known[i].kind;
    return FRAME_PROGRAM;
}

struct search {
    struct frame *frame;
    uintptr_t module; /* where its headers are */
    uintptr_t bias;
};

static int describe_frame(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct frame *frame = search->frame;
    if (!loaded_holds(module, frame->address - 1))
        return 0;
    frame->kind = kind_of_module(module->dlpi_name);
    frame->rule = frame_rule_at(module, frame->address);
    search->module = (uintptr_t)module->dlpi_phdr;
    search->bias = module->dlpi_addr;
    return 1;
}

/* Locating is slow, so a frame takes the module of an earlier one where it can. */
static void borrow_location(struct walker *walker, const struct search *search)
{
    const struct frame *earlier = (struct frame *)table_find(&walker->by_module, search->module);
    struct frame *frame = search->frame;
    if (earlier && earlier->address && earlier->location.module)
        frame->location =
            (struct location){earlier->location.module, frame->address - search->bias};
    else
        table_set(&walker->by_module, search->module, (uintptr_t)frame);
}

static struct frame *new_frame(struct walker *walker, uintptr_t address)
{
    if (walker->unused == walker->unused_end) {
        struct frame *frames = pages_take(FRAMES_AT_ONCE * sizeof *frames);
        if (!frames)
            return NULL;
        walker->unused = frames;
        walker->unused_end = frames + FRAMES_AT_ONCE;
    }
    struct frame *frame = walker->unused++;
    *frame = (struct frame){.address = address,
                            .likely_caller = &no_frame,
                            .key = hash_mix(hash_mix(0, (uintptr_t)frame), address),
                            .kind = FRAME_PROGRAM,
                            .location.offset = address};
    struct search search = {.frame = frame};
    if (loaded_visit_at(address - 1, describe_frame, &search))
        borrow_location(walker, &search);
    return table_set(&walker->by_address, address, (uintptr_t)frame) ? frame : NULL;
}

static void locate(void *location)
{
    *(struct location *)location =
        modules_locate((const void *)((struct location *)location)->offset);
}

void locate_aside(struct location *location)
{
    run_on_spare_stack(locate, location);
}

/* One that has been located is kept if its module is still there, and with it its sites. */
OUT_OF_LINE static struct frame *renew_frame(struct walker *walker, struct frame *old,
                                             uintptr_t address)
{
    struct location now = {.offset = address};
    if (old && old->location.module)
        locate_aside(&now);
    if (!old || !now.module || now.module != old->location.module ||
        now.offset != old->location.offset)
        return new_frame(walker, address);
    old->address = address;
    return old;
}

/* NULL without memory. */
ALWAYS_INLINE struct frame *frame_at(struct walker *walker, struct frame **guess, uintptr_t address)
{
    if (LIKELY((*guess)->address == address))
        return *guess;
    struct frame *frame = (struct frame *)table_find(&walker->by_address, address);
    if (UNLIKELY(!frame || !frame->address))
        frame = renew_frame(walker, frame, address);
    if (frame)
        *guess = frame;
    return frame;
}

/* A new module may lie where an unloaded one did. */
OUT_OF_LINE static void notice_unloading(struct walker *walker)
{
    walker->generation = generation_at_last_load;
    for (size_t i = 0; i < walker->by_address.capacity; i++) {
        struct frame *frame = (struct frame *)walker->by_address.slots[i].value;
        if (frame && !(frame->location.module && frame->location.module->permanent))
            frame->address = 0;
    }
}

void walker_walk(struct walker *walker, const struct registers *start, unsigned depth,
                 struct stack *result)
{
    if (UNLIKELY(walker->generation != LOAD(generation_at_last_load)))
        notice_unloading(walker);
    struct registers now = *start;
    struct frame **guess = &walker->likely_first;
    struct stack stack = {.frames = walker->frames};
    for (struct frame *frame;
         now.return_address &&
         (frame = frame_at(walker, guess, true_return_address(now.return_address)));) {
        if (UNLIKELY(frame->kind < FRAME_PROGRAM) && stack.count == stack.runtime_count &&
            stack.count < MOST_RUNTIME_FRAMES)
            stack.runtime_count++;
        walker->frames[stack.count++] = frame;
        stack.key = key_with(stack.key, frame);
        if (stack.count == stack.runtime_count + depth)
            break;
        guess = &frame->likely_caller;
        now = step_out(&walker->readable_pages, frame->rule, now);
    }
    *result = stack;
}

void stack_shorten(struct stack *stack, unsigned depth)
{
    if (stack->count <= stack->runtime_count + depth)
        return;
    stack->count = stack->runtime_count + depth;
    stack->key = 0;
    for (unsigned i = 0; i < stack->count; i++)
        stack->key = key_with(stack->key, stack->frames[i]);
}

bool stack_has_mpi_wrapper(const struct stack *stack)
{
    for (unsigned i = 0; i < stack->count; i++)
        if (stack->frames[i]->kind == FRAME_MPI_WRAPPER)
            return true;
    return false;
}
