/* Asks the agents of a job that runs with --monitor, many at a time. */
#ifndef PPROF_LIVE_AGENTS_H
#define PPROF_LIVE_AGENTS_H

#include "lib/format/decode.h"
#include "pprof/model/profile.h"

#define CANNOT_OBEY "unable to: a dump needs room, and the trace's commands need --trace"

struct contact {
    uint32_t rank;
    const char *host, *port;
};

/* All zeros is empty. */
struct contacts {
    LIST(struct contact) list;
    struct pool pool;
};

/* Adds the profile's agent, and returns NULL; or else why it cannot be asked from here. */
const char *contacts_add(struct contacts *contacts, const struct profile *profile,
                         const char *host);
void contacts_free(struct contacts *contacts);

/* `problem` is NULL if the agent did as asked. `answer` is then what followed its "ok". */
typedef void answer_taker(void *context, uint32_t rank, const char *problem, struct cursor answer);

/* Calls `take` once for each contact, in the order in which they answer. */
void agents_ask(const struct contacts *contacts, const char *folder, const char *command,
                answer_taker *take, void *context);

#endif
