/* From a function's symbol to the name of its timer. */
#ifndef FUNCTIONS_SPELLING_H
#define FUNCTIONS_SPELLING_H

#include "lib/base/buffer.h"

/* Without the suffix of a copy that the compiler made, such as ".isra.0". C++ stays mangled. */
void spell_symbol(struct buffer *name, const char *symbol);

/* What `delete` calls for a virtual destructor reads like it and calls it, so it gets a suffix. */
void spell_deleting_destructor(struct buffer *name);

/* Demangles in place, as pprof would. This may call malloc. */
void spell_readably(struct buffer *name);

/* Whether the symbol is no function of the programmer's: a start-up stub, or a cold part. */
bool is_scaffolding(const char *symbol);

#endif
