/* What the user asked of the reports on messages and waits. */
#ifndef PPROF_REPLAY_QUERY_H
#define PPROF_REPLAY_QUERY_H

#include "pprof/util/values.h"

struct replay_query {
    bool in_flight;
};

#endif
