/* Tasks that one thread creates and others run. With --map, each task carries the path that created
 * it, and the report tells the two kinds apart; without, they are one lump.
 *
 *     cc -O2 -pthread thread_pool.c -o thread_pool -lprof
 *     ./thread_pool       && pprof callpath --total
 *     ./thread_pool --map && pprof callpath --total
 */
#include <prof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#define WORKERS 2
#define MOST_TASKS 64

static struct task {
    long milliseconds;
    prof_path creator;
} tasks[MOST_TASKS];
static int task_count;
static atomic_int next_task;
static int uses_mapping;

static void submit(long milliseconds)
{
    tasks[task_count++] = (struct task){milliseconds, PROF_CAPTURE()};
}

static void run(const struct task *task)
{
    PROF_SCOPE("task");
    nanosleep(&(struct timespec){0, task->milliseconds * 1000000}, NULL);
}

static void *work(void *unused)
{
    for (int number; (number = next_task++) < task_count;) {
        if (uses_mapping) {
            prof_path own = PROF_RUN_UNDER(tasks[number].creator);
            run(&tasks[number]);
            PROF_RUN_UNDER(own);
        } else {
            run(&tasks[number]);
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    uses_mapping = argc > 1 && strcmp(argv[1], "--map") == 0;
    for (int i = 0; i < 10; i++) {
        PROF_START("assemble");
        submit(2);
        submit(2);
        PROF_STOP("assemble");
        PROF_START("factorise");
        submit(20);
        PROF_STOP("factorise");
    }

    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return 0;
}
