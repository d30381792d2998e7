/* Writes events as a run of our own, with the profiles that follow from them. */
#ifndef PPROF_TRACE_WRITER_H
#define PPROF_TRACE_WRITER_H

#include "pprof/model/profile.h"
#include "pprof/trace/event.h"

/* `folder` must exist and be empty. */
struct trace_writer *trace_writer_open(const char *folder, uint32_t ranks);

/* A row of the run chunk, such as "program". */
void trace_writer_describe(struct trace_writer *writer, const char *key, const char *value);

/* These give the numbers that events are to carry. */
uint32_t trace_writer_name(struct trace_writer *writer, const char *text, const char *groups);
uint32_t trace_writer_communicator(struct trace_writer *writer,
                                   const struct communicator *communicator);
uint32_t trace_writer_counter(struct trace_writer *writer, const char *name, unsigned flags);

/* Threads may be added and fed in any order, each one's events in order of time. Memory follows the
 * number of threads and call paths, not of events. */
struct thread_writer *trace_writer_thread(struct trace_writer *writer, uint32_t rank,
                                          const char *host, uint32_t number, const char *name);

/* The node for a name below `parent`. The root is node 0, and is entered and left like any other.
 */
uint32_t thread_writer_node(struct thread_writer *thread, uint32_t parent, uint32_t name);

/* The same for an MPI routine, with a node for each call site. `module` may be NULL. */
uint32_t thread_writer_node_at(struct thread_writer *thread, uint32_t parent, uint32_t name,
                               const struct module_identity *module, uint64_t address);

/* Only an entry's node is read: other events belong to the node that is open. A counter's reading
 * goes just before the entry or exit that it belongs to. */
void thread_writer_add(struct thread_writer *thread, const struct event *event);

/* Without this, a rank's span follows from its MPI_Init and MPI_Finalize. Call it before the rank's
 * events, unless trace_writer_useful() is called too. */
void trace_writer_span(struct trace_writer *writer, uint32_t rank, trace_time start,
                       trace_time end);

/* The part of the span that counts as work. Without this, the part outside MPI. */
void trace_writer_useful(struct trace_writer *writer, uint32_t rank, trace_time useful);

/* For a copy: how the original process ended, and the traits of its trace. Without this, it
 * completed and lacks nothing. */
void trace_writer_inherit(struct trace_writer *writer, uint32_t rank, const struct process *process,
                          unsigned traits);

enum clock_owner {
    CLOCK_OF_JOB,
    CLOCK_OF_HOST,
    CLOCK_OF_PROCESS,
};

/* Unless the job had just one clock, which is the default, its times may need correcting. */
void trace_writer_clocks(struct trace_writer *writer, enum clock_owner owner);

/* For the main thread. Stores an index, and frees the writer. False, with errno set, if anything
 * could not be written. */
bool trace_writer_close(struct trace_writer *writer);

#endif
