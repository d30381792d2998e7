/* How to step from a function's frame to its caller's, from the module's unwind table. */
#ifndef CORE_FRAME_RULE_H
#define CORE_FRAME_RULE_H

#include <link.h>
#include <stdint.h>

#include "lib/base/compiler.h"

/* Where the frame ends, which is just above its return address. */
enum frame_base {
    BASE_UNKNOWN, /* or there is no caller */
    BASE_STACK_POINTER,
    BASE_FRAME_POINTER,
    BASE_REALIGNED, /* the end is stored at the offset from the frame pointer */
    BASE_SIGNAL,    /* the stack pointer leads to a ucontext_t */
};

struct frame_rule {
    int32_t offset;
    int16_t saved_at; /* the caller's frame pointer, from the frame's end; 0 if it is unchanged */
    uint8_t base;
};

/* For a callback of dl_iterate_phdr. */
struct frame_rule frame_rule_at(const struct dl_phdr_info *module, uintptr_t return_address)
    SHARED(frame_rule_at);

#endif
