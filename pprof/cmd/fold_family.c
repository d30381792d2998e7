/* The reports on a program's structure, and on the inside of one iteration. */
#include "pprof/cmd/command.h"
#include "pprof/structure/reports.h"

static enum exit_status learn_terminal(struct command *command, struct renderer *renderer)
{
    command->query.structure.unicode = renderer->terminal.unicode;
    return EXIT_REPORTED;
}

static const struct report family_reports[] = {
    {.name = "bursts",
     .run = learn_terminal,
     .make = report_bursts,
     .by = "cluster|histogram|burst|density",
     .help = "from a trace: the computation between calls, clustered into kinds",
     .options = "names,symbols,by,total,limit"},
    {.name = "iterations",
     .make = report_iterations,
     .by = "rank|level|mode|iteration",
     .help = "from a trace: the main loop and its period",
     .options = "names,symbols,by,limit,period"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "period", SECONDS, query.structure.period, "SECONDS",
           "of loops within each other, the one nearest to this"),
    {0},
};

const struct family fold_family = {family_reports, family_options};
