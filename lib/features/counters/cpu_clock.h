/* A thread's CPU time with few system calls. While the thread keeps its CPU, that time passes as
 * the wall's does, but for what interrupts and a hypervisor take. */
#ifndef FEATURES_COUNTERS_CPU_CLOCK_H
#define FEATURES_COUNTERS_CPU_CLOCK_H

#include <linux/perf_event.h>
#include <stdint.h>

/* All zeros is ready. */
struct cpu_clock {
    const volatile struct perf_event_mmap_page *page; /* changes when the thread gets a CPU */
    uint32_t page_version;
    uint64_t readings; /* true ones, of which the rest are about the last */
    uint64_t tick, ticks_per_second;
    int64_t nanoseconds;
};

/* Both are for the thread itself. A value may be less than the one before. */
int64_t cpu_clock_read(struct cpu_clock *clock);
void cpu_clock_stop(struct cpu_clock *clock);

#endif
