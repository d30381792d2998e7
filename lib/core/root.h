/* The start of the database. All that a profile needs can be reached from here, and lies in the
 * database's own memory, so that another process can read it from the image. */
#ifndef CORE_ROOT_H
#define CORE_ROOT_H

#include <stdbool.h>

#include "lib/base/compiler.h"

#define IMAGE_MAGIC "\x89PROFIMG"
/* Covers every structure that lib/image reads. Only fields that it does not read may be added at
 * their ends, or fields that may be zero in the place of the root's spare ones. */
#define IMAGE_LAYOUT 1
#define MOST_SEGMENTS 64
#define MOST_MEASURED_COUNTERS 32
#define MOST_SOFTWARE_COUNTERS 16
#define COMMAND_SIZE 1024

/* A stretch of the process's memory. The image holds the segments one after another. */
struct segment {
    uintptr_t address;
    size_t size;
};

/* Encoded rows, which never change once they are linked in. */
struct blob {
    struct blob *_Atomic next;
    size_t size;
    char bytes[];
};

struct metadata_entry {
    const char *key;
    struct metadata_entry *_Atomic next;
    /* A new text goes to the spare place, so a reader never meets half of one. */
    char *_Atomic text;
    char *spare;
    size_t text_capacity, spare_capacity;
};

/* A pattern of names with its groups, or a group that is switched. */
struct rule {
    const char *subject;
    const char *groups;
    bool on;
    struct rule *_Atomic next;
};

/* The counters that are read. */
struct counter_list {
    const void *plan; /* values that were counted under another are void */
    uint32_t count;
    const struct blob *rows;
};

struct clock_record {
    bool uses_cycle_counter;
    uint64_t origin;
    uint64_t started_ns;
    _Atomic uint64_t ticks_per_second;
    _Atomic uint64_t paused_ticks; /* of the pauses that have ended */
    _Atomic uint64_t frozen_at;    /* the measured time during a pause, or 0 */
    _Atomic uint64_t last_beat;    /* of the wall clock, when the process was known to live */
    _Atomic uint64_t timer_cost;   /* of a pair, in thousandths of a tick; 0 until measured */
};

/* From the end of MPI_Init to the start of MPI_Finalize. Sessions may open it several times. */
struct span_record {
    _Atomic uint64_t closed_ticks, closed_mpi_ticks;
    _Atomic uint64_t opened_at; /* 0 while closed */
    _Atomic uint64_t mpi_ticks_at_opening;
    const struct thread *_Atomic thread; /* that started MPI */
    _Atomic bool lacks_calls;            /* the selection has passed over some MPI call */
};

struct process_record {
    uint64_t pid, machine, birth;
    uint64_t job; /* the launcher's */
    const char *host;
    const char *program;
    const char *place;                      /* where it would make a run's folder */
    const char *_Atomic folder;             /* NULL while it has none */
    const struct blob *_Atomic description; /* of the run */
    const struct blob *_Atomic attributes;
    const char *_Atomic monitor; /* where its agent listens, or NULL */
    _Atomic int rank, ranks;
    _Atomic uint32_t sequence; /* of the latest profile */
    _Atomic uint32_t checkpoint_s;
    _Atomic int status, code;
    _Atomic bool has_measurements;
    bool wants_run; /* even without measurements */
};

/* Rank 0's clock at a moment of our own. */
struct clock_sample {
    _Atomic uint64_t own, reference, error;
};

enum trace_limiting {
    LIMIT_NOT_REACHED,
    LIMIT_KEPT_FIRST,
    LIMIT_KEPT_LAST
};

struct trace_record {
    _Atomic uint64_t clock; /* tells clocks apart; 0 if the process is not traced */
    _Atomic uint64_t off_since;
    struct clock_sample samples[2];
    _Atomic uint32_t sample_count;
    _Atomic int limiting;
};

/* How `pprof control` reaches a process on its own host. */
struct mailbox {
    _Atomic uint32_t asked, answered;
    _Atomic bool succeeded;
    char command[COMMAND_SIZE];
};

struct database {
    char magic[8];
    uint32_t layout;
    _Atomic uint32_t segment_count;
    struct segment segments[MOST_SEGMENTS];
    struct process_record process;
    struct clock_record clock;
    struct span_record span;
    struct mailbox mailbox;

    struct thread *_Atomic threads;
    struct name *_Atomic names;
    struct module *_Atomic modules;
    struct rule *_Atomic assignments;
    struct communicator *_Atomic communicators;
    struct file_operation *_Atomic file_operations;
    struct metadata_entry *_Atomic metadata;
    struct blob *_Atomic notes;
    _Atomic bool ran_out_of_memory;
    const struct counter_list *_Atomic counters;
    const char *software_counters[MOST_SOFTWARE_COUNTERS];
    _Atomic uint32_t software_counter_count;
    struct stream *_Atomic streams;
    struct held_block *_Atomic held_blocks;
    struct trace_record trace;
    struct function_record *_Atomic functions;
    const char *_Atomic folder_to_come; /* which it is making, or NULL */
    uint64_t spare[62];
};

#define OUT_OF_MEMORY_NOTE                                                                         \
    "memory ran out, so some calls or their bytes are missing from the profile"

/* This process's own. Never NULL, and it never moves. */
struct database *database(void);

#endif
