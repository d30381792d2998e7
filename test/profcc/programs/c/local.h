#pragma once

struct once {
    int member;
};

static inline const char *local_place(void) /* local_place: 1 */
{
    return __FILE__;
}
