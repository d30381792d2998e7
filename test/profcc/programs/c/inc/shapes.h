#ifndef SHAPES_H
#define SHAPES_H

#include "../local.h"

static inline int area(int side) /* area: 4 */
{
    return side * side;
}

static inline const char *shapes_place(void) /* shapes_place: 1 */
{
    return __FILE__;
}

#endif
