/* What a process holds as its events go by: in all, and for each site. */
#ifndef PPROF_HEAP_BOOKS_H
#define PPROF_HEAP_BOOKS_H

#include <stdbool.h>

#include "lib/format/heap_records.h"
#include "pprof/util/map.h"

/* Sites are sorted into layers, by default those of enum heap_owner. */
#define HEAP_LAYERS 8

struct heap_level {
    uint64_t bytes;
    uint64_t layers[HEAP_LAYERS];
};

struct heap_usage {
    uint64_t allocs, bytes;
    uint64_t live_blocks, live_bytes;
    uint64_t peak_bytes;   /* live at the process's peak */
    uint64_t most_bytes;   /* live at its own */
    uint64_t chosen_bytes; /* live at books_choose_moment() */
    uint64_t short_lived;
    uint64_t mapped_bytes;
};

struct heap_frame {
    uint64_t address;
    uint32_t module; /* a row of the profile's modules, or NO_INDEX */
};

struct heap_site {
    struct heap_usage usage;
    uint64_t peaks_seen;
    size_t first_frame; /* in `stacks` */
    uint32_t frame_count;
    uint32_t thread, node; /* NO_INDEX without a timer path */
    uint8_t owner, function, layer;
    bool is_defined; /* false if its record is lost */
};

/* All zeros is empty. */
struct heap_books {
    LIST(struct heap_site) sites; /* in the order in which they were met */
    LIST(struct heap_frame) frames;
    LIST(uint32_t) stacks; /* runs of frames, innermost first; NO_INDEX for one that is lost */
    struct heap_level now;
    struct heap_level high; /* since its bytes were last set to 0 */
    uint64_t peak_bytes;
    uint64_t peaks; /* how often that has risen */
};

/* A site's share of the peak is noted only when it next changes, so a new peak costs nothing. */
static inline void site_catch_up(const struct heap_books *books, struct heap_site *site)
{
    if (site->peaks_seen != books->peaks) {
        site->peaks_seen = books->peaks;
        site->usage.peak_bytes = site->usage.live_bytes;
    }
}

static inline void books_allocate(struct heap_books *books, uint32_t index, uint64_t size)
{
    struct heap_site *site = &books->sites.items[index];
    struct heap_usage *usage = &site->usage;
    site_catch_up(books, site);
    usage->allocs++;
    usage->bytes += size;
    usage->live_blocks++;
    usage->live_bytes += size;
    if (usage->live_bytes > usage->most_bytes)
        usage->most_bytes = usage->live_bytes;
    books->now.layers[site->layer] += size;
    books->now.bytes += size;
    if (books->now.bytes <= books->high.bytes)
        return;
    books->high = books->now;
    if (books->now.bytes > books->peak_bytes) {
        books->peak_bytes = books->now.bytes;
        books->peaks++;
    }
}

/* Does nothing if the site cannot hold such a block, as after records were lost. */
static inline void books_free(struct heap_books *books, uint32_t index, uint64_t size,
                              bool is_short_lived)
{
    struct heap_site *site = &books->sites.items[index];
    struct heap_usage *usage = &site->usage;
    if (usage->live_blocks == 0 || usage->live_bytes < size)
        return;
    site_catch_up(books, site);
    usage->live_blocks--;
    usage->live_bytes -= size;
    usage->short_lived += is_short_lived;
    books->now.layers[site->layer] -= size;
    books->now.bytes -= size;
}

void books_choose_moment(struct heap_books *books);

/* Forgets all but what is live, which is the peak so far. */
void books_start_afresh(struct heap_books *books);

/* Brings every site's share of the peak up to date. */
void books_settle(struct heap_books *books);
void books_release(struct heap_books *books);

void usage_add(struct heap_usage *sum, const struct heap_usage *part);

#endif
