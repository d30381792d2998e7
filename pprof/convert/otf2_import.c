#include "pprof/convert/otf2_import.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pprof/convert/imports.h"
#include "pprof/convert/otf2_names.h"
#include "pprof/util/progress.h"

#define MOST_RANKS (1 << 24)

struct reception {
    struct otf2_job *job;
    struct relay relay;
    const char *text, *second_text;
    bool is_in_thread, has_ended;
};

static const char *keep(struct otf2_job *job, const char *text)
{
    return pool_copy(&job->pool, text, strlen(text));
}

static bool begin_thread(struct reception *reception)
{
    struct otf2_job *job = reception->job;
    const uint64_t *numbers = reception->relay.numbers;
    bool is_next_rank = job->threads.count == 0 || numbers[0] > job->rank;
    if (numbers[0] >= job->builder->ranks || numbers[2] != job->thread_count ||
        (is_next_rank ? numbers[1] != 0
                      : numbers[0] != job->rank || numbers[1] != job->threads.count))
        return false;
    if (is_next_rank)
        otf2_rank_finish(job);
    job->rank = (uint32_t)numbers[0];
    job->thread_count++;
    progress_show(job->rank, job->builder->ranks, "ranks");
    LIST_APPEND(job->threads, (struct relayed_thread){.host = keep(job, reception->text),
                                                      .name = keep(job, reception->second_text)});
    return reception->is_in_thread = true;
}

static void cut_thread(struct otf2_job *job, const char *problem)
{
    job->threads.items[job->threads.count - 1].is_cut = true;
    messages_add(job->builder->messages, SEVERITY_DAMAGE,
                 "%s; thread %zu of rank %u has only the events before that", problem,
                 job->threads.count - 1, job->rank);
}

/* False if the sender is not to be believed. */
static bool take_relay(struct reception *reception)
{
    struct otf2_job *job = reception->job;
    struct builder *builder = job->builder;
    const uint64_t *numbers = reception->relay.numbers;
    switch (reception->relay.type) {
    case RELAY_JOB:
        if (builder->writer || numbers[0] == 0 || numbers[0] > MOST_RANKS)
            return false;
        /* Score-P synchronises each process, and EZTrace starts each one's time at 0. */
        builder_open(builder, (uint32_t)numbers[0], "OTF2", CLOCK_OF_PROCESS);
        builder->is_ours = numbers[1];
        return true;
    case RELAY_REGION:
        LIST_APPEND(job->regions, (struct relayed_region){keep(job, reception->text),
                                                          keep(job, reception->second_text), 0});
        return true;
    case RELAY_COMMUNICATOR:
        LIST_APPEND(job->communicators,
                    (struct relayed_communicator){keep(job, reception->text), (uint32_t)numbers[0],
                                                  (uint32_t)numbers[1], numbers[2], 0, 0});
        return true;
    case RELAY_THREAD:
        return !reception->is_in_thread && begin_thread(reception);
    case RELAY_EVENT:
    case RELAY_SIGN_OF_LIFE:
    case RELAY_COLLECTIVE_BEGUN:
    case RELAY_COLLECTIVE_DONE:
        if (reception->is_in_thread)
            otf2_rank_add(job, &reception->relay, reception->text);
        return reception->is_in_thread;
    case RELAY_THREAD_END:
        if (reception->is_in_thread && *reception->text)
            cut_thread(job, reception->text);
        reception->is_in_thread = false;
        return true;
    case RELAY_MESSAGE:
        if (numbers[0] < SEVERITY_COUNT)
            messages_add(builder->messages, (enum severity)numbers[0], "%s", reception->text);
        return true;
    case RELAY_FACT:
        if (builder->writer)
            trace_writer_describe(builder->writer, reception->text, reception->second_text);
        return true;
    default:
        reception->has_ended = reception->relay.type == RELAY_END;
        return false;
    }
}

uint64_t otf2_receive(struct otf2_job *job, FILE *stream)
{
    struct reception reception = {.job = job};
    struct builder *builder = job->builder;
    uint64_t first_thread = job->thread_count;
    LIST(char) text = {0};
    while (fread_unlocked(&reception.relay, sizeof reception.relay, 1, stream)) {
        size_t size = reception.relay.text_size;
        if (size > (size_t)2 * (LONGEST_RELAYED_TEXT + 1))
            break;
        LIST_RESERVE(text, size + 2);
        if (size && !fread_unlocked(text.items, size, 1, stream))
            break;
        text.items[size] = text.items[size + 1] = '\0';
        reception.text = text.items;
        reception.second_text = text.items + strlen(text.items) + 1;
        if (!take_relay(&reception))
            break;
    }
    free(text.items);
    if (reception.has_ended)
        return 0;
    const char *problem =
        pool_printf(&job->pool, "%s is damaged in a way that libotf2 cannot handle", builder->path);
    if (reception.is_in_thread)
        cut_thread(job, problem);
    else
        messages_add(builder->messages, job->thread_count ? SEVERITY_DAMAGE : SEVERITY_ERROR, "%s",
                     problem);
    return job->thread_count > first_thread ? job->thread_count : 0;
}

void otf2_job_close(struct otf2_job *job)
{
    otf2_rank_finish(job);
    free(job->regions.items);
    free(job->communicators.items);
    free(job->threads.items);
    pool_free(&job->pool);
}

#ifdef CAN_USE_OTF2

static _Noreturn void send_archive(const char *path, uint64_t first_thread, const int ends[2])
{
    close(ends[0]);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    relay_start(ends[1]);
    otf2_relay(path, first_thread);
    relay_exit();
}

static uint64_t receive_from_child(struct otf2_job *job)
{
    const char *path = job->builder->path;
    int ends[2] = {-1, -1};
    FILE *stream = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
    fflush(NULL);
    pid_t child = stream ? fork() : -1;
    if (child == 0)
        send_archive(path, job->thread_count, ends);
    if (child < 0)
        messages_add(job->builder->messages, SEVERITY_ERROR,
                     "cannot start a process to read %s: %s", path, strerror(errno));
    close(ends[1]);
    uint64_t next_thread = child > 0 ? otf2_receive(job, stream) : 0;
    if (stream)
        fclose(stream);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return next_thread;
}

void import_otf2(struct builder *builder)
{
    struct otf2_job job = {.builder = builder};
    if (access(builder->path, R_OK) != 0)
        messages_add(builder->messages, SEVERITY_ERROR, "cannot read %s: %s", builder->path,
                     strerror(errno));
    else
        while (receive_from_child(&job))
            continue;
    otf2_job_close(&job);
}

#else

void import_otf2(struct builder *builder)
{
    messages_add(builder->messages, SEVERITY_ERROR, "cannot read %s: " OTF2_IS_ABSENT,
                 builder->path);
}

#endif
