/* Feeds the trace writer with another tool's events, which need not be balanced or sound. */
#ifndef PPROF_CONVERT_BUILDER_H
#define PPROF_CONVERT_BUILDER_H

#include "pprof/convert/fields.h"
#include "pprof/trace/writer.h"
#include "pprof/util/messages.h"
#include "pprof/util/rank_set.h"

/* Start with the first three set. */
struct builder {
    const char *path, *folder; /* what is read, and where the run goes */
    struct messages *messages;
    struct trace_writer *writer; /* NULL until builder_open() */
    uint32_t ranks;
    bool is_ours; /* an export, which has all its fields and one clock, and may lack ranks */
    enum clock_owner clock_owner; /* unless it is ours */
    uint32_t root_name;
    LIST(uint32_t) communicators;
    struct map counters;
    struct rank_set ranks_seen;
    uint64_t stray_exits, unsound_events;
    int error; /* of a temporary file */
};

/* `format` names what was read. */
void builder_open(struct builder *builder, uint32_t ranks, const char *format,
                  enum clock_owner clock_owner);

/* Events carry the number that this returns, which counts from 0. */
uint32_t builder_communicator(struct builder *builder, const char *name, uint64_t size,
                              uint64_t remote_size);
void builder_note_error(struct builder *builder, int error);

/* False, with an error, if there is no run. */
bool builder_close(struct builder *builder);

struct open_call {
    uint32_t node, name;
    uint64_t key; /* by which an exit names it */
};

/* One thread. */
struct track {
    struct builder *builder;
    struct thread_writer *writer;
    LIST(struct open_call) stack; /* from the root */
    trace_time time;
    bool has_started, states_its_root;
};

struct track track_open(struct builder *builder, uint32_t rank, const char *host, uint32_t number,
                        const char *name);

/* The thread is alive at this time. Enters the root, if nothing is open. */
void track_reach(struct track *track, trace_time time);

/* The root's own name enters the root. */
void track_enter(struct track *track, trace_time time, uint32_t name, uint64_t key, unsigned flags);

/* Leaves the innermost call with the key; those inside it go on under its parent. False if there is
 * none. */
bool track_leave(struct track *track, trace_time time, uint64_t key, unsigned flags);

/* Any other kind of event. `text` is its text, or its counter's name. */
void track_add(struct track *track, struct event event, const char *text);

/* Ends what is open at `end`, or at the last event if that is later. */
void track_close(struct track *track, trace_time end);

#endif
