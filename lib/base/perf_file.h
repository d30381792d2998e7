/* A perf event of one thread, in user mode unless it happens only in the kernel.
 * Safe in a signal handler; errno is not kept. */
#ifndef BASE_PERF_FILE_H
#define BASE_PERF_FILE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is closed. */
struct perf_file {
    int descriptor;
    uint64_t id;
};

/* Descriptors are the program's, so all events together take at most this share of its limit. */
enum descriptor_share {
    A_QUARTER = 4,
    AN_EIGHTH = 8,
};

/* Best called before the process has a second thread, as it then takes milliseconds. */
void perf_enlarge_descriptor_table(void);

/* It starts disabled, unless it joins a `leader`. Returns 0 or an errno. */
int perf_open(struct perf_file *file, struct perf_event_attr attributes, int thread,
              const struct perf_file *leader, enum descriptor_share share);

/* Enables it, and has each of its periods interrupt the thread. */
bool perf_interrupt(const struct perf_file *file, int thread, int signal);

/* For each of those interruptions; a thread that misses several gets no more. */
void perf_acknowledge(int descriptor);

/* False if the program has closed it. */
bool perf_is_open(const struct perf_file *file);
bool perf_control(const struct perf_file *file, unsigned long request, uintptr_t argument);
void perf_set_period(const struct perf_file *file, uint64_t period);
void perf_close(struct perf_file *file);

#endif
