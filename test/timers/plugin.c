#include <prof.h>

#ifndef NAME
#define NAME "plugin"
#endif

void work(void)
{
    PROF_START(NAME);
    PROF_STOP(NAME);
}
