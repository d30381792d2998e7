/* A library with one function, whose name is chosen when it is built. */
#include "counts.h"

static volatile long sink;

KEPT void NAME(void)
{
    sink++;
}

KEPT void library_work(void)
{
    NAME();
    sink++;
}
