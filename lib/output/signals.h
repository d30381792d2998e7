/* Notes the signals that end a process, and has a checkpoint written first. Our handler then steps
 * out of the way and lets the kernel deliver the signal as it would have without us. */
#ifndef OUTPUT_SIGNALS_H
#define OUTPUT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Called again after MPI_Init, it takes up the signals that have gone back to their default. */
void signals_set_watched(bool watched);

/* Around a call of the program's that reads or sets an action. `old` is what that call gave, or
 * NULL, and is put right to show the program's own action rather than ours. */
struct signal_call {
    bool holds_lock;
    sigset_t mask;
};

struct signal_call signal_call_begins(int signal);
void signal_call_ends(const struct signal_call *call, int signal, bool was_set,
                      struct sigaction *old);

/* The program has taken it with sigwait, so no handler runs. */
void signal_was_accepted(int signal);

/* A thread that would exit while another is dying of a signal must not get there first. */
void signals_let_death_come_first(void);

#endif
