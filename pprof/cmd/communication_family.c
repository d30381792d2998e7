/* The reports on the messages, collectives and waits of a trace. */
#include "pprof/cmd/command.h"

static const struct report family_reports[] = {{0}};
static const struct option family_options[] = {{0}};

const struct family communication_family = {family_reports, family_options};
