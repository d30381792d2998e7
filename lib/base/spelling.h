/* "Did you mean" suggestions. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <stddef.h>

/* Edits that turn one word into the other, ignoring case and '-' against '_'. Only the first 63
 * bytes of each word count. */
size_t spelling_distance(const char *first, const char *second);

#endif
