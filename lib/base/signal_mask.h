/* Holding off signals, whose handlers may call back into us or end the process. */
#ifndef BASE_SIGNAL_MASK_H
#define BASE_SIGNAL_MASK_H

#include <signal.h>

/* Returns the mask to restore. */
static inline sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static inline void restore_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

#endif
