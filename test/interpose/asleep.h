/* Plants a wait that is at least as long as stated, however busy the machine is. */
#ifndef TEST_INTERPOSE_ASLEEP_H
#define TEST_INTERPOSE_ASLEEP_H

#include <unistd.h>

#include "test/support/program.h"

static inline int main_is_asleep(void)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)getpid());
    FILE *status = fopen(path, "r");
    CHECK(status && fscanf(status, "%*d %*s %c", &state) == 1);
    fclose(status);
    return state == 'S';
}

static inline void await_main_asleep(void)
{
    while (!main_is_asleep())
        pause_for(0.001);
}

/* Prints the routine that the main thread waits in, and the seconds that it is kept there. */
static inline void keep_main_waiting(const char *routine)
{
    await_main_asleep();
    printf("%s %f\n", routine, pause_for(0.03));
}

#endif
