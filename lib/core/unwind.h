/* Call stacks, for --stack-depth. */
#ifndef CORE_UNWIND_H
#define CORE_UNWIND_H

void unwind_load(void);

/* Fills `frames` with `site`, a return address on the calling thread's stack, and those of its
 * callers. Returns their number: from 1 to `most`. */
unsigned unwind_from(const void *site, const void **frames, unsigned most);

#endif
