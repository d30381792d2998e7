#include "lib/features/sample/sampler.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/features/counters/counters.h"

/* Later threads are likely to be brief, and get data samples only after their first of time. */
#define THREADS_WITH_ALL_ACCESSES 512
#define SAMPLES_IN_A_TURN 4
#define SAMPLES_BETWEEN_NAMES 256
#define SAMPLES_BETWEEN_DELAYS 4
#define LARGEST_STACK ((uintptr_t)1 << 34)

_Static_assert(MOST_MEASURED_COUNTERS <= MOST_SAMPLE_COUNTERS, "a sample has room for them");

extern void *initial_stack_pointer __asm__("__libc_stack_end");

struct sampler *_Atomic all_samplers;
_Thread_local struct sampler *this_sampler;
_Atomic bool is_sampling;

static const struct clock_record *clock_facts;

bool sampler_try_to_take(struct sampler *sampler)
{
    return !atomic_exchange(&sampler->is_busy, true);
}

void sampler_put_down(struct sampler *sampler)
{
    sampler->is_busy = false;
}

struct sampler *sampler_of(int system_id)
{
    struct sampler *sampler = all_samplers;
    while (sampler && sampler->system_id != system_id)
        sampler = sampler->next;
    return sampler;
}

static bool is_paused(void)
{
    return LOAD(clock_facts->frozen_at) != 0;
}

void sampler_catch_up(struct sampler *sampler, const struct thread *timers)
{
    /* The threads that stand in for others have no tree. */
    if (!sampler->timers && timers && timers->root) {
        sampler->timers = timers;
        sampler->facts.number = timers->number + 1;
        scribe_set_thread(&sampler->scribe, timebase_wall_now(), &sampler->facts);
    }
    accesses_collect(&sampler->accesses, is_paused() ? NULL : &sampler->scribe);
}

static void note_name(struct sampler *sampler)
{
    char name[THREAD_NAME_SIZE] = "";
    syscall(SYS_prctl, PR_GET_NAME, name);
    if (memcmp(name, sampler->facts.name, sizeof name) == 0)
        return;
    memcpy(sampler->facts.name, name, sizeof name);
    scribe_set_thread(&sampler->scribe, timebase_wall_now(), &sampler->facts);
}

/* glibc keeps a thread's descriptor at the top of its stack. Without a size, the part that is in
 * use now has to do. */
static void note_stack(struct sampled_thread *facts, bool is_main, uintptr_t in_use)
{
    struct rlimit limit;
    uintptr_t top = is_main ? (uintptr_t)initial_stack_pointer : (uintptr_t)pthread_self();
    uintptr_t size = facts->stack_size ? facts->stack_size - SMALLEST_PAGE : top - in_use;
    if (is_main && getrlimit(RLIMIT_STACK, &limit) == 0)
        size = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
    facts->stack_size = size <= LARGEST_STACK && size <= top ? size : 0;
    facts->stack_start = top - facts->stack_size;
}

/* What only the thread itself can do. */
static void meet_thread(struct sampler *sampler, ucontext_t *context)
{
    sampler->has_met_thread = true;
    signal_stack_install(&sampler->stack, context);
    note_stack(&sampler->facts, sampler->system_id == getpid(),
               context ? interrupted_registers(context).stack_pointer
                       : (uintptr_t)__builtin_frame_address(0));
    scribe_set_thread(&sampler->scribe, timebase_wall_now(), &sampler->facts);
}

static uint64_t nanoseconds_of(uint64_t ticks)
{
    return clock_facts->uses_cycle_counter && clock_facts->ticks_per_second
               ? (uint64_t)((unsigned __int128)ticks * SECOND / clock_facts->ticks_per_second)
               : ticks;
}

static struct switches own_switches(void)
{
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct switches){(uint64_t)usage.ru_nvcsw, (uint64_t)usage.ru_nivcsw};
}

static void record(struct sampler *sampler, const ucontext_t *context, struct elapsed elapsed)
{
    struct thread_reading *reading = &sampler->reading;
    const struct node *node = sampler->timers ? LOAD(sampler->timers->current) : NULL;
    uint64_t tick = timebase_wall_now();
    /* Inside our own work, the thread stands aside and its counters may be half read. */
    reading->counter_mask =
        this_thread == sampler->timers ? counters_peek(this_thread, reading->counters) : 0;
    reading->node = node ? node->number : 0;
    reading->cpu_ns = elapsed.seen;
    reading->unseen_ns = elapsed.in_kernel;
    sampler_catch_up(sampler, NULL);
    if (sampler->samples_taken++ % SAMPLES_BETWEEN_NAMES == 0)
        note_name(sampler);
    walk_stack(&sampler->scribe.walk, interrupted_registers(context),
               process_settings()->sample_depth);
    scribe_clock(&sampler->scribe, tick, reading);
    if (elapsed.tick && sampler->samples_taken % SAMPLES_BETWEEN_DELAYS == 0)
        scribe_delay(&sampler->scribe, tick, elapsed.late + nanoseconds_of(tick - elapsed.tick),
                     own_switches());
}

