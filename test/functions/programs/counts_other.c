/* A namesake of a static function in counts.c. */
#include "counts.h"

static volatile long sink;

KEPT static void helper(void)
{
    sink += 2;
}

KEPT void other_file(void)
{
    for (int i = 0; i < 5; i++)
        helper();
    sink++;
}
