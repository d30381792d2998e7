/* Gives every thread of the process a sampler, for as long as the settings ask for that. */
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/features/sample/blocks.h"
#include "lib/features/sample/sampler.h"
#include "lib/output/keeper.h"

#define THREAD_FOLDER "/proc/self/task"
#define CHECK_INTERVAL_NS 500000000
#define MOST_YIELDS 100000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Threads start and end without waiting for the disk. It is taken after the other. */
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static bool has_started;
static pthread_key_t end_of_thread;

/* Its thread starts before ours, which would run where it knows of no thread yet. */
extern void sanitizer_function(void) __asm__("__sanitizer_set_report_path") __attribute__((weak));

static struct retreat take_turn(void)
{
    struct retreat turn = retreat_begin();
    pthread_mutex_lock(&lock);
    return turn;
}

static void end_turn(const struct retreat *turn)
{
    pthread_mutex_unlock(&lock);
    retreat_end(turn);
}

static bool is_running_here(void)
{
    return is_sampling && !process_is_forked_child();
}

static void end_thread(void *sampler)
{
    if (process_is_forked_child())
        return;
    struct retreat turn = take_turn();
    sampler_end(sampler, turn.aside.thread);
    end_turn(&turn);
}

static void begin_own(struct sampler *sampler, const struct thread *own)
{
    int system_id = (int)syscall(SYS_gettid);
    struct sampler *found = sampler_of(system_id);
    if (found)
        sampler_end(found, own);
    sampler_begin(sampler, system_id, own);
    pthread_setspecific(end_of_thread, sampler);
}

struct sampler *sampling_expect_thread(struct thread_start start, const pthread_attr_t *attributes)
{
    if (!is_running_here() || this_thread == &ignored_thread || sanitizer_function)
        return NULL;
    struct retreat turn = take_turn();
    struct sampler *sampler = sampler_reserve();
    pthread_attr_t usual;
    if (sampler && pthread_attr_init(&usual) == 0) {
        sampler->start = start;
        pthread_attr_getstacksize(attributes ? attributes : &usual, &sampler->facts.stack_size);
        pthread_attr_destroy(&usual);
    }
    end_turn(&turn);
    return sampler;
}

struct thread_start sampling_thread_starts(struct sampler *sampler)
{
    struct thread_start start = sampler->start;
    struct retreat turn = take_turn();
    if (is_sampling)
        begin_own(sampler, turn.aside.thread);
    end_turn(&turn);
    return start;
}

void sampling_forget_thread(struct sampler *sampler)
{
    sampler->system_id = NO_THREAD;
}

bool sampling_handles_signal_stack(const stack_t *wanted, stack_t *old, int *result)
{
    if (this_sampler)
        *result = signal_stack_change(&this_sampler->stack, wanted, old);
    return this_sampler != NULL;
}

static const struct thread *timers_of(int system_id)
{
    const struct thread *found = NULL;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->system_id == system_id && LOAD(thread->current))
            found = thread;
    return found;
}

/* Returns how many threads have a sampler, or are about to. */
static size_t forget_ended_threads(void)
{
    size_t count = 0;
    for (struct sampler *sampler = all_samplers; sampler; sampler = sampler->next) {
        if (sampler->system_id > 0 && sampler->was_found &&
            syscall(SYS_tgkill, getpid(), sampler->system_id, 0) != 0 && errno == ESRCH)
            sampler_end(sampler, NULL);
        count += sampler->system_id != NO_THREAD;
    }
    return count;
}

static void sample_from_outside(int system_id)
{
    struct sampler *sampler =
        system_id > 0 && system_id != syscall(SYS_gettid) && !sampler_of(system_id)
            ? sampler_reserve()
            : NULL;
    if (sampler)
        sampler_begin(sampler, system_id, NULL);
}

