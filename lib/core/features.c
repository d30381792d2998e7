#include "lib/core/features.h"

#include "lib/core/threads.h"

static _Atomic unsigned features_on;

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
    struct aside aside = step_aside();
    for (unsigned i = 0; all_features[i]; i++)
        if (on & 1U << i)
            all_features[i]->step(thread, LOAD(thread->detour) & DETOUR_PAUSED);
    step_back(aside);
}

void features_thread_ends(struct thread *thread)
{
    for (unsigned i = 0; all_features[i]; i++)
        all_features[i]->thread_ends(thread);
}
