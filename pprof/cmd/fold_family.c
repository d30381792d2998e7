/* The reports on a program's structure, and on the inside of one iteration. */
#include "pprof/cmd/command.h"
#include "pprof/fold/report.h"
#include "pprof/structure/reports.h"

static const struct report family_reports[] = {
    {.name = "bursts",
     .make = report_bursts,
     .by = "cluster|histogram|burst|density",
     .help = "from a trace: the computation between calls, clustered into kinds",
     .options = "names,symbols,by,total,limit"},
    {.name = "iterations",
     .make = report_iterations,
     .by = "rank|level|mode|iteration",
     .help = "from a trace: the main loop and its period",
     .options = "names,symbols,by,limit,period"},
    {.name = "fold",
     .make = report_fold,
     .make_together = report_folds_together,
     .joins_runs = true,
     .by = "position|phase|mode|object|sample|address",
     .help = "from samples: code, data and counter rates within one iteration",
     .options =
         "names,symbols,by,region,cluster,period,mode,points,objects,inlined,to,output,force"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "period", SECONDS, query.structure.period, "SECONDS",
           "of loops within each other, the one nearest to this"),
    OPTION(0, "region", TEXT, query.structure.region, "NAME", "fold this timer, not the iteration"),
    OPTION(0, "cluster", COUNT, query.structure.cluster, "N",
           "fold this cluster of `pprof bursts`"),
    OPTION(0, "mode", COUNT, query.structure.mode, "N",
           "fold this mode (default: the most frequent)"),
    OPTION(0, "points", COUNT, query.structure.points, "N",
           "so many positions (default: 100; in text 20)"),
    OPTION(0, "to", CHOICE, query.export.to, "gnuplot|paraver",
           "write panels or a trace, to -o PATH"),
    OPTION('o', "output", TEXT, query.export.output, "PATH",
           "the script, or the trace if it ends in .prv"),
    OPTION(0, "force", SWITCH, query.export.force, NULL, "replace an earlier one"),
    {0},
};

const struct family fold_family = {family_reports, family_options};
