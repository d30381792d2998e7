#include "lib/core/features.h"

#include "lib/core/threads.h"

static _Atomic unsigned features_on;

/* For a signal handler that jumps out, since holding off signals would cost more than a step. */
static _Thread_local volatile struct {
    struct aside aside;
    uintptr_t frame; /* 0 outside a step */
} open_step __attribute__((tls_model("initial-exec")));

bool features_configure(const struct settings *settings, struct thread *thread)
{
    unsigned on = 0;
    for (unsigned i = 0; all_features[i]; i++)
        on |= (unsigned)all_features[i]->configure(settings, thread) << i;
    features_on = on;
    return on != 0;
}

void features_step(struct thread *thread)
{
    unsigned on = features_on;
    if (!on)
        return;
    uintptr_t outer_frame = open_step.frame;
    open_step.aside.thread = this_thread;
    open_step.frame = (uintptr_t)__builtin_dwarf_cfa();
    struct aside aside = step_aside();
    open_step.aside = aside;
    for (unsigned i = 0; all_features[i]; i++)
        if (on & 1U << i)
            all_features[i]->step(thread, LOAD(thread->detour) & DETOUR_PAUSED);
    step_back(aside);
    open_step.frame = outer_frame;
}

void features_abandon_step(uintptr_t stack_pointer)
{
    if (open_step.frame && open_step.frame <= stack_pointer) {
        step_back(open_step.aside);
        open_step.frame = 0;
    }
}

void features_thread_ends(struct thread *thread)
{
    for (unsigned i = 0; all_features[i]; i++)
        all_features[i]->thread_ends(thread);
}
