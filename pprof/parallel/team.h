/* The threads and processes that this pprof can share work with. The first process makes the report
 * as a plain pprof would; the others only run the errands that it sends them. */
#ifndef PPROF_PARALLEL_TEAM_H
#define PPROF_PARALLEL_TEAM_H

#include "pprof/parallel/job.h"
#include "pprof/parallel/launch.h"
#include "pprof/util/messages.h"

#define MOST_THREADS 1024

enum team_role {
    ROLE_LEAD,
    ROLE_SERVE, /* call team_serve() */
    ROLE_IDLE,  /* there is nothing to do, or say */
};

struct team_request {
    struct launch launch;
    uint64_t command; /* a hash; processes that were asked different things do not join */
    size_t threads;   /* 0 for this process's share of the cores */
};

/* Call before any thread is started or anything printed. Without it, work stays on one thread. */
enum team_role team_form(const struct team_request *request, struct messages *messages);

/* Runs errands until the lead disbands the team or gives orders, which are then returned. A NULL
 * ends the jobs. */
struct buffer team_serve(const struct job *const *jobs, void *context);

/* For a lead that turns to another command, between two passes. The orders must not be empty. */
void team_give_orders(const struct buffer *orders);

/* For a forked child, which keeps its threads but cannot reach the other processes. */
void team_leave(void);

/* Call last, whatever the role. */
void team_disband(void);

/* The rest is for ordered_map(). */
struct teammate {
    size_t threads; /* 0 if it takes no work */
    size_t busy;    /* errands that it has not returned */
    size_t done;
};

/* This process comes first. */
struct teammate *team_members(size_t *count);
void team_send(size_t process, const struct errand *errand);

/* False if nothing has come. Otherwise sets the block, the result and whether it was accepted. */
bool team_receive(size_t *process, struct errand *errand);

/* How long to wait before looking again, since MPI's own waits would keep a core busy. */
long team_longer_pause(long microseconds);

#endif
