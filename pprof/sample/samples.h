/* A run's samples. They do not change once they are open, so threads may share them, each with its
 * own readers. */
#ifndef PPROF_SAMPLE_SAMPLES_H
#define PPROF_SAMPLE_SAMPLES_H

#include "lib/format/sample_records.h"
#include "pprof/trace/trace.h"
#include "pprof/util/rank_set.h"

/* Of a counter that could not be read at a sample. */
#define NO_VALUE INT64_MIN

enum object_kind {
    OBJECT_UNKNOWN,
    OBJECT_STATIC,
    OBJECT_STACK,
    OBJECT_HEAP,
    OBJECT_MAPPING, /* anonymous, from mmap */
};

/* What held a data address at the moment of a sample. */
struct data_object {
    enum object_kind kind;
    uint64_t start, size; /* in its process; both 0 if unknown */
    uint32_t stack;       /* of a heap block's or mapping's allocation; else NO_INDEX */
    uint32_t module;      /* of a static variable, in the catalog; else NO_INDEX */
    uint32_t thread;      /* the number of a stack's thread; else NO_INDEX */
    uint64_t bias;        /* of the module: an address less this is one of its ELF file */
};

/* Only a sample of kind SAMPLE_CLOCK stands for time, and has callers and counters. */
struct sample {
    trace_time time;
    enum sample_kind kind;
    uint32_t node;  /* the open timer, numbered as in the profile; it may be an untraced one */
    uint32_t stack; /* see samples_stack() */

    trace_time cpu;    /* the CPU time that it stands for */
    trace_time unseen; /* further CPU time since the sample before, spent in the kernel */
    /* One for each counter of the catalog, or NULL without SAMPLES_WITH_COUNTERS. A measured one is
     * on the scale of the thread's EVENT_COUNTER. A software counter is the sum of the thread's
     * EVENT_COUNT from the start of the trace. */
    const int64_t *counters;
    struct switches switches; /* as of one of the last few samples */

    uint64_t address;
    uint64_t accesses; /* that it stands for */
    uint32_t cost;     /* in cycles; 0 if unknown */
    enum memory_level level;
    const struct data_object *object; /* never NULL with an address; valid until samples_close() */
};

struct sample_thread {
    uint32_t rank, number; /* one that never used a timer is numbered after those of the profile */
    const char *name;
    size_t traced; /* its place among the trace's threads, or NO_INDEX */
    uint64_t clock_samples, data_samples;
    trace_time delay; /* for which it had usually been stopped at the time of a clock sample */
};

/* A call stack is its innermost frame. Stacks are numbered for the whole run, callers first. */
struct sample_stack {
    uint32_t caller; /* a stack, or NO_INDEX */
    uint32_t site;   /* in the catalog. That of a sampled instruction is its address plus 1. */
};

struct samples {
    struct run *run;
    const struct trace *trace;          /* or NULL */
    LIST(struct sample_thread) threads; /* by rank and number */
    unsigned hz;                        /* that was asked for; 0 for the automatic rate */
    bool has_precise_addresses;         /* of loads and stores, rather than page faults */
    bool follows_heap;                  /* some block of it is an object */

    /* For the files of this folder. */
    struct map stacks;
    struct sample_store *store;
};

/* Reads the streams of these ranks once, or of all if the set is NULL or empty, and adds their
 * sites to the catalog. Without a trace, times count from each process's start. False, with an
 * error that names --sample, if there are no samples. Close them either way. For the main thread.
 * The trace and the messages must outlive them. */
bool samples_open(struct samples *samples, struct run *run, const struct trace *trace,
                  const struct rank_set *ranks, struct messages *messages);
void samples_close(struct samples *samples);

static inline const struct sample_stack *samples_stack(const struct samples *samples,
                                                       uint32_t stack)
{
    return map_key(&samples->stacks, stack);
}

/* The sampled thread that is this thread of the trace, or NO_INDEX. */
size_t samples_thread_of(const struct samples *samples, size_t traced);

enum sample_reading {
    SAMPLES_OF_CLOCK = 1,
    SAMPLES_OF_DATA = 2,
    /* Reads the thread's trace alongside, which also gives data samples their node. */
    SAMPLES_WITH_COUNTERS = 4,
};

/* Gives a thread's samples with `from` <= time <= `to`, in order of time. */
struct sample_reader *sample_reader_open(const struct samples *samples, size_t thread,
                                         trace_time from, trace_time to, unsigned reading);

/* Valid until the next call. NULL at the end. */
const struct sample *sample_reader_next(struct sample_reader *reader);
void sample_reader_close(struct sample_reader *reader);

#endif
