#include "lib/features/counters/cpu_clock.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/pages.h"
#include "lib/base/perf_file.h"
#include "lib/core/root.h"
#include "lib/core/timebase.h"

/* A thread is taken to have run for all of so short a time. */
#define BRIEF_NS 20000
/* Even if it has kept its CPU, a true reading is due after this. */
#define LONGEST_GUESS_NS 1000000
/* Brief and quiet threads do without a page. */
#define READINGS_BEFORE_A_PAGE 32

/* A child lacks the pages however it was forked, and finds this cleared. */
static volatile bool *pages_are_mapped;

static void make_flag(void)
{
    bool *flag = pages_take(SMALLEST_PAGE);
    if (flag && syscall(SYS_madvise, flag, SMALLEST_PAGE, MADV_WIPEONFORK) == 0)
        *(pages_are_mapped = flag) = true;
    else
        pages_return(flag, SMALLEST_PAGE);
}

/* The mapping keeps the event alive, so it takes no descriptor. */
static void map_page(struct cpu_clock *clock)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_flag);
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
    struct perf_file file = {0};
    if (!pages_are_mapped || perf_open(&file, event, 0, NULL, A_QUARTER) != 0)
        return;
    long page = perf_control(&file, PERF_EVENT_IOC_ENABLE, 0)
                    ? syscall(SYS_mmap, NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED,
                              file.descriptor, 0L)
                    : -1;
    clock->page = page == -1 ? NULL : (void *)page;
    perf_close(&file);
}

static bool has_page(const struct cpu_clock *clock)
{
    return clock->page && *pages_are_mapped;
}

static int64_t read_truly(struct cpu_clock *clock)
{
    if (++clock->readings == READINGS_BEFORE_A_PAGE)
        map_page(clock);
    if (has_page(clock))
        clock->page_version = clock->page->lock;
    clock->ticks_per_second = LOAD(database()->clock.ticks_per_second);
    clock->tick = timebase_wall_now();
    return clock->nanoseconds = (int64_t)clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

int64_t cpu_clock_read(struct cpu_clock *clock)
{
    uint64_t ticks = timebase_wall_now() - clock->tick;
    if (ticks >= clock->ticks_per_second / (SECOND / LONGEST_GUESS_NS))
        return read_truly(clock);
    uint64_t passed = ticks * SECOND / clock->ticks_per_second;
    bool has_run =
        passed < BRIEF_NS || (has_page(clock) && clock->page->lock == clock->page_version);
    return has_run ? clock->nanoseconds + (int64_t)passed : read_truly(clock);
}

void cpu_clock_stop(struct cpu_clock *clock)
{
    if (has_page(clock))
        pages_return((void *)clock->page, (size_t)getpagesize());
    *clock = (struct cpu_clock){0};
}
