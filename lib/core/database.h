/* The profile database: a call tree for each thread, written by that thread alone. */
#ifndef CORE_DATABASE_H
#define CORE_DATABASE_H

#include "lib/base/clock.h"
#include "lib/core/lookup.h"
#include "lib/core/names.h"
#include "lib/core/root.h"

#define DEEPEST_PATH 16384
#define OFF_NAME_BITS 6
#define THREAD_NAME_SIZE 16

enum node_kind {
    NODE_TIMER,
    NODE_MPI, /* the start of a struct mpi_node */
    NODE_BUILT_IN,
    NODE_FUNCTION, /* the start of a struct function_node */
};

enum node_tracing {
    NODE_TRACED,
    NODE_UNTRACED,
    NODE_MARKS_FRAME,
};

struct node {
    /* An address that alone identifies the node among its siblings: a name in read-only memory, or
     * a call site. Both must be in a module that is never unloaded. Otherwise the node
     * itself; or no_node, while the timer is switched off. */
    const void *key;
    struct node *parent;
    struct node *first_guess; /* the child that was entered first last time */
    struct node *next_guess;  /* the sibling that followed last time */
    /* Entering subtracts the clock and leaving adds it, so the value is far below zero exactly
     * while the node is open, and one load gives a reader a consistent state. */
    _Atomic uint64_t ticks;
    _Atomic uint64_t calls;
    const char *text;
    uint8_t kind;
    _Atomic uint8_t tracing; /* enum node_tracing */
    uint16_t depth;
    uint32_t number;

    const void *own_key;
    uint32_t skipped_starts; /* of its name inside it, since it was switched off */
    bool has_site;
    _Atomic bool borrowed; /* it has been opened to run under a path, which is no call */
    bool stopped_early;    /* by an outer timer's stop, with a warning */
    const struct name *name;
    const char *place; /* where the timer was first started */
    struct node *_Atomic next;
    struct counter_values *_Atomic counters;
    struct software_values *_Atomic software_counters;
};

/* Exclusive values only; pprof adds them up. */
struct counter_values {
    const void *plan;
    _Atomic int64_t values[];
};

struct software_values {
    _Atomic int64_t values[MOST_SOFTWARE_COUNTERS];
};

/* Cores whose counters disagree can leave a closed node slightly below zero. */
static inline bool ticks_are_open(uint64_t ticks, uint64_t origin)
{
    return (int64_t)ticks < -(int64_t)(origin / 2);
}

/* Inclusive ticks, given the value of a node's `ticks` and a time read after it. */
static inline uint64_t ticks_settled(uint64_t ticks, uint64_t origin, uint64_t now)
{
    int64_t settled = (int64_t)(ticks_are_open(ticks, origin) ? ticks + now : ticks);
    return settled > 0 ? (uint64_t)settled : 0;
}

/* Reasons to leave the fast path. One test covers them all. */
enum detour {
    DETOUR_UNATTACHED = 1 << 0, /* the thread has no tree yet, or has closed it */
    DETOUR_OFF = 1 << 1,
    DETOUR_PAUSED = 1 << 2,
    DETOUR_FEATURES = 1 << 3, /* counters, deep stacks or the fallback clock */
    DETOUR_OVERFLOW = 1 << 4,
    DETOUR_SELECTION = 1 << 5,  /* groups have been switched since the thread last looked */
    DETOUR_TRACE = 1 << 6,      /* its steps are being recorded; alone, this has a fast path too */
    DETOUR_TRACE_CARE = 1 << 7, /* tracing has been switched, or a filter must see every step */
};

/* Where a thread's next trace record goes. */
struct pen {
    struct stream *stream;
    uint32_t at;
    uint32_t limit;     /* from here on, a new frame is due */
    uint64_t last;      /* the wall tick of the record before */
    const void *holder; /* the stack frame of a step that is under way, or NULL */
};

struct thread {
    _Atomic unsigned detour;
    unsigned number;
    struct node *_Atomic current;
    struct node **guess; /* where the node that probably comes next is kept */
    _Atomic uint64_t paused_ticks;

    struct lookup by_key;
    struct lookup by_content;
    struct arena arena;
    struct node *root;
    struct node *last_node;
    _Atomic uint32_t node_count;

    uint64_t overflow_depth; /* timers that are open but have no node */
    uint64_t overflow_names; /* one bit for the hash of each of their names */
    bool has_stopped_early;
    bool has_higher_signal_stack; /* a handler has run above the frames that it interrupted */

    /* Timers that are switched off and not open. */
    const char *off_names[1 << OFF_NAME_BITS];
    uint64_t *off_hashes;

    _Atomic uint64_t idle_since; /* if not 0 and past, its open nodes but the root ended then */
    struct site_cache *site_cache;
    struct thread_traffic *_Atomic traffic;
    struct thread_events *_Atomic events;
    struct thread_counters *_Atomic counters;
    _Atomic int system_id;
    struct thread *_Atomic next;
    char name[THREAD_NAME_SIZE];
    _Atomic(const void *) counter_plan; /* that its counters follow; NULL if they do not work */
    int64_t *counter_totals;            /* of all its nodes, for the trace */
    unsigned counter_count;
    struct pen pen;
    struct tracer *tracer;
};

/* Never NULL. Initial-exec makes each access a single load. */
extern _Thread_local struct thread *this_thread SHARED(this_thread)
    __attribute__((tls_model("initial-exec")));

/* The guess that matches nothing. */
extern struct node no_node;

/* The time on the fast path. The clock stands still while measuring is paused. */
ALWAYS_INLINE uint64_t fast_now(struct thread *thread)
{
    return cycle_counter() - LOAD(thread->paused_ticks);
}

ALWAYS_INLINE void node_enter(struct thread *thread, struct node *node, uint64_t now)
{
    STORE(thread->current, node);
    thread->guess = &node->first_guess;
    ADD(node->ticks, -now);
}

ALWAYS_INLINE void node_leave(struct thread *thread, struct node *node, uint64_t now)
{
    ADD(node->ticks, now);
    STORE(thread->current, node->parent);
    thread->guess = &node->next_guess;
}

#endif
