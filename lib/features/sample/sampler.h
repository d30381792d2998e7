/* What samples one thread. When the thread has ended, a later one takes it over. */
#ifndef SAMPLE_SAMPLER_H
#define SAMPLE_SAMPLER_H

#include "lib/core/sampling.h"
#include "lib/features/sample/accesses.h"
#include "lib/features/sample/interrupt.h"
#include "lib/features/sample/pacer.h"

#define NO_THREAD 0
#define THREAD_TO_COME (-1)

struct sampler {
    struct sampler *next;
    _Atomic int system_id; /* of its thread, or one of the two above */
    /* Whoever has set this may use the rest. It stays set while there is no thread. */
    _Atomic bool is_busy;
    bool was_found; /* from outside, so that nobody tells us of its end */
    bool has_met_thread, lacks_accesses;
    struct thread_start start;
    struct sampled_thread facts;
    const struct thread *timers; /* NULL until the thread has a tree */
    unsigned samples_taken;
    struct signal_stack stack;
    struct pacer pacer;
    struct accesses accesses;
    struct thread_reading reading;
    struct scribe scribe;
};

/* They are never freed, and new ones come first. */
extern struct sampler *_Atomic all_samplers;
extern _Thread_local struct sampler *this_sampler __attribute__((tls_model("initial-exec")));
extern _Atomic bool is_sampling;

/* Installs the signal handler. Returns NULL, or why it failed. */
const char *samplers_prepare(void);

/* The caller serialises the next three, steps aside, and blocks signals. */

/* One that is busy and waits for its thread, or NULL without memory. */
struct sampler *sampler_reserve(void);

/* Any thread may call this. If it is the sampled one, pass what it had in `this_thread`. */
void sampler_begin(struct sampler *sampler, int system_id, const struct thread *own);

/* For its own thread with what that had in `this_thread`, or with NULL once the thread is gone. */
void sampler_end(struct sampler *sampler, const struct thread *own);

/* NULL if the thread has none. */
struct sampler *sampler_of(int system_id);

bool sampler_try_to_take(struct sampler *sampler);
void sampler_put_down(struct sampler *sampler);

/* With the sampler taken: writes what is waiting, and the thread's number if it has got one. */
void sampler_catch_up(struct sampler *sampler, const struct thread *timers);

/* With the sampler taken, after the program has closed its descriptors. */
void sampler_restart(struct sampler *sampler);

#endif
