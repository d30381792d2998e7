/* The reports on automatic timers. */
#include "pprof/cmd/command.h"
#include "pprof/functions/reports.h"

static const struct report family_reports[] = {
    {.name = "functions",
     .make = report_functions,
     .help = "automatic timers: timed, throttled or skipped, and why",
     .options = ORDER "names,skipped"},
    {.name = "select",
     .make = report_selection,
     .help = "a selection file that leaves out the tiny hot functions",
     .options = ORDER "min-calls,below"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "skipped", SWITCH, query.functions.skipped, NULL, "only what could not be timed"),
    OPTION(0, "min-calls", COUNT, query.functions.min_calls, "N",
           "calls that make a function hot (default 10000)"),
    OPTION(0, "below", SECONDS, query.functions.below, "SECONDS",
           "the mean time that is tiny (default 2e-6)"),
    {0},
};

const struct family functions_family = {family_reports, family_options};