static void take_sample(struct sampler *sampler, const siginfo_t *info, ucontext_t *context)
{
    if (!sampler->has_met_thread)
        meet_thread(sampler, context);
    if (!sampler->timers)
        sampler_catch_up(sampler, this_thread);
    bool has_rung = pacer_has_rung(&sampler->pacer, info);
    struct elapsed elapsed = (has_rung ? pacer_go_on : pacer_after_faults)(&sampler->pacer);
    if ((has_rung || elapsed.seen) && !is_paused())
        record(sampler, context, elapsed);
    else
        sampler_catch_up(sampler, NULL);
    if (has_rung && sampler->lacks_accesses) {
        sampler->lacks_accesses = false;
        accesses_open(&sampler->accesses, sampler->system_id);
    }
    if (has_rung && sampler->samples_taken % SAMPLES_IN_A_TURN == 0)
        accesses_alternate(&sampler->accesses);
}

static void on_interrupt(const siginfo_t *info, ucontext_t *context)
{
    if (!is_sampling || (info->si_code != SI_TIMER && info->si_code <= 0))
        return;
    if (info->si_code != SI_TIMER)
        perf_acknowledge(info->si_fd);
    /* A thread that the C library did not make shares another's variables. */
    int system_id = (int)syscall(SYS_gettid);
    struct sampler *sampler = this_sampler;
    if (!sampler || sampler->system_id != system_id)
        sampler = sampler_of(system_id);
    if (!sampler || !sampler_try_to_take(sampler))
        return;
    if (!this_sampler)
        this_sampler = sampler;
    take_sample(sampler, info, context);
    sampler_put_down(sampler);
}

const char *samplers_prepare(void)
{
    clock_facts = &database()->clock;
    accesses_prepare();
    return interrupt_install(on_interrupt);
}

static struct sampler *make_sampler(void)
{
    struct sampler *sampler = pages_take(sizeof *sampler);
    if (!sampler || !signal_stack_make(&sampler->stack) || !scribe_open(&sampler->scribe, false)) {
        pages_return(sampler, sizeof *sampler);
        note("some threads are not sampled, as memory ran out");
        return NULL;
    }
    sampler->is_busy = true;
    sampler->next = all_samplers;
    scribe_tend(&sampler->scribe);
    all_samplers = sampler;
    return sampler;
}

struct sampler *sampler_reserve(void)
{
    static uint64_t serial;
    struct sampler *sampler = sampler_of(NO_THREAD);
    if (!sampler && !(sampler = make_sampler()))
        return NULL;
    sampler->system_id = THREAD_TO_COME;
    sampler->facts = (struct sampled_thread){.serial = serial++};
    sampler->timers = NULL;
    sampler->samples_taken = 0;
    sampler->has_met_thread = sampler->stack.is_in_force = false;
    return sampler;
}

static void start_events(struct sampler *sampler)
{
    bool wants_accesses = pacer_start(&sampler->pacer, sampler->system_id) &&
                          !sampler->pacer.has_timer && process_settings()->sample_data;
    sampler->lacks_accesses = wants_accesses && sampler->facts.serial >= THREADS_WITH_ALL_ACCESSES;
    if (wants_accesses && !sampler->lacks_accesses)
        accesses_open(&sampler->accesses, sampler->system_id);
}

void sampler_begin(struct sampler *sampler, int system_id, const struct thread *own)
{
    sampler->system_id = system_id;
    sampler->was_found = !own;
    if (own) {
        this_sampler = sampler;
        meet_thread(sampler, NULL);
    } else {
        scribe_set_thread(&sampler->scribe, timebase_wall_now(), &sampler->facts);
    }
    sampler_catch_up(sampler, system_id == getpid() ? threads_first() : own);
    start_events(sampler);
    sampler_put_down(sampler);
}

void sampler_restart(struct sampler *sampler)
{
    sampler_catch_up(sampler, NULL);
    pacer_stop(&sampler->pacer);
    accesses_close(&sampler->accesses);
    start_events(sampler);
}

void sampler_end(struct sampler *sampler, const struct thread *own)
{
    /* Only its own handler could have it, and that is not running. */
    sampler->is_busy = true;
    pacer_stop(&sampler->pacer);
    if (is_sampling) {
        sampler_catch_up(sampler, own);
        if (own)
            note_name(sampler);
        scribe_set_thread(&sampler->scribe, timebase_wall_now(), NULL);
    }
    accesses_close(&sampler->accesses);
    if (own)
        this_sampler = NULL;
    sampler->system_id = !own || signal_stack_remove(&sampler->stack) ? NO_THREAD : THREAD_TO_COME;
}
