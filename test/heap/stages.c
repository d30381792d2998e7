/* Three stages, apart in time, each with a heap of its own size. */
#include <prof.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile kept;
static void *volatile passing;

static void stage(const char *name, size_t size)
{
    PROF_START(name);
    usleep(20000);
    passing = malloc(size); /* passing */
    usleep(20000);
    free(passing);
    usleep(20000);
    PROF_STOP(name);
}

int main(void)
{
    kept = malloc(500000); /* kept */
    stage("first", 9000000);
    stage("second", 2000000);
    stage("third", 7000000);
    free(kept);
    return 0;
}
