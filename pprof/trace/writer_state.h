/* What the files of the writer share. */
#ifndef PPROF_TRACE_WRITER_STATE_H
#define PPROF_TRACE_WRITER_STATE_H

#include "pprof/trace/records.h"
#include "pprof/trace/sums.h"
#include "pprof/trace/writer.h"

struct rank_writer {
    uint32_t rank;
    const char *host;
    LIST(struct thread_writer *) threads; /* numbered as in the sums */
    struct process_sums sums;
    LIST(uint32_t) communicator_rows; /* for each of the trace's, its row plus 1, or 0 */
    LIST(uint32_t) communicators;
    trace_time useful; /* or negative */
    uint64_t status;
    int64_t code;
    unsigned traits;
};

struct thread_writer {
    struct trace_writer *writer;
    struct rank_writer *rank;
    uint32_t number, place;
    const char *name;
    LIST(struct trace_node) nodes;
    struct map children;         /* a parent, a name and a site; numbered like the nodes, less 1 */
    struct record_decoder mover; /* keeps the position */
    trace_time first_time, time; /* the first is negative until there is an event */

    unsigned char *block; /* NULL between blocks */
    size_t used, capacity, frame_start;
    trace_time block_time;
    uint32_t sequence;
    uint64_t request;
    struct map texts;
};

struct trace_writer {
    const char *folder;
    uint32_t size;
    int file;
    int error; /* the first errno, or 0 */
    enum clock_owner clock_owner;
    size_t open_blocks;
    struct catalog catalog;   /* names, modules, sites and counters */
    struct map facts;         /* to a text */
    struct map communicators; /* an identity, to a struct communicator */
    struct map ranks;         /* to a pointer to a struct rank_writer */
    struct buffer chunk;
    struct pool pool;
};

void writer_put_chunk(struct trace_writer *writer, struct chunk_header header,
                      const struct buffer *payload);

/* Closes what is open, and writes the last block. */
void thread_writer_end(struct thread_writer *thread);

/* The rank's row for one of the trace's communicators, plus 1; or 0 for none. */
uint32_t rank_writer_communicator(const struct trace_writer *writer, struct rank_writer *rank,
                                  uint32_t communicator);

/* The rank must have a thread 0, and its threads must have ended. */
void writer_put_profile(struct trace_writer *writer, struct rank_writer *rank);

#endif
