/* A thread's calls as a sequence of symbols, in which a loop shows as repetition. */
#ifndef PPROF_STRUCTURE_STEPS_H
#define PPROF_STRUCTURE_STEPS_H

#include "pprof/structure/feed.h"
#include "pprof/structure/roles.h"

/* Which calls count. They are tried in this order. */
enum alphabet {
    ALPHABET_COMMUNICATION, /* a run of polls is one step */
    ALPHABET_ALL_MPI,       /* queries too, unless the program spins on one */
    ALPHABET_POLLS,         /* communication, and each single poll */
    ALPHABET_TIMERS,        /* the outermost that repeat */
    ALPHABET_COUNT,
};

/* The return of an MPI call, or the entry of a timer. */
struct step {
    trace_time time;
    double pace; /* on the clock by which lengths are compared */
    uint32_t symbol;
    uint32_t stretch; /* changes at a gap in the trace */
};

/* A call site on one call path. Symbols are numbered in the order of their first calls. */
struct symbol {
    uint32_t node; /* the first that has it */
    enum node_role role;
    uint64_t calls;
    bool is_used[ALPHABET_COUNT];
};

struct vocabulary {
    const struct trace *trace;
    size_t thread;
    trace_time from, to;
    uint32_t *symbol_of_node;
    LIST(struct symbol) symbols;
    uint64_t calls[ALPHABET_COUNT];
    trace_time
        working_ns;    /* the window, less the time up to MPI_Init's end and from MPI_Finalize */
    uint32_t pacer;    /* the counter of CPU time, if that is the clock of the steps; or NO_INDEX */
    double stretching; /* of that, to the wall clock's scale */
    bool sees_end;     /* MPI_Finalize, so that nothing has cut the loop short */
};

/* Reads the thread once. */
void vocabulary_learn(struct vocabulary *vocabulary, const struct trace *trace, size_t thread,
                      trace_time from, trace_time to, uint32_t pacer);
void vocabulary_free(struct vocabulary *vocabulary);

struct step_reader {
    const struct vocabulary *vocabulary;
    enum alphabet alphabet;
    struct event_feed feed;
    uint32_t stretch;
    int64_t cpu_ns;
    trace_time last_exit; /* of a timer that counts */
};

struct step_reader step_reader_open(const struct vocabulary *vocabulary, enum alphabet alphabet,
                                    trace_time from);
bool step_reader_next(struct step_reader *reader, struct step *step);
void step_reader_close(struct step_reader *reader);

#endif
