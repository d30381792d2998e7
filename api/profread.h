/* Reads whatever pprof reads: profmpi's runs, TAU profiles, and OTF2 and Paraver traces.
 * Link with -lprofread.
 *
 * Times are in seconds and sizes in bytes. A function that fails returns NULL or -1, and
 * profread_error() then says why. Nothing here prints, exits or handles a signal.
 *
 * Texts, threads and nodes belong to the handle that they came from, and last until it is closed.
 * Handles may be closed in any order. A NULL handle, or an index past the end, gives NULL, 0 or,
 * for a double, NaN. Any thread may call; a profread_events is for one thread at a time. */
#ifndef PROFREAD_H
#define PROFREAD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profread_run profread_run;
typedef struct profread_rank profread_rank;
typedef struct profread_thread profread_thread;
typedef struct profread_node profread_node;
typedef struct profread_events profread_events;
typedef struct profread_table profread_table;

/* Of profmpi, as in "1.2.0". */
const char *profread_version(void);

/* The calling thread's last failure, or "". */
const char *profread_error(void);

/* ---- A run ---- */

/* The path is what pprof takes as RUN. Of a folder of runs, the newest is read. */
profread_run *profread_open(const char *path);
void profread_close(profread_run *run);

/* The folder or file that was chosen. */
const char *profread_path(const profread_run *run);

/* The size of the job. A rank may have left nothing. */
int profread_rank_count(const profread_run *run);

/* A row of `pprof info`, such as "command", "metadata.mesh" or "setting.trace", or NULL. The first
 * call reads all ranks. */
const char *profread_metadata(profread_run *run, const char *key);

/* What pprof would say on standard error, such as damage and ranks that did not complete. The list
 * grows as ranks, events and reports are read. NULL after the last. */
const char *profread_warning(profread_run *run, size_t index);

/* ---- A rank's profile ---- */

profread_rank *profread_rank_open(profread_run *run, int rank);
void profread_rank_close(profread_rank *rank);

const char *profread_rank_host(const profread_rank *rank);

/* "complete", or how it ended. */
const char *profread_rank_status(const profread_rank *rank);
double profread_rank_wall_s(const profread_rank *rank);

/* What the rank recorded about itself, such as "metadata.mesh". The keys end with NULL. */
const char *profread_rank_key(const profread_rank *rank, size_t index);
const char *profread_rank_metadata(const profread_rank *rank, const char *key);

size_t profread_counter_count(const profread_rank *rank);
const char *profread_counter_name(const profread_rank *rank, size_t counter);

size_t profread_thread_count(const profread_rank *rank);
const profread_thread *profread_thread_at(const profread_rank *rank, size_t index);

/* As reports show it. It differs from the index where another tool's numbers have gaps. */
int profread_thread_number(const profread_thread *thread);
const char *profread_thread_name(const profread_thread *thread);

/* ---- A thread's call tree: one node for each path of timers ---- */

/* The timer ".application". */
const profread_node *profread_thread_root(const profread_thread *thread);

const profread_node *profread_node_parent(const profread_node *node);
const profread_node *profread_node_first_child(const profread_node *node);
const profread_node *profread_node_next_sibling(const profread_node *node);

/* The next node depth first, so that a loop from the root visits all. */
const profread_node *profread_node_next(const profread_node *node);

const char *profread_node_name(const profread_node *node);

/* As in "MPI" or "USER|solver". */
const char *profread_node_group(const profread_node *node);
uint64_t profread_node_calls(const profread_node *node);
double profread_node_exclusive_s(const profread_node *node);
double profread_node_inclusive_s(const profread_node *node);

/* Of an MPI routine; 0 for other timers, and in TAU's profiles. */
uint64_t profread_node_bytes_sent(const profread_node *node);
uint64_t profread_node_bytes_received(const profread_node *node);

/* A counter of time is in seconds. NaN where the thread did not measure it. */
double profread_node_exclusive_count(const profread_node *node, size_t counter);
double profread_node_inclusive_count(const profread_node *node, size_t counter);

