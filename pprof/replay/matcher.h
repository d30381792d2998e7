/* Joins operations: a beginning with its completion, a send with its receive, and the members of a
 * collective. They may come in any order. One matcher can hand what it has left to another. */
#ifndef PPROF_REPLAY_MATCHER_H
#define PPROF_REPLAY_MATCHER_H

#include "pprof/replay/calls.h"
#include "pprof/replay/roster.h"

/* For a thread that has neither probed nor received in this block. */
#define PROBE_UNKNOWN (NO_INDEX - 1)

struct gathering {
    LIST(struct operation) members;
};

struct matcher {
    const struct roster *roster;
    const struct inquiry *inquiry;
    struct harvest harvest;
    struct loose_ends loose_ends;
    struct calls calls;
    struct ledger requests;         /* operations that have begun */
    struct ledger channels;         /* sends and receives */
    struct ledger collectives;      /* to struct gathering */
    size_t member_count;            /* in those */
    LIST(struct operation) orphans; /* completions of what may have begun in an earlier block */
    uint32_t *probes;               /* for each thread, the call that awaits its next receive */
    struct map files;
};

/* A matcher that `follows` blocks of time knows nothing of what came before. */
void matcher_start(struct matcher *matcher, const struct roster *roster,
                   const struct inquiry *inquiry, const struct scope *scope, bool follows);
void matcher_free(struct matcher *matcher);

/* These take over the holds on calls. */
void matcher_add(struct matcher *matcher, struct operation *operation);
void matcher_probe(struct matcher *matcher, uint32_t thread, uint32_t call);

/* The steps of matcher_add(), at which operations from another matcher go on. */
void matcher_begin(struct matcher *matcher, const struct operation *operation);
bool matcher_complete(struct matcher *matcher, struct operation *completion);
void matcher_join(struct matcher *matcher, struct operation *operation);
void matcher_take_probe(struct matcher *matcher, struct operation *receive);

/* Where the trace was not read, so that a missing end may well exist. */
struct unread {
    bool before, after;
};

/* These make the best of what has been pending since before `time`. */
void matcher_give_up_requests(struct matcher *matcher, trace_time time);
void matcher_give_up_messages(struct matcher *matcher, trace_time time, struct unread unread);
void matcher_give_up_collectives(struct matcher *matcher, trace_time time, struct unread unread);

void loose_ends_add(struct loose_ends *sum, const struct loose_ends *added);

#endif
