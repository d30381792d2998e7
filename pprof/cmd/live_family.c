/* The commands for a running job. */
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {{0}};
static const struct option family_options[] = {{0}};

const struct family live_family = {family_reports, family_options};
