/* Memory straight from the kernel. No hook on mmap sees these calls, and they keep errno. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SMALLEST_PAGE ((uintptr_t)4096)

/* Zeroed, or NULL. */
void *pages_take(size_t size);
void *pages_resize(void *pages, size_t size, size_t new_size);
void pages_return(void *pages, size_t size);

/* For pages that are all used soon. A page that is read before it is written faults twice. */
void *pages_take_now(size_t size);

/* False if it is not aligned. */
bool word_is_readable(uintptr_t address);

#endif
