#include <math.h>
#include <prof.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

#include "test/support/program.h"

static void pair(const char *name)
{
    PROF_START(name);
    PROF_STOP(name);
}

static int leaves_early(int early)
{
    PROF_FUNCTION();
    if (early)
        return 1;
    char name[] = "from a buffer";
    PROF_SCOPE(name);
    PROF_SCOPE("same block");
    name[0] = 'X';
    return 0;
}

static void scopes(void)
{
    for (int i = 0; i < 6; i++)
        leaves_early(i % 3);
    pair("after");
}

static void three_timers(void)
{
    pair("write file");
    PROF_SCOPE("plain");
    pair("inside");
}

static void grouped(void)
{
    PROF_GROUP("solve", "numerics");
    PROF_GROUP("write*", "output|slow");
    for (int i = 0; i < 3; i++) {
        PROF_START("solve");
        three_timers();
        PROF_STOP("solve");
    }
}

static void switched(void)
{
    PROF_GROUP("solve", "numerics");
    for (int i = 0; i < 9; i++) {
        if (i == 2)
            PROF_GROUP_OFF("numerics");
        if (i == 6)
            PROF_GROUP_ON("numerics");
        PROF_START("solve");
        three_timers();
        PROF_STOP("solve");
    }
    PROF_START("solve");
    PROF_GROUP_OFF("numerics");
    PROF_STOP("solve");
    PROF_START("solve");
    PROF_GROUP_ON("numerics");
    PROF_STOP("solve");
    pair("after");
}

static void descend(int levels)
{
    PROF_SCOPE("descend");
    if (levels == 2)
        PROF_GROUP_OFF("user");
    if (levels > 0)
        descend(levels - 1);
    if (levels == 2)
        pause_for(0.05);
}

static void off_in_recursion(void)
{
    descend(3);
}

static void events(void)
{
    for (int i = 1; i <= 5; i++) {
        PROF_EVENT("near a billion", 1e9 + i);
        PROF_START(i < 3 ? "first" : "second");
        PROF_EVENT_HERE("size", -i);
        PROF_STOP(i < 3 ? "first" : "second");
    }
    PROF_EVENT("near a billion", NAN);
}

static void events_under_traps(void)
{
#ifdef __x86_64__
    const unsigned every_trap_but_inexact = 0x1000;
    unsigned before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(every_trap_but_inexact);
#endif
    PROF_EVENT("diverges", 1);
    PROF_EVENT("diverges", 1e200);
    PROF_EVENT("converges", 1e-200);
    PROF_EVENT("converges", 1e-300);
    PROF_EVENT("converges", NAN);
    PROF_EVENT("converges", INFINITY);
#ifdef __x86_64__
    CHECK(__builtin_ia32_stmxcsr() == every_trap_but_inexact);
    __builtin_ia32_ldmxcsr(before);
#endif
}

static void phases_and_parameters(void)
{
    for (int step = 0; step < 3; step++) {
        PROF_PHASE_START("step", step);
        for (int i = 0; i <= step; i++) {
            PROF_START_WITH("level", "n", i % 2);
            PROF_STOP_WITH("level", "n", i % 2);
        }
        PROF_PHASE_STOP("step", step);
    }
    PROF_PHASE_START("output", PROF_NO_STEP);
    PROF_PHASE_STOP("output", PROF_NO_STEP);
}

static void counts(void)
{
    PROF_START("outer");
    PROF_COUNT("cells", 5000000000LL);
    for (int i = 0; i < 3; i++) {
        PROF_SCOPE("inner");
        PROF_COUNT("cells", 7);
        PROF_COUNT("solves", 1);
    }
    PROF_STOP("outer");
}

static void control(void)
{
    PROF_METADATA("mesh", "coarse");
    PROF_METADATA("mesh", "fine");
    PROF_START("outer");
    double slept = pause_for(0.02);
    PROF_START("outer");
    PROF_START("inner");
    double inner = pause_for(0.03);
    PROF_STOP("inner");
    PROF_STOP("outer");
    PROF_PAUSE();
    pair("unseen");
    PROF_EVENT("unseen", 1);
    pause_for(0.2);
    PROF_RESUME();
    struct prof_totals totals = PROF_QUERY("outer");
    printf("%lld %.9f %.9f %.9f %.9f\n", totals.calls, totals.inclusive_s, totals.exclusive_s,
           slept, inner);
    fflush(stdout);
    PROF_DUMP();
    pair("lost");
    _exit(0);
}

static int named_thread(void *name)
{
    prctl(PR_SET_NAME, name);
    pair("work");
    return 0;
}

static void c11_thread(void)
{
    thrd_t thread;
    CHECK(thrd_create(&thread, named_thread, "mesher") == thrd_success);
    thrd_join(thread, NULL);
}

static void *time_with_cancel_pending(void *reached)
{
    pthread_cancel(pthread_self());
    pair("work");
    PROF_STOP("never started");
    *(int *)reached = 1;
    pthread_testcancel();
    return NULL;
}

static void cancelled(void)
{
    int reached = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, time_with_cancel_pending, &reached);
    pthread_join(thread, NULL);
    CHECK(reached);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(scopes),
                                             CASE(off_in_recursion),
                                             CASE(cancelled),
                                             CASE(grouped),
                                             CASE(switched),
                                             CASE(events),
                                             CASE(events_under_traps),
                                             CASE(phases_and_parameters),
                                             CASE(counts),
                                             CASE(control),
                                             CASE(c11_thread)};
    RUN_CASE(cases, argv[argc - 1]);
    return 0;
}
