/* The records of a sample stream. docs/format-samples.md describes them. */
#ifndef FORMAT_SAMPLE_RECORDS_H
#define FORMAT_SAMPLE_RECORDS_H

#include <stdint.h>

#define MOST_SAMPLE_FRAMES 512
#define MOST_SAMPLE_COUNTERS 32

enum sample_code {
    CODE_THREAD,
    CODE_THREAD_ENDS,
    CODE_MODULE,
    CODE_CLOCK,
    CODE_ACCESS,
    CODE_BLOCK,
    CODE_FREE,
    CODE_LOSS,
    CODE_FIRST_SKIPPABLE = 64,
    CODE_DELAY = CODE_FIRST_SKIPPABLE,
};

/* How often a thread has left its CPU: to sleep, and because another's turn had come. */
struct switches {
    uint64_t voluntary, forced;
};

enum sample_loss {
    LOST_SAMPLES,
    LOST_ACCESSES,
    LOST_BLOCKS,
    LOSS_COUNT,
};

enum sample_kind {
    SAMPLE_CLOCK,
    SAMPLE_FAULT,
    SAMPLE_LOAD,
    SAMPLE_STORE,
};

/* What served a load. */
enum memory_level {
    LEVEL_UNKNOWN,
    LEVEL_L1,
    LEVEL_FILL_BUFFER,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_DRAM,
    LEVEL_REMOTE, /* another socket's cache or memory */
    LEVEL_COUNT,
};

#endif
