/* One thread's samples of data addresses: loads and stores in turn where the hardware has them, and
 * page faults until the first of those arrives. All but the first function suit a signal handler.
 */
#ifndef SAMPLE_ACCESSES_H
#define SAMPLE_ACCESSES_H

#include "lib/features/sample/ring.h"

/* All zeros is closed. */
struct accesses {
    struct perf_file faults, alarm; /* which interrupts before the faults' ring is full */
    struct ring fault_ring;
    uint64_t fault_period;
    uint64_t fault_credit, credited_at;

    struct perf_file loads, stores, companion;
    struct ring precise_ring;
    uint64_t load_period, store_period;
    bool is_on_stores;
};

/* Asks what the hardware has. */
void accesses_prepare(void);

void accesses_open(struct accesses *accesses, int thread);
void accesses_close(struct accesses *accesses);

/* In a forked child, which has the descriptors but not the rings. */
void accesses_forget_rings(struct accesses *accesses);

bool accesses_are_waiting(const struct accesses *accesses);

/* Empties the rings, into the scribe unless that is NULL. */
void accesses_collect(struct accesses *accesses, struct scribe *scribe);

/* Changes from loads to stores, or back. */
void accesses_alternate(struct accesses *accesses);

#endif
