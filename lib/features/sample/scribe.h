/* Writes one sample stream. Nothing here takes a lock unless it says so, so a full block is handed
 * to the keeper in exchange for a spare one. */
#ifndef SAMPLE_SCRIBE_H
#define SAMPLE_SCRIBE_H

#include "lib/core/database.h"
#include "lib/core/stream.h"
#include "lib/features/sample/walk.h"

struct sampled_thread {
    uint64_t serial;
    uint32_t number; /* in the profile, plus 1; or 0 */
    char name[THREAD_NAME_SIZE];
    uintptr_t stack_start, stack_size;
};

struct thread_reading {
    uint32_t node;
    uint64_t cpu_ns, unseen_ns;
    uint32_t counter_mask;
    int64_t counters[MOST_SAMPLE_COUNTERS];
};

struct access {
    enum sample_kind kind;
    enum memory_level level;
    uint32_t cost;
    uint64_t accesses;
    uintptr_t address, instruction;
};

/* What later records of a block refer to. */
struct block_state {
    uint64_t tick;
    bool has_thread;
    uint32_t module_count;
    uintptr_t address, instruction;
    int64_t counters[MOST_SAMPLE_COUNTERS];
    unsigned frame_count;
};

/* Used by one thread at a time, apart from the exchange. It starts as all zeros. */
struct scribe {
    struct stream *block;
    uint32_t number;
    bool may_flush; /* by itself, with locks */
    struct stream *_Atomic full, *_Atomic spare;
    _Atomic bool wants_spare;
    uint64_t losses[LOSS_COUNT]; /* that are yet to be written */

    const struct sampled_thread *thread; /* whose records these are, or NULL */
    struct block_state state;
    struct walk walk;
    struct {
        uint32_t module;
        uintptr_t address;
    } frames[MOST_SAMPLE_FRAMES]; /* of the previous stack, outermost first */
    char path[PATH_MAX];
};

/* These two take locks. Opening fails without memory; tending does the keeper's half of the
 * exchange. */
bool scribe_open(struct scribe *scribe, bool may_flush);
void scribe_tend(struct scribe *scribe);

/* How many bytes all streams have flushed. */
uint64_t scribes_total_size(void);

/* Call it again when the facts change. With NULL, the thread has ended. */
void scribe_set_thread(struct scribe *scribe, uint64_t tick, const struct sampled_thread *thread);

/* Those with a stack take it from the scribe's last walk. */
void scribe_clock(struct scribe *scribe, uint64_t tick, const struct thread_reading *reading);
void scribe_access(struct scribe *scribe, uint64_t tick, const struct access *access);
void scribe_block(struct scribe *scribe, uint64_t tick, uintptr_t address, size_t size,
                  bool is_mapping);
void scribe_free(struct scribe *scribe, uint64_t tick, uintptr_t address);
void scribe_module(struct scribe *scribe, uint64_t tick, const struct dl_phdr_info *module);

/* From the interruption of the thread to the tick of its sample. */
void scribe_delay(struct scribe *scribe, uint64_t tick, uint64_t nanoseconds,
                  struct switches switches);

/* Writes the losses now rather than before the next record. */
void scribe_catch_up(struct scribe *scribe, uint64_t tick);

#endif
