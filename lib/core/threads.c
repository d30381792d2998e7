#include "lib/core/threads.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/core/features.h"
#include "lib/core/jvm.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/selection.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"
#include "lib/format/format.h"

static struct node *no_guess = &no_node;
static struct thread unattached_thread = {
    .detour = DETOUR_UNATTACHED, .current = &no_node, .guess = &no_guess};
struct thread ignored_thread = {.detour = DETOUR_OFF, .current = &no_node, .guess = &no_guess};
_Thread_local struct thread *this_thread = &unattached_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *_Atomic first;
static struct thread *last;
static unsigned common_detour;
static pthread_key_t end_of_thread;
static bool has_end_of_thread;

static struct thread *new_thread(uint64_t started, int system_id)
{
    struct arena arena = {0};
    struct thread *thread = arena_allocate(&arena, sizeof *thread);
    if (!thread) {
        note_out_of_memory();
        return NULL;
    }
    thread->arena = arena;
    struct node *root =
        tree_new_node(thread, sizeof *root, NODE_BUILT_IN, GROUP_DEFAULT, ROOT_NAME);
    if (!root)
        return NULL;
    tree_add(thread, NULL, root, 0, NULL);
    root->calls = 1;
    selection_forget_off_names(thread);
    node_enter(thread, root, started);
    thread->system_id = system_id;

    pthread_mutex_lock(&lock);
    thread->detour = common_detour;
    thread->paused_ticks = timebase_paused_ticks();
    thread->number = last ? last->number + 1 : 0;
    *(last ? &last->next : &database()->threads) = thread;
    first = database()->threads;
    last = thread;
    pthread_mutex_unlock(&lock);
    trace_thread_begins(thread, started);
    return thread;
}

static void note_own_name(struct thread *thread)
{
    char name[THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    copy_shared_text(thread->name, name, sizeof name);
}

static void end_thread(void *value)
{
    struct thread *thread = value;
    if (process_is_forked_child())
        return;
    struct aside aside = step_aside();
    note_own_name(thread);
    timers_warn_if_open(thread, "its thread ended");
    thread->overflow_depth = 0;
    tree_leave_to(thread, thread->root);
    trace_thread_action(thread, THREAD_ENDS, (uint64_t)pthread_self());
    tree_leave(thread);
    trace_thread_ends(thread);
    features_thread_ends(thread);
    thread->detour &= ~(unsigned)DETOUR_OVERFLOW;
    thread->detour |= DETOUR_UNATTACHED;
    step_back(aside);
}

bool threads_start(void)
{
    has_end_of_thread = pthread_key_create(&end_of_thread, end_thread) == 0;
    return new_thread(timebase_origin(), getpid()) != NULL;
}

static struct thread *claim_tree(struct thread *thread)
{
    if (!process_start())
        return NULL;
    if (thread == &unattached_thread) {
        int system_id = (int)syscall(SYS_gettid);
        jvm_note_thread();
        if (jvm_is_idle_thread(system_id))
            return NULL;
        if (system_id != getpid() && !jvm_is_main_thread(system_id))
            return new_thread(timebase_now(), system_id);
        threads_first()->system_id = system_id;
        return threads_first();
    }
    /* A thread-local destructor that runs after ours has more to time. */
    uint64_t now = timebase_now();
    node_enter(thread, thread->root, now);
    trace_thread_begins(thread, now);
    thread->detour &= ~(unsigned)DETOUR_UNATTACHED;
    return thread;
}

struct thread *thread_catch_up(void)
{
    struct aside aside = step_aside();
    bool is_attached = !(LOAD(aside.thread->detour) & DETOUR_UNATTACHED);
    struct thread *thread = is_attached ? aside.thread : claim_tree(aside.thread);
    if (thread) {
        if (!is_attached)
            note_own_name(thread);
        if (LOAD(thread->detour) & DETOUR_SELECTION)
            selection_catch_up(thread);
        aside.thread = thread;
        if (has_end_of_thread)
            pthread_setspecific(end_of_thread, thread);
        if (!is_attached && thread->number > 0)
            trace_thread_action(thread, THREAD_BEGINS, (uint64_t)pthread_self());
        trace_prepare(thread, false);
        features_step(thread);
    } else {
        aside.thread = &ignored_thread;
    }
    step_back(aside);
    if (thread && !timers_cost_milliticks())
        timers_measure_cost(thread);
    return aside.thread;
}

struct thread *threads_first(void)
{
    return first;
}

void threads_set_detour(enum detour detour, bool on)
{
    pthread_mutex_lock(&lock);
    if (detour == DETOUR_PAUSED)
        (on ? timebase_pause : timebase_resume)();
    common_detour = on ? common_detour | detour : common_detour & ~detour;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        thread->paused_ticks = timebase_paused_ticks();
        if (on)
            thread->detour |= detour;
        else
            thread->detour &= ~detour;
    }
    pthread_mutex_unlock(&lock);
}

void thread_set_name(struct thread *thread, const char *name)
{
    static struct arena names;
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    const char *old = thread->root->place;
    if (!old || strcmp(old, name) != 0)
        __atomic_store_n(&thread->root->place, arena_copy_text(&names, name), __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    step_back(aside);
}

void threads_note_names(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        char path[64], name[THREAD_NAME_SIZE];
        snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread->system_id);
        int file = LOAD(thread->current) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (file < 0)
            continue;
        ssize_t size = read(file, name, sizeof name);
        close(file);
        if (size > 0)
            copy_shared_text(thread->name, name, (size_t)size);
    }
}
