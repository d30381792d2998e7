/* Call stacks. Each return address is looked up in the unwind tables once; after that a step costs
 * a few loads. No page is read before the kernel has said that it can be. */
#ifndef HEAP_STACK_H
#define HEAP_STACK_H

#include "lib/base/settings.h"
#include "lib/core/frame_step.h"
#include "lib/core/modules.h"
#include "lib/heap/table.h"

#define MOST_RUNTIME_FRAMES 24
#define MOST_FRAMES (MOST_RUNTIME_FRAMES + MOST_STACK_DEPTH)

enum frame_kind {
    FRAME_RUNTIME,    /* of a language or the C library, which allocates on its caller's behalf */
    FRAME_INTERPOSER, /* the same, except for what it asks for itself */
    FRAME_PROGRAM,
    FRAME_PROFILER,
    FRAME_MPI_WRAPPER,
};

struct frame {
    uintptr_t address; /* 0 while its module may have been unloaded */
    struct frame *likely_caller;
    struct frame_rule rule;
    uint64_t key; /* a different one for each frame */
    enum frame_kind kind;
    bool allocates_for_user;  /* it has been seen to, with no MPI call further up */
    uint32_t number;          /* in the stream; 0 until it has been written */
    struct location location; /* with no module and the plain address, until it is located */
};

struct stack {
    struct frame **frames; /* innermost first */
    unsigned count;
    unsigned runtime_count; /* of those that it begins with */
    uint64_t key;           /* tells it from any other, by 64 bits of hash */
};

ALWAYS_INLINE uint64_t key_with(uint64_t key, const struct frame *caller)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) + caller->key;
}

/* Used by one thread at a time. */
struct walker {
    struct frame *likely_first;
    uint64_t generation;
    struct table by_address, by_module;
    struct frame *unused, *unused_end;
    struct readable_pages readable_pages;
    struct frame *frames[MOST_FRAMES];
};

/* To be set to modules_generation() before any module is loaded. */
extern HIDDEN _Atomic uint64_t generation_at_last_load;

/* Turns a plain address into a module and an offset. */
void locate_aside(struct location *location);

/* Before the first use by each thread. It starts as all zeros. */
void walker_prepare(struct walker *walker);

/* The frames of runtimes at the top and `depth` more. Valid until the next walk. */
void walker_walk(struct walker *walker, const struct registers *start, unsigned depth,
                 struct stack *result);

/* Keeps the frames of runtimes and `depth` more. */
void stack_shorten(struct stack *stack, unsigned depth);

bool stack_has_mpi_wrapper(const struct stack *stack);

#endif
