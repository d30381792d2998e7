/* The reports on the messages, collectives and waits of a trace. */
#include "pprof/cmd/command.h"
#include "pprof/replay/reports.h"

static const struct report family_reports[] = {
    {.name = "messages",
     .make = report_messages,
     .by = "pair|size|length|tag|comm",
     .help = "each message of a trace, or their bandwidth or backlog",
     .options = ORDER "by,in-flight,points"},
    {.name = "collectives",
     .make = report_collectives,
     .by = "operation|rank",
     .help = "each collective of a trace: who entered and left it when",
     .options = ORDER "by"},
    {.name = "transfers",
     .make = report_transfers,
     .help = "each MPI-IO call of a trace",
     .options = ORDER},
    {.name = "waits",
     .make = report_waits,
     .by = "rank|path|pattern|cause",
     .help = "who made whom wait, where and for how long, from a trace",
     .options = ORDER SYMBOLS "by,sites,names"},
    {.name = "critical",
     .make = report_critical,
     .by = "rank|path",
     .help = "the critical path of a trace: the work that decides the run's time",
     .options = ORDER "by,names"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "in-flight", SWITCH, query.replay.in_flight, NULL,
           "what was sent and not yet received, over time"),
    {0},
};

const struct family communication_family = {family_reports, family_options};
