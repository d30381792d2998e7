/* The report that says what to mend first. */
#include "pprof/advice/report.h"
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {
    {.name = "advise",
     .make = report_advice,
     .help = "what to mend first: findings with their evidence, costliest first",
     .options = SYMBOLS "limit,threshold,names"},
    {0},
};

static const struct option family_options[] = {{0}};

const struct family advice_family = {family_reports, family_options};
