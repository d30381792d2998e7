#include "pprof/model/leftovers.h"

int leftovers_gather(const char *folder, struct messages *messages)
{
    (void)folder, (void)messages;
    return -1;
}

void leftovers_make_runs(const char *place)
{
    (void)place;
}
