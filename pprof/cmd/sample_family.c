/* The report on samples. */
#include "pprof/cmd/command.h"
#include "pprof/sample/reports.h"

static const struct report family_reports[] = {
    {.name = "samples",
     .make = report_samples,
     .by = "thread|rank",
     .help = "functions, lines and data, from `profrun --sample`",
     .options = ORDER SYMBOLS "names,by,total,lines,tree,objects,inlined,depth,threshold"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "lines", SWITCH, query.samples.lines, NULL, "source lines, and annotated source"),
    OPTION(0, "tree", SWITCH, query.samples.tree, NULL, "call stacks, below the open timers"),
    OPTION(0, "objects", SWITCH, query.samples.objects, NULL, "the variables and blocks in use"),
    OPTION(0, "inlined", SWITCH, query.samples.inlined, NULL, "inlined calls count as functions"),
    {0},
};

const struct family sample_family = {family_reports, family_options};
