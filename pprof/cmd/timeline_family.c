/* The reports on what a trace holds and when. */
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {{0}};
static const struct option family_options[] = {
    OPTION(0, "from", SECONDS, query.trace.from, "SECONDS", "on a trace: only from this time on",
           .common = true),
    OPTION(0, "to", SECONDS, query.trace.to, "SECONDS", "on a trace: only up to this time",
           .common = true),
    {0},
};

const struct family timeline_family = {family_reports, family_options};
