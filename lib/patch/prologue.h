/* Moves the instructions that a jump is about to overwrite. */
#ifndef PATCH_PROLOGUE_H
#define PATCH_PROLOGUE_H

#include <stddef.h>
#include <stdint.h>

#define LONGEST_MOVED_PROLOGUE 53

struct prologue {
    /* Where its last step starts, here and in the function: a call, a jump or a return. */
    uint8_t last_at, last_origin;
    uint8_t code[LONGEST_MOVED_PROLOGUE];
};

/* Loads capstone. Returns what is wrong, or NULL. */
const char *prologues_begin(void);
void prologues_end(void);

/* Writes code at `to` that does what the function's first instructions do, and then goes on in the
 * function. Returns why that cannot be done, or NULL. */
const char *prologue_move(struct prologue *to, const uint8_t *function, size_t size);

/* The offset in the function that matches one in the code, and how much more is on the stack. */
size_t prologue_origin(const struct prologue *prologue, size_t offset, size_t *pushed);

#endif
