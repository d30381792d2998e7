#include "pprof/util/progress.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "pprof/util/memory.h"
#include "pprof/util/units.h"

#define QUIET_NS 500000000
#define REDRAW_NS 100000000
#define NEVER UINT64_MAX

static uint64_t next_draw_ns; /* 0 before the first call */
static int drawn_width;

static uint64_t now_ns(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

REPLACEABLE void progress_show(size_t done, size_t total, const char *things)
{
    if (next_draw_ns == 0)
        next_draw_ns = isatty(STDERR_FILENO) ? now_ns() + QUIET_NS : NEVER;
    if (next_draw_ns == NEVER || now_ns() < next_draw_ns || total == 0)
        return;
    next_draw_ns = now_ns() + REDRAW_NS;
    if (is_in_background())
        return;
    char line[80];
    int width = snprintf(line, sizeof line, "pprof: %3zu%% of %s %s", 100 * done / total,
                         readable_count(total).text, things);
    drawn_width = width > drawn_width ? width : drawn_width;
    fprintf(stderr, "\r%-*s\r", drawn_width, line);
}

void progress_clear(void)
{
    if (drawn_width)
        fprintf(stderr, "\r%*s\r", drawn_width, "");
    drawn_width = 0;
}

void progress_give_way(void)
{
    static enum {
        UNKNOWN,
        TO_FILE,
        TO_TERMINAL,
        TO_PIPE
    } output;
    if (output == UNKNOWN) {
        struct stat status;
        bool is_pipe = fstat(STDOUT_FILENO, &status) == 0 &&
                       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
        output = isatty(STDOUT_FILENO) ? TO_TERMINAL : is_pipe ? TO_PIPE : TO_FILE;
    }
    if (output == TO_FILE || next_draw_ns == NEVER)
        return;
    progress_clear();
    /* At a pipe's other end there may be a pager, which now owns the terminal. */
    next_draw_ns = output == TO_PIPE || !isatty(STDERR_FILENO) ? NEVER : now_ns() + QUIET_NS;
}