/* ---- A thread's trace ---- */

/* Later versions may add kinds, so pass over those that you do not know. */
enum profread_event_kind {
    PROFREAD_ENTER = 1,
    PROFREAD_LEAVE = 2,
    PROFREAD_CALL = 3, /* one more call of the open timer */
    PROFREAD_SEND = 4,
    PROFREAD_POST = 5, /* a receive begins */
    PROFREAD_RECEIVE = 6,
    PROFREAD_COMPLETE = 7, /* of a request other than a receive */
    PROFREAD_COLLECTIVE = 8,
    PROFREAD_FILE = 9,
    PROFREAD_ONE_SIDED = 10,
    PROFREAD_VALUE = 11,   /* of PROF_EVENT */
    PROFREAD_COUNTER = 12, /* a counter's value since the thread's start */
    PROFREAD_COUNT = 13,   /* an amount given to PROF_COUNT */
    PROFREAD_THREAD = 14,
    PROFREAD_FLUSH = 15, /* the profiler wrote the trace */
    PROFREAD_MARK = 16
};

/* The events of one thread, given by its number, from `from_s` to `to_s`; 0 and INFINITY for all.
 * Entries and exits balance: a timer that is open at an edge gets one there. */
profread_events *profread_events_open(profread_run *run, int rank, int thread, double from_s,
                                      double to_s);
void profread_events_close(profread_events *events);

/* Moves to the next event in time and returns its kind; 0 at the end, -1 on failure. */
int profread_events_next(profread_events *events);

/* These describe the current event, with the meanings of the columns of `pprof log`. Their texts
 * last until the next event. */
double profread_event_time_s(const profread_events *events);

/* The timer that is entered, left or open. */
const char *profread_event_name(const profread_events *events);

/* The name of the file, value, counter or mark, or what else the event has to say; or NULL. */
const char *profread_event_detail(const profread_events *events);

/* The other rank, the root or the target; -1 if there is none. */
int profread_event_peer(const profread_events *events);

/* -1 if there is none. */
int profread_event_tag(const profread_events *events);
const char *profread_event_communicator(const profread_events *events);
uint64_t profread_event_bytes_sent(const profread_events *events);
uint64_t profread_event_bytes_received(const profread_events *events);

/* Ties a send, post or collective to its completion; 0 if there is none. */
uint64_t profread_event_request(const profread_events *events);
double profread_event_value(const profread_events *events);

/* ---- Any report's table ---- */

enum profread_cell_kind {
    PROFREAD_EMPTY = 0,
    PROFREAD_TEXT = 1,
    PROFREAD_INTEGER = 2,
    PROFREAD_REAL = 3
};

/* The table of `pprof REPORT RUN EXTRA... --format csv --raw`. The extra words are options, as in
 * {"--by", "rank", NULL}, or NULL for none. Further runs, for diff and model, go among them. */
profread_table *profread_table_open(profread_run *run, const char *report,
                                    const char *const *extra);
void profread_table_close(profread_table *table);

size_t profread_row_count(const profread_table *table);
size_t profread_column_count(const profread_table *table);
const char *profread_column_name(const profread_table *table, size_t column);

/* The column of that name. If there is none, an index past the end, whose cells are empty. */
size_t profread_column(const profread_table *table, const char *name);

/* An enum profread_cell_kind. */
int profread_cell_kind(const profread_table *table, size_t row, size_t column);

/* NULL unless the cell holds text. A call path reads "a => b => c". */
const char *profread_cell_text(const profread_table *table, size_t row, size_t column);

/* 0 unless the cell holds an integer. */
int64_t profread_cell_integer(const profread_table *table, size_t row, size_t column);

/* An integer or a real; otherwise NaN. */
double profread_cell_number(const profread_table *table, size_t row, size_t column);

#ifdef __cplusplus
}
#endif

#endif
