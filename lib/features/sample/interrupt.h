/* The signal that interrupts a thread for a sample, and the stack that its handler runs on.
 *
 * It is the one that glibc keeps for telling threads of a change of user. A program can neither
 * block it, wait for it nor handle it through the C library, so it has no use of its own for it. */
#ifndef SAMPLE_INTERRUPT_H
#define SAMPLE_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#define SAMPLE_SIGNAL (__SIGRTMIN + 1)

/* The process must have started a thread, which makes glibc install its own handler. Ours runs with
 * all signals blocked, and need not keep errno. Returns NULL, or why it failed. */
const char *interrupt_install(void (*handler)(const siginfo_t *info, ucontext_t *context));

/* A thread's own stack may be a coroutine's, or nearly full. The program's alternate stack is used
 * if it has room for us beside a handler of its own; otherwise ours stands in for that too. */
struct signal_stack {
    stack_t ours;
    stack_t programs; /* what it believes, while ours is in force */
    bool is_in_force;
};

/* False without memory. */
bool signal_stack_make(struct signal_stack *stack);

/* The rest are for the thread itself. In a handler, pass its context; otherwise NULL. */
void signal_stack_install(struct signal_stack *stack, ucontext_t *context);

/* False if it is in use. */
bool signal_stack_remove(struct signal_stack *stack);

/* As sigaltstack. */
int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *old);

#endif
