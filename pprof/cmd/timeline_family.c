/* The reports on what a trace holds and when. */
#include "pprof/analysis/traced.h"
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {
    {.name = "timeline",
     .make = report_timeline,
     .by = "thread|rank",
     .help = "from a trace: what each rank or thread did when",
     .options = "names,symbols,by,show,rows,columns"},
    {.name = "log",
     .make = report_log,
     .help = "from a trace: its events, one to a line",
     .options = "names,symbols,limit,kind"},
    {.name = "estimate",
     .make = report_estimate,
     .takes_no_window = true,
     .help = "from a profile: how large its trace would be, and a filter",
     .options = ORDER "symbols,aim"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "from", SECONDS, query.trace.from, "SECONDS", "on a trace: only from this time on",
           .common = true),
    OPTION(0, "to", SECONDS, query.trace.to, "SECONDS", "on a trace: only up to this time",
           .common = true),
    OPTION(0, "show", CHOICE, query.trace.show, "timers|groups|mpi", "what a cell shows"),
    OPTION(0, "rows", COUNT, query.trace.rows, "N", "put ranks together to fit N rows"),
    OPTION(0, "columns", COUNT, query.trace.columns, "N", "cut the time into N parts"),
    OPTION(0, "kind", WORDS, query.trace.kinds, "LIST", "only such events, as in send,mark"),
    OPTION(0, "aim", COUNT, query.trace.megabytes, "MIB",
           "filter to this much a rank (default: 100)"),
    {0},
};

const struct family timeline_family = {family_reports, family_options};
