#include "lib/heap/early.h"

#include <string.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"

#define FIRST_CAPACITY ((size_t)64 << 10)
/* Past this, only the site of a stack is kept. */
#define ROOM_FOR_STACKS ((size_t)32 << 20)

struct kept_event {
    struct event event;
    struct site site;
    struct frame *frames[];
};

static char *kept;
static size_t used, capacity;
static bool lost_events;

static size_t size_with(unsigned frame_count)
{
    return sizeof(struct kept_event) + frame_count * sizeof(struct frame *);
}

void early_keep(struct event event, const struct site *site)
{
    if (used + size_with(MOST_FRAMES) > capacity) {
        size_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
        char *grown = pages_resize(kept, capacity, larger);
        lost_events |= !grown;
        if (!grown)
            return;
        kept = grown;
        capacity = larger;
    }
    struct kept_event *copy = (struct kept_event *)(kept + used);
    copy->event = event;
    if (site) {
        copy->site = *site;
        stack_shorten(&copy->site.stack, used < ROOM_FOR_STACKS ? EARLY_DEPTH : 1);
        memcpy(copy->frames, site->stack.frames, copy->site.stack.count * sizeof(struct frame *));
    }
    used += size_with(copy->site.stack.count);
}

const void *early_block_of(struct code_range library)
{
    for (size_t at = 0; at < used;) {
        const struct kept_event *copy = (struct kept_event *)(kept + at);
        const struct stack *stack = &copy->site.stack;
        if (copy->site.function == HEAP_MALLOC && stack->count &&
            stack->count == stack->runtime_count &&
            code_range_has(library, copy->frames[0]->address))
            return (const void *)copy->event.address;
        at += size_with(stack->count);
    }
    return NULL;
}

void early_finish(struct recorder *recorder)
{
    const struct settings *settings = process_settings();
    for (size_t at = 0; recorder->writer.stream && at < used;) {
        struct kept_event *copy = (struct kept_event *)(kept + at);
        at += size_with(copy->site.stack.count);
        copy->site.stack.frames = copy->frames;
        copy->site.omits_stack = omits_stack(settings, copy->event.size);
        stack_shorten(&copy->site.stack, copy->site.omits_stack ? 1 : settings->heap_depth);
        write_event(recorder, copy->event, &copy->site);
    }
    if (recorder->writer.stream && lost_events)
        note_out_of_memory();
    pages_return(kept, capacity);
}
