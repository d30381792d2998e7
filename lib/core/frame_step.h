/* One step up a call stack. No page is read before the kernel has said that it can be. */
#ifndef CORE_FRAME_STEP_H
#define CORE_FRAME_STEP_H

#include <string.h>
#include <ucontext.h>

#include "lib/base/pages.h"
#include "lib/core/frame_rule.h"

#define KNOWN_PAGES 64

/* The registers of a function at the moment of a call. */
struct registers {
    uintptr_t return_address, stack_pointer, frame_pointer;
};

/* Those of the caller of the function in which it stands. */
#define CALLER_REGISTERS                                                                           \
    ((struct registers){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                        *(const uintptr_t *)__builtin_frame_address(0)})

struct readable_pages {
    uintptr_t known[KNOWN_PAGES];
};

static inline void readable_pages_forget(struct readable_pages *pages)
{
    memset(pages, 0, sizeof *pages);
    /* This page belongs in the next place, so here it matches nothing, not even NULL. */
    pages->known[0] = SMALLEST_PAGE;
}

/* 0 if it cannot be read. */
ALWAYS_INLINE uintptr_t word_at(struct readable_pages *pages, uintptr_t address)
{
    uintptr_t *known = &pages->known[address / SMALLEST_PAGE % KNOWN_PAGES];
    uintptr_t page_if_aligned = address & ~(SMALLEST_PAGE - sizeof address);
    if (UNLIKELY(*known != page_if_aligned)) {
        if (!word_is_readable(address))
            return 0;
        *known = page_if_aligned;
    }
    return *(const uintptr_t *)address;
}

OUT_OF_LINE __attribute__((unused)) static struct registers
step_out_of_rare_frame(struct readable_pages *pages, struct frame_rule rule, struct registers now)
{
    if (rule.base == BASE_REALIGNED) {
        uintptr_t end = word_at(pages, now.frame_pointer + (uintptr_t)rule.offset);
        return (struct registers){word_at(pages, end - sizeof end), end,
                                  word_at(pages, now.frame_pointer)};
    }
#ifdef __x86_64__
    if (rule.base == BASE_SIGNAL) {
        uintptr_t saved = now.stack_pointer + offsetof(ucontext_t, uc_mcontext.gregs);
        /* The instruction that was interrupted, as if it had been a call. */
        uintptr_t interrupted = word_at(pages, saved + REG_RIP * sizeof(greg_t));
        return (struct registers){interrupted ? interrupted + 1 : 0,
                                  word_at(pages, saved + REG_RSP * sizeof(greg_t)),
                                  word_at(pages, saved + REG_RBP * sizeof(greg_t))};
    }
#endif
    return (struct registers){0};
}

ALWAYS_INLINE struct registers step_out(struct readable_pages *pages, struct frame_rule rule,
                                        struct registers now)
{
    if (UNLIKELY(rule.base != BASE_STACK_POINTER && rule.base != BASE_FRAME_POINTER))
        return rule.base == BASE_UNKNOWN ? (struct registers){0}
                                         : step_out_of_rare_frame(pages, rule, now);
    uintptr_t end = (rule.base == BASE_STACK_POINTER ? now.stack_pointer : now.frame_pointer) +
                    (uintptr_t)rule.offset;
    return (struct registers){word_at(pages, end - sizeof end), end,
                              rule.saved_at ? word_at(pages, end + (uintptr_t)rule.saved_at)
                                            : now.frame_pointer};
}

#endif
