/* The reports on what a trace holds and when. */
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {{0}};
static const struct option family_options[] = {{0}};

const struct family timeline_family = {family_reports, family_options};
