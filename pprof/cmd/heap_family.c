/* The reports on the heap. */
#include "pprof/cmd/command.h"
#include "pprof/heap/reports.h"

static const struct report family_reports[] = {
    {.name = "heap",
     .make = report_heap,
     .make_together = report_heaps_side_by_side,
     .by = "rank|host|routine|site|stack|path",
     .help = "who holds the memory and when, from `profrun --heap`",
     .options = ORDER SYMBOLS "by,total,summary,over-time,points,at,leaks,churn"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "over-time", SWITCH, query.heap.over_time, NULL, "each rank's heap over time"),
    OPTION(0, "points", COUNT, query.heap.points, "N",
           "list at most N points in time, keeping the peaks"),
    OPTION(0, "at", SECONDS, query.heap.at, "SECONDS", "what was live at this time"),
    OPTION(0, "leaks", SWITCH, query.heap.leaks, NULL, "what was never freed"),
    OPTION(0, "churn", SWITCH, query.heap.churn, NULL, "where short-lived blocks come from"),
    {0},
};

const struct family heap_family = {family_reports, family_options};
