/* Where the rest of the runtime meets lib/features/sample. All of these keep errno, and may be
 * called whether or not anything is sampled. */
#ifndef CORE_SAMPLING_H
#define CORE_SAMPLING_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#include "lib/core/frame_step.h"

/* Starts or stops, as the settings now say. The keeper must be running by then. */
void sampling_follow_settings(void);

/* For the keeper: writes full blocks, and looks for threads that nobody has told us of. */
void sampling_do_chores(void);

/* Before the streams are taken for the last time. */
void sampling_finish(void);

/* What a thread that the program creates is to run. */
struct thread_start {
    void *(*posix)(void *);
    int (*c11)(void *);
    void *argument;
};

/* NULL if the thread is not to be sampled from its start. Else the new thread passes it to the
 * second, or its creator to the third if there is none. */
struct sampler *sampling_expect_thread(struct thread_start start, const pthread_attr_t *attributes);
struct thread_start sampling_thread_starts(struct sampler *sampler);
void sampling_forget_thread(struct sampler *sampler);

/* Does the work of sigaltstack, unless it returns false. */
bool sampling_handles_signal_stack(const stack_t *wanted, stack_t *old, int *result);

struct large_block {
    uintptr_t address;
    size_t size;
    bool is_mapping;
    uint64_t since; /* the wall tick at which a call that fills it began; or 0 for now */
    const struct registers *caller;
};

/* For lib/heap, which serialises these, steps aside, and provides a large stack. The first returns
 * false if the block is not recorded. Smaller blocks than the threshold never are. */
bool sampling_block_begins(const struct large_block *block) SHARED(sampling_block_begins);
void sampling_block_ends(uintptr_t address) SHARED(sampling_block_ends);
extern _Atomic size_t sampling_block_threshold SHARED(sampling_block_threshold);

#endif