/* For the keeper, which leaves itself out. */
static void look_for_threads(void)
{
    /* Listing them takes a descriptor for a moment, which the program might notice. */
    const size_t dots = 2, keeper = 1;
    struct stat status;
    size_t known = forget_ended_threads();
    if (stat(THREAD_FOLDER, &status) != 0 || status.st_nlink <= dots + keeper + known)
        return;
    long folder = syscall(SYS_openat, AT_FDCWD, THREAD_FOLDER, O_RDONLY | O_CLOEXEC);
    static _Alignas(struct dirent64) char entries[4096];
    for (long size;
         folder >= 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (const char *at = entries; at < entries + size;
             at += ((const struct dirent64 *)at)->d_reclen)
            sample_from_outside((int)strtol(at + offsetof(struct dirent64, d_name), NULL, 10));
    if (folder >= 0)
        syscall(SYS_close, folder);
}

static void write_full_blocks(void)
{
    pthread_mutex_lock(&writing);
    for (struct sampler *sampler = all_samplers; is_sampling && sampler; sampler = sampler->next)
        scribe_tend(&sampler->scribe);
    pthread_mutex_unlock(&writing);
}

/* Its thread may be asleep, or about to be killed. */
static void look_after(struct sampler *sampler)
{
    if (!sampler_try_to_take(sampler))
        return;
    sampler_catch_up(sampler, NULL);
    if (sampler->pacer.event.descriptor && !perf_is_open(&sampler->pacer.event))
        sampler_restart(sampler);
    sampler_put_down(sampler);
}

void sampling_do_chores(void)
{
    static uint64_t last_check;
    if (!is_sampling)
        return;
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    bool checks_events = now - last_check >= CHECK_INTERVAL_NS;
    last_check = checks_events ? now : last_check;
    write_full_blocks();
    struct retreat turn = take_turn();
    for (struct sampler *sampler = all_samplers; is_sampling && checks_events && sampler;
         sampler = sampler->next)
        look_after(sampler);
    if (is_sampling)
        look_for_threads();
    end_turn(&turn);
    blocks_relax();
    if (pacer_halvings())
        note("the samples have filled a quarter of --trace-limit, so their rate is halved, and "
             "again at each further quarter; times stay right");
}

/* The child's descriptors would keep the parent's events alive. */
static void leave_child_alone(void)
{
    int saved_errno = errno;
    is_sampling = false;
    for (struct sampler *sampler = all_samplers; sampler; sampler = sampler->next) {
        pacer_stop(&sampler->pacer);
        accesses_forget_rings(&sampler->accesses);
        accesses_close(&sampler->accesses);
    }
    errno = saved_errno;
}

static void start(const struct thread *own)
{
    has_started = true;
    const char *problem = keeper_is_running() ? samplers_prepare() : "no thread can be started";
    if (!problem && pthread_key_create(&end_of_thread, end_thread) != 0)
        problem = "the program has used up the keys for threads";
    if (problem) {
        note("nothing is sampled: %s", problem);
        return;
    }
    pthread_atfork(NULL, NULL, leave_child_alone);
    is_sampling = true;
    struct sampler *sampler = sampler_reserve();
    if (sampler)
        begin_own(sampler, own);
    keeper_wake();
}

/* The samplers stay taken, so that nothing more is written. */
static void stop(void)
{
    pthread_mutex_lock(&writing);
    is_sampling = false;
    pthread_mutex_unlock(&writing);
    for (struct sampler *sampler = all_samplers; sampler; sampler = sampler->next) {
        bool is_taken = false;
        for (int i = 0; sampler->system_id > 0 && i < MOST_YIELDS &&
                        !(is_taken = sampler_try_to_take(sampler));
             i++)
            sched_yield();
        if (!is_taken)
            continue;
        pacer_stop(&sampler->pacer);
        scribe_tend(&sampler->scribe);
        sampler_catch_up(sampler, sampler->timers ? NULL : timers_of(sampler->system_id));
        scribe_catch_up(&sampler->scribe, timebase_wall_now());
        accesses_close(&sampler->accesses);
    }
}

void sampling_follow_settings(void)
{
    bool is_wanted = process_is_enabled() && process_settings()->sample;
    if (process_is_forked_child() || (!is_wanted && !has_started))
        return;
    /* It takes the loader's lock, whose holder may be starting a thread. */
    if (is_wanted && process_settings()->sample_data)
        blocks_note_modules();
    struct retreat turn = take_turn();
    if (is_wanted && !has_started)
        start(turn.aside.thread);
    else if (!is_wanted && is_sampling)
        stop();
    end_turn(&turn);
}

void sampling_finish(void)
{
    if (!is_running_here())
        return;
    struct retreat turn = take_turn();
    if (is_sampling)
        stop();
    end_turn(&turn);
}
