/* The numbers and names that make up a run on disk. docs/format.md gives their meaning. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include <stdint.h>
#include <string.h>

#define FORMAT_VERSION 1

#define RUN_FOLDER_SUFFIX ".prof"
#define CONTAINER_SUFFIX ".pmpi"
#define RUN_FILE "run" CONTAINER_SUFFIX
#define PROFILE_FILE "profile" CONTAINER_SUFFIX
#define SYMBOLS_FILE "symbols" CONTAINER_SUFFIX
#define TRACE_INDEX_FILE "trace-index" CONTAINER_SUFFIX

#define ROOT_NAME ".application"
#define OVERFLOW_NAME ".overflow"
#define UNKNOWN_CALLERS_NAME "..."
#define METADATA_PREFIX "metadata."
/* A timer called "_ZTS4Ring::area", with a mangled type, is shown as "Ring::area". */
#define METHOD_MARK "_ZTS"
#define GROUP_DEFAULT "DEFAULT"
#define GROUP_USER "USER"
#define GROUP_MPI "MPI"
#define GROUP_FUNCTION "FUNCTION" /* automatic timers */
#define GROUP_IO "IO"
#define GROUP_PHASE "PHASE"
#define GROUP_OPENMP "OPENMP"
#define GROUP_WAIT "WAIT" /* for other threads */
#define GROUP_THREADS "THREADS"
#define GROUP_SEPARATOR '|'

enum chunk_kind {
    CHUNK_RUN = 1,
    CHUNK_PROFILE = 2,
    CHUNK_SYMBOLS = 3,
    CHUNK_SOURCE = 4,
    CHUNK_FILLER = 5,
    CHUNK_TRACE = 16,
    CHUNK_HEAP = 17,
    CHUNK_SAMPLES = 18,
    CHUNK_TRACE_INDEX = 19,
};

enum chunk_encoding {
    ENCODING_PLAIN = 0,
    ENCODING_ZSTD = 1,
};

enum section_kind {
    SECTION_PROCESS = 1,
    SECTION_ATTRIBUTES = 2,
    SECTION_NAMES = 3,
    SECTION_MODULES = 4,
    SECTION_COUNTERS = 5,
    SECTION_TREE = 6,
    SECTION_COUNTER_VALUES = 7,
    SECTION_MPI_CALLS = 8,
    SECTION_FLOWS = 9,
    SECTION_COMMUNICATORS = 10,
    SECTION_IO = 11,
    SECTION_NOTES = 12,
    SECTION_EVENTS = 13,
    SECTION_TIMER_SITES = 14,
    SECTION_FUNCTIONS = 15,
    /* Only importers make these. */
    SECTION_STATED_THREAD = 30,
    SECTION_STATED_BYTES = 31,
};

enum process_status {
    STATUS_COMPLETE = 0,
    STATUS_RUNNING = 1,
    STATUS_FINALIZING = 2,
    STATUS_NO_FINALIZE = 3,
    STATUS_ABORTED = 4,
    STATUS_SIGNALLED = 5,
    STATUS_KILLED = 6,
};

enum function_state {
    FUNCTION_TIMED = 0,
    FUNCTION_THROTTLED = 1,
    FUNCTION_SKIPPED = 2,
};

enum counter_flag {
    COUNTER_ESTIMATED = 1,
    COUNTER_NANOSECONDS = 2,
};

#define PEER_OUTSIDE_JOB (-1)
#define TAG_NOT_KEPT (-1)

/* Durations are counted in four buckets for each power of two. */
#define DURATION_BUCKETS 192

/* For 1 tick or more. A double's exponent and first two fraction bits are the bucket. */
static inline uint64_t duration_bucket_unbounded(uint64_t ticks)
{
    double value = (double)(int64_t)ticks;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 50) - (UINT64_C(1023) << 2);
}

static inline unsigned duration_bucket(uint64_t ticks)
{
    uint64_t bucket = duration_bucket_unbounded(ticks ? ticks : 1);
    return bucket < DURATION_BUCKETS ? (unsigned)bucket : DURATION_BUCKETS - 1;
}

/* The shortest duration in a bucket; bucket + 1 gives its upper bound. */
static inline double duration_bucket_start(unsigned bucket)
{
    return (double)(UINT64_C(1) << (bucket / 4)) * (1 + 0.25 * (bucket % 4));
}

/* Class c holds the message lengths that need c bits: 0, 1, 2-3, 4-7 and so on. */
static inline unsigned size_class(uint64_t bytes)
{
    return bytes ? 64 - (unsigned)__builtin_clzll(bytes) : 0;
}

#endif
