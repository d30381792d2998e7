/* Why an event cannot be counted, by PAPI or by the kernel. */
#ifndef FEATURES_COUNTERS_REASONS_H
#define FEATURES_COUNTERS_REASONS_H

#define NOT_OFFERED                                                                                \
    "this machine does not offer it (virtual machines often have no hardware counters)"
#define NOT_PERMITTED "the kernel does not permit it (see /proc/sys/kernel/perf_event_paranoid)"
#define NOT_TOGETHER "it cannot be counted together with the events before it"
#define PROGRAM_HAS_PAPI "the program is linked with PAPI itself, and they would disturb each other"

#endif
