/* Plays the heap streams of one process in the order in which their events happened, trusting none
 * of their bytes. Its memory follows the sites and the live blocks. */
#ifndef PPROF_HEAP_REPLAY_H
#define PPROF_HEAP_REPLAY_H

#include "lib/format/decode.h"
#include "pprof/heap/blocks.h"
#include "pprof/heap/books.h"
#include "pprof/heap/mappings.h"

/* A block is short-lived if its thread frees it this soon, and among its latest few. */
#define SHORT_LIFE_S 0.1

/* All zeros for a whole process, on its own clock. */
struct heap_window {
    double start_s; /* of the process; it is added to all times */
    double from_s, to_s;
};

struct replay_source {
    /* The block lasts until that stream's next. False at the stream's end. */
    bool (*next_block)(void *context, size_t stream, struct cursor *block);
    void *context;
    size_t stream_count;
    double ticks_per_second;
    bool ends_suddenly; /* with no exit record, but with its streams stored after `ending_s` */
    double ending_s;
    struct heap_window window;
    const uint8_t *layers; /* for the first `layer_count` sites */
    size_t layer_count;
};

struct replay {
    struct replay_source source;
    struct heap_books books;
    struct mappings mappings;
    double time_s, next_time_s; /* of the last step and the next */
    struct heap_level peak;
    double peak_s;
    uint64_t resident_bytes, peak_resident_bytes;
    uint64_t events;
    uint64_t missing_events; /* that came before a later one */
    uint64_t malformed_blocks;
    bool has_exited;
    bool is_finished;
    bool is_in_window, is_cut_short;

    struct block_table blocks;
    LIST(uint32_t) site_of_number; /* an index plus 1 */
    struct map high_site_numbers;
    struct stream_state *streams;
    struct stream_state **queue; /* a binary heap of those with records left, by ticket */
    size_t queued;
    uint64_t next_ticket;
};

void replay_open(struct replay *replay, struct replay_source source);

/* Plays the events that share a time. `books.high` is then the highest level among them. False if
 * there were none left; the books are then settled. */
bool replay_step(struct replay *replay);
void replay_close(struct replay *replay);

#endif
