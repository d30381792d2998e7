/* A patched function starts with a jump to its trampoline. That leads to the gate, which starts the
 * timer and calls the rest of the function from a stub; lib/core/returns.h says more. */
#ifndef PATCH_PATCH_H
#define PATCH_PATCH_H

#include "lib/core/functions.h"
#include "lib/features/functions/module_functions.h"
#include "lib/patch/instruction.h"
#include "lib/patch/prologue.h"

struct patch {
    const struct patch *self;
    struct function *function;
    uint8_t *entry;
    uint8_t original[JUMP_SIZE];
    bool is_restorable;
    /* The trampoline. */
    uint8_t push_self[6];
    uint8_t jump_to_gate[JUMP_SIZE];
    struct prologue prologue;
};

/* The trampolines of one module, within a jump's reach of it. */
struct patches {
    const struct loaded_module *module;
    struct patch *items;
    size_t count, capacity;
    bool has_writable_code;
};

/* This and patches_apply() fail with errno set. */
bool patches_reserve(struct patches *patches, const struct loaded_module *module, size_t capacity);

/* Returns why the function cannot be patched, or NULL. Its code does not change yet. */
const char *patches_add(struct patches *patches, struct function *function, uintptr_t address,
                        size_t size);
bool patches_apply(const struct patches *patches);

/* Whether a thread that is running the function can meet no half-written jump. */
bool is_patched_at_a_stroke(uintptr_t address, size_t size);

/* As struct return_stubs describes. */
void patches_leave_trampoline(uintptr_t *instruction, uintptr_t *stack_pointer);

/* Takes out the jump, while other threads may be running it. */
void patch_remove(const struct patch *patch);
extern _Atomic bool patches_are_stuck;

/* The stack, as gates.S shows it to the first two functions below. */
struct gate {
    uintptr_t next; /* where the gate goes on: a stub, or gate_pass */
    union {
        const struct patch *patch; /* on the way in */
        const uint8_t *prologue;
    };
    uintptr_t return_address;
};

void gate_enter(void), gate_pass(void), gate_leave(void);
extern uint32_t gate_state_mask; /* for xsave; 0 if there is only fxsave */

/* The quick ones touch no vector register, and return whether they have done the work. */
bool enter_quickly(struct gate *gate);
void enter_slowly(struct gate *gate);
bool leave_quickly(uintptr_t frame);
void leave_slowly(uintptr_t frame);

#endif
