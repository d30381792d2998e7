/* Timers with known times, for the trace's filters and switches. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "prof.h"
#include "test/support/program.h"

static void timed(const char *name, double seconds)
{
    PROF_START(name);
    if (seconds > 0)
        pause_for(seconds);
    PROF_STOP(name);
}

static void nested(void)
{
    PROF_GROUP("tiny", "SMALL");
    for (int step = 0; step < 5; step++) {
        PROF_SCOPE("step");
        timed("long", 0.02);
        PROF_START("wrapper");
        for (int i = 0; i < 100; i++)
            timed("tiny", 0);
        PROF_STOP("wrapper");
        PROF_EVENT("residual", 1.0 / (step + 1));
        PROF_COUNT("cells", -7);
    }
}

static void pairs(int count)
{
    for (int i = 0; i < count; i++) {
        PROF_START("pair");
        PROF_STOP("pair");
    }
}

static void many(void)
{
    timed("first", 0);
    pairs(250000);
    timed("last", 0);
}

static void switched(void)
{
    timed("before", 0);
    PROF_START("around");
    PROF_TRACE_OFF();
    timed("unseen", 0.01);
    PROF_MARK("unseen mark");
    PROF_START("begun unseen");
    PROF_TRACE_ON();
    PROF_MARK("a \"mark\"");
    timed("after", 0);
    PROF_STOP("begun unseen");
    PROF_STOP("around");
}

static void paused(void)
{
    PROF_START("around");
    timed("inner", 0.01);
    PROF_PAUSE();
    timed("inner", 0.03);
    PROF_RESUME();
    timed("inner", 0.01);
    PROF_STOP("around");
}

static void *work(void *count)
{
    pairs((int)(size_t)count);
    return NULL;
}

static void threads(void)
{
    for (size_t i = 0; i < 6; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, (void *)(i % 2 ? 5000 + i : i + 1));
        pthread_join(thread, NULL);
    }
}

static void killed(void)
{
    many();
    PROF_START("dying");
    raise(SIGKILL);
}

static void in_handler(int signal)
{
    (void)signal;
    PROF_START("handler");
    for (int i = 0; i < 300; i++)
        timed("inside", 0);
    PROF_STOP("handler");
}

static void interrupted(void)
{
    in_handler(0);
    PROF_START("pair");
    in_handler(0);
    PROF_STOP("pair");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    pairs(200000);
    signal(SIGALRM, SIG_IGN);
}

int main(int argc, char **argv)
{
    const struct test_case cases[] = {CASE(nested),  CASE(many),   CASE(switched),   CASE(paused),
                                      CASE(threads), CASE(killed), CASE(interrupted)};
    RUN_CASE(cases, argc > 1 ? argv[1] : NULL);
    return 0;
}
