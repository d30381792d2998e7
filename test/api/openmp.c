#include <prof.h>
#include <unistd.h>

#include "test/support/program.h"

int omp_get_thread_num(void);

static void regions(void)
{
    PROF_SCOPE("solve");
    for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(2) /* the region */
        {
#pragma omp for schedule(dynamic)
            for (int j = 0; j < 4; j++)
                pause_for(0.005);
            if (omp_get_thread_num() == 1)
                pause_for(0.01);
#pragma omp critical
            pause_for(0.04);
        }
        pause_for(0.15);
    }
}

static int fibonacci(int n)
{
    int first = 0, second = 0;
    if (n < 2)
        return n;
    PROF_SCOPE("split");
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    CHECK(fibonacci(12) == 144);
}

static void dump_while_idle(void)
{
#pragma omp parallel num_threads(2)
    pause_for(0.02);
    pause_for(0.3);
    PROF_DUMP();
    _exit(0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(regions), CASE(dump_while_idle), CASE(tasks)};
    RUN_CASE(cases, argv[argc - 1]);
    return 0;
}
