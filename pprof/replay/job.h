/* The work on a trace that other threads and processes can do. */
#ifndef PPROF_REPLAY_JOB_H
#define PPROF_REPLAY_JOB_H

#include "pprof/parallel/ordered_map.h"
#include "pprof/replay/roster.h"
#include "pprof/util/wire.h"

/* Other processes find a chore by its name, in the table in job.c. */
struct chore {
    const char *name;
    void (*work)(const struct roster *roster, struct cursor task, struct buffer *result);
};

struct chore_plan {
    const struct chore *chore;
    const struct roster *roster;
    bool is_shared; /* with other processes, which open the trace themselves */
    size_t block_count;
    void *state;
    void (*describe)(void *state, size_t block, struct buffer *task);
    bool (*merge)(void *state, size_t block, struct cursor result);
};

/* As ordered_map(). */
void chore_run(const struct chore_plan *plan);

/* For a process that serves. */
extern const struct job trace_job;
void trace_job_close(void);

/* NULL if there is none of that name. */
const struct inquiry *inquiry_called(const char *name);

extern const struct chore scan_chore, follow_chore;
extern const struct inquiry messages_inquiry, bandwidth_inquiry, backlog_inquiry,
    collectives_inquiry, transfers_inquiry, waits_inquiry, critical_inquiry;

#endif
