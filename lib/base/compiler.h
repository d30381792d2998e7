#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define CACHE_ALIGNED __attribute__((aligned(64)))
#define HIDDEN __attribute__((visibility("hidden")))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Marks a name that crosses between our own libraries. Its symbol gets the prefix that the export
 * lists let through, which keeps it clear of the program's names. */
#define SHARED(name) __asm__("profmpi_" #name)

/* For a value with one writer, which another thread may read at any time. These compile to plain
 * loads and stores. */
#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), (value), memory_order_relaxed)

static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* Copies a text that another thread may be changing, cut to fit. */
static inline void copy_shared_text(char *to, const char *from, size_t size)
{
    size_t at = 0;
    for (char letter; at + 1 < size && (letter = __atomic_load_n(from + at, __ATOMIC_RELAXED));
         at++)
        __atomic_store_n(to + at, letter, __ATOMIC_RELAXED);
    __atomic_store_n(to + at, '\0', __ATOMIC_RELAXED);
}

/* For 64 bits. The compiler would not make one instruction of an atomic load and store. */
#ifdef __x86_64__
#define ADD(variable, amount) __asm__("addq %1, %0" : "+m"(variable) : "er"((uint64_t)(amount)))
#else
#define ADD(variable, amount) STORE(variable, LOAD(variable) + (amount))
#endif

#endif
