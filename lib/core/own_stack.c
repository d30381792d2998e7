#include "lib/core/own_stack.h"

#include <sys/mman.h>

#include "lib/base/call_below.h"
#include "lib/core/threads.h"

#define STACK_SIZE ((size_t)1 << 20)

static char *_Atomic unused_stacks[8];

static char *take_stack(void)
{
    for (size_t i = 0; i < LENGTH_OF(unused_stacks); i++) {
        char *stack = atomic_exchange(&unused_stacks[i], NULL);
        if (stack)
            return stack;
    }
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    return stack == MAP_FAILED ? NULL : stack;
}

static void give_back(char *stack)
{
    for (size_t i = 0; stack && i < LENGTH_OF(unused_stacks); i++)
        stack = atomic_exchange(&unused_stacks[i], stack);
    if (stack)
        munmap(stack, STACK_SIZE);
}

void run_on_own_stack(void (*work)(void *argument), void *argument)
{
    struct retreat retreat = retreat_begin();
    char *stack = take_stack();
    this_thread = retreat.aside.thread;
    if (stack)
        call_below(argument, work, stack + STACK_SIZE);
    else
        work(argument);
    retreat.aside.thread = this_thread;
    this_thread = &ignored_thread;
    give_back(stack);
    retreat_end(&retreat);
}
