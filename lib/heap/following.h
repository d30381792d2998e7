/* What the wrappers call: who may record now, and what is recorded. */
#ifndef HEAP_FOLLOWING_H
#define HEAP_FOLLOWING_H

#include "lib/heap/code_range.h"
#include "lib/heap/recorder.h"

/* A call of the program's that may add memory. */
struct request {
    enum heap_function function;
    struct registers caller;
};

#define REQUEST(function) (&(const struct request){function, CALLER_REGISTERS})

struct heap_thread {
    struct recorder *recorder;
    bool is_inside; /* a wrapper, so that calls in turn are not the program's */
    bool borrows;   /* its recorder, for this call alone */
    bool is_ending;
    unsigned borrowings;
    uint64_t filling_since;      /* the start of a calloc or realloc of a large block, or 0 */
    struct request operator_new; /* that is under way; the next allocation is on its behalf */
};

extern HIDDEN _Thread_local struct heap_thread heap_thread
    __attribute__((tls_model("initial-exec")));

/* Points to false in a forked child, and once the heap is known not to be wanted. */
extern HIDDEN _Atomic bool *_Atomic is_following;

static inline void stop_following(void)
{
    STORE(*LOAD(is_following), false);
}

/* If this is true, the functions below may be called, and then heap_leave() must be. All of them
 * keep errno. */
ALWAYS_INLINE bool heap_enter(void)
{
    if (UNLIKELY(heap_thread.is_inside || !LOAD(*LOAD(is_following))))
        return false;
    heap_thread.is_inside = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

void return_recorder(void);

ALWAYS_INLINE void heap_leave(void)
{
    if (UNLIKELY(heap_thread.borrows))
        return_recorder();
    atomic_signal_fence(memory_order_seq_cst);
    heap_thread.is_inside = false;
}

bool is_profilers_request(const struct request *request);

/* Memory is recorded after it has been obtained, and before it is given back. */
void follow_allocation(const struct request *request, const void *block, size_t size);
void follow_free(const void *block);

/* Any other event. `request` is NULL if it has no site. */
void follow_event(const struct request *request, struct event event);

#endif
