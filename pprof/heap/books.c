#include "pprof/heap/books.h"

#include <stdlib.h>

void books_choose_moment(struct heap_books *books)
{
    for (size_t i = 0; i < books->sites.count; i++)
        books->sites.items[i].usage.chosen_bytes = books->sites.items[i].usage.live_bytes;
}

void books_start_afresh(struct heap_books *books)
{
    for (size_t i = 0; i < books->sites.count; i++) {
        struct heap_usage *usage = &books->sites.items[i].usage;
        *usage = (struct heap_usage){.live_blocks = usage->live_blocks,
                                     .live_bytes = usage->live_bytes,
                                     .most_bytes = usage->live_bytes};
    }
    books->high = books->now;
    books->peak_bytes = books->now.bytes;
    books->peaks++;
}

void books_settle(struct heap_books *books)
{
    for (size_t i = 0; i < books->sites.count; i++)
        site_catch_up(books, &books->sites.items[i]);
}

void books_release(struct heap_books *books)
{
    free(books->sites.items);
    free(books->frames.items);
    free(books->stacks.items);
}

void usage_add(struct heap_usage *sum, const struct heap_usage *part)
{
    sum->allocs += part->allocs;
    sum->bytes += part->bytes;
    sum->live_blocks += part->live_blocks;
    sum->live_bytes += part->live_bytes;
    sum->peak_bytes += part->peak_bytes;
    sum->most_bytes += part->most_bytes;
    sum->chosen_bytes += part->chosen_bytes;
    sum->short_lived += part->short_lived;
    sum->mapped_bytes += part->mapped_bytes;
}
