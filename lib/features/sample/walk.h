/* Call stacks from any instruction, with no lock and no allocation. */
#ifndef SAMPLE_WALK_H
#define SAMPLE_WALK_H

#include "lib/base/loaded_unlocked.h"
#include "lib/core/frame_step.h"
#include "lib/format/sample_records.h"

#define MOST_WALKED_MODULES 96
#define KNOWN_RULES 1024

struct walked_module {
    struct dl_phdr_info loaded;
    struct loaded_extent extent;
    uint64_t key; /* tells it from another that is later loaded in its place */
    bool is_permanent;
    uint64_t last_walk; /* in which it was found to be still there */
    uint32_t number;    /* in the block that is being written, or 0 */
};

struct walked_frame {
    struct walked_module *module; /* or NULL */
    uintptr_t address;            /* to return to */
};

/* Used by one thread at a time. It starts as all zeros. */
struct walk {
    uint64_t number;
    unsigned module_count, frame_count;
    struct readable_pages pages;
    struct walked_module modules[MOST_WALKED_MODULES];
    struct walked_frame frames[MOST_SAMPLE_FRAMES]; /* innermost first */
    struct {
        uint64_t key;
        struct frame_rule rule;
    } rules[KNOWN_RULES];
};

/* Finds at least one frame. Their modules are valid until the next walk. */
void walk_stack(struct walk *walk, struct registers start, unsigned depth);

/* The instruction that a signal interrupted, as if it had been a call. */
struct registers interrupted_registers(const ucontext_t *context);

#endif
