#include "pprof/parallel/crew.h"

#include <stdlib.h>

#include "lib/base/clock.h"

#define BILLION 1000000000

void errand_run(struct errand *errand, void *context)
{
    errand->accepted =
        errand->job && errand->job->work(context, buffer_cursor(&errand->task), &errand->result);
    if (errand->task.failed || errand->result.failed)
        out_of_memory();
}

void errand_free(struct errand *errand)
{
    buffer_free(&errand->task);
    buffer_free(&errand->result);
}

static void push(struct crew *crew, struct errand_queue *queue, struct errand *errand)
{
    pthread_mutex_lock(&crew->lock);
    errand->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = errand;
    queue->last = errand;
    pthread_cond_signal(&queue->filled);
    pthread_mutex_unlock(&crew->lock);
}

static struct errand *pop(struct crew *crew, struct errand_queue *queue, long microseconds)
{
    uint64_t end_ns = clock_nanoseconds(CLOCK_MONOTONIC) + 1000 * (uint64_t)microseconds;
    struct timespec end = {(time_t)(end_ns / BILLION), (long)(end_ns % BILLION)};
    pthread_mutex_lock(&crew->lock);
    for (int late = microseconds == 0; !queue->first && !crew->stopping && !late;)
        late = microseconds == UNTIL_DONE
                   ? pthread_cond_wait(&queue->filled, &crew->lock)
                   : pthread_cond_timedwait(&queue->filled, &crew->lock, &end);
    struct errand *errand = queue->first;
    if (errand)
        queue->first = errand->next;
    pthread_mutex_unlock(&crew->lock);
    return errand;
}

static void *run_errands(void *argument)
{
    struct crew *crew = argument;
    for (struct errand *errand; (errand = pop(crew, &crew->waiting, UNTIL_DONE));) {
        errand_run(errand, crew->context);
        push(crew, &crew->done, errand);
    }
    return NULL;
}

void crew_start(struct crew *crew, size_t threads, void *context)
{
    *crew = (struct crew){.context = context};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&crew->waiting.filled, &steady);
    pthread_cond_init(&crew->done.filled, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&crew->lock, NULL);
    for (pthread_t thread; threads-- > 0 && pthread_create(&thread, NULL, run_errands, crew) == 0;)
        LIST_APPEND(crew->threads, thread);
}

void crew_give(struct crew *crew, struct errand *errand)
{
    if (crew->threads.count == 0)
        errand_run(errand, crew->context);
    push(crew, crew->threads.count ? &crew->waiting : &crew->done, errand);
}

struct errand *crew_take(struct crew *crew, long microseconds)
{
    return pop(crew, &crew->done, microseconds);
}

void crew_stop(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    pthread_cond_broadcast(&crew->waiting.filled);
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < crew->threads.count; i++)
        pthread_join(crew->threads.items[i], NULL);
    free(crew->threads.items);
    pthread_cond_destroy(&crew->waiting.filled);
    pthread_cond_destroy(&crew->done.filled);
    pthread_mutex_destroy(&crew->lock);
}
