#include "pprof/analysis/tally.h"

#include <stdlib.h>

#include "pprof/model/tree.h"
#include "pprof/util/wire.h"

static inline void add_tally(struct tallies *tallies, uint32_t row, struct tally added,
                             unsigned parts)
{
    struct tally *tally = &LIST_RESERVE(tallies->rows, (size_t)row + 1)[row];
    if (!tally->used)
        LIST_APPEND(tallies->used, row);
    tally->used = true;
    tally->calls += added.calls;
    if (parts & TALLY_EXCLUSIVE) {
        tally->child_calls += added.child_calls;
        tally->exclusive_s += added.exclusive_s;
        tally->overhead_s += added.overhead_s;
    }
    if (parts & TALLY_INCLUSIVE)
        tally->inclusive_s += added.inclusive_s;
}

static void add_counter(struct tallies *tallies, uint32_t row, size_t counter,
                        struct counter_sum added, unsigned parts)
{
    if (counter >= COUNTER_LIMIT || !added.measured)
        return;
    if (counter >= tallies->counter_count)
        tallies->counter_count = counter + 1;
    struct counter_sum *sum = &LIST_RESERVE(tallies->counters[counter], (size_t)row + 1)[row];
    sum->measured = true;
    if (parts & TALLY_EXCLUSIVE)
        add_count(&sum->exclusive, added.exclusive);
    if (parts & TALLY_INCLUSIVE)
        add_count(&sum->inclusive, added.inclusive);
}

void tallies_add_node(struct tallies *tallies, uint32_t row, const struct profile *profile,
                      const struct thread *thread, size_t node, unsigned parts)
{
    const struct node *measured = &thread->nodes[node];
    struct tally tally = {
        .calls = measured->calls,
        .child_calls = measured->child_calls,
        .exclusive_s = profile_seconds(profile, measured->own_ticks),
        .inclusive_s = profile_seconds(profile, measured->ticks),
        .overhead_s = (double)measured->calls * profile->process.timer_cost_s,
    };
    add_tally(tallies, row, tally, parts);
    for (size_t i = 0; thread->exclusive_counts && i < profile->counters.count; i++) {
        size_t at = node * profile->counters.count + i;
        struct counter_sum sum = {thread->exclusive_counts[at], thread->inclusive_counts[at], true};
        add_counter(tallies, row, profile->counters.items[i], sum, parts);
    }
}

void tallies_add_row(struct tallies *tallies, uint32_t row, const struct tallies *source,
                     uint32_t source_row, unsigned parts)
{
    add_tally(tallies, row, source->rows.items[source_row], parts);
    for (size_t i = 0; i < source->counter_count; i++)
        add_counter(tallies, row, i, tallies_counter(source, source_row, i), parts);
}

struct counter_sum tallies_counter(const struct tallies *tallies, uint32_t row, size_t counter)
{
    return row < tallies->counters[counter].capacity ? tallies->counters[counter].items[row]
                                                     : (struct counter_sum){0};
}

void tallies_encode(const struct tallies *tallies, struct buffer *out)
{
    encode_uint(out, tallies->counter_count);
    encode_uint(out, tallies->used.count);
    for (size_t i = 0; i < tallies->used.count; i++) {
        uint32_t row = tallies->used.items[i];
        encode_uint(out, row);
        WIRE_PUT(out, tallies->rows.items[row]);
        for (size_t counter = 0; counter < tallies->counter_count; counter++) {
            struct counter_sum sum = tallies_counter(tallies, row, counter);
            WIRE_PUT(out, sum);
        }
    }
}

void tallies_merge(struct tallies *tallies, struct cursor *in, const uint32_t *row_of,
                   const struct renumbering *numbers)
{
    const unsigned parts = TALLY_EXCLUSIVE | TALLY_INCLUSIVE;
    size_t counter_count = decode_uint(in);
    for (size_t left = decode_count(in); left > 0; left--) {
        uint32_t row = row_of[decode_uint(in)];
        struct tally tally;
        WIRE_TAKE(in, tally);
        add_tally(tallies, row, tally, parts);
        for (size_t counter = 0; counter < counter_count; counter++) {
            struct counter_sum sum;
            WIRE_TAKE(in, sum);
            add_counter(tallies, row, numbers->counters.items[counter], sum, parts);
        }
    }
}

void tallies_clear(struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->used.count; i++) {
        uint32_t row = tallies->used.items[i];
        tallies->rows.items[row] = (struct tally){0};
        for (size_t counter = 0; counter < tallies->counter_count; counter++)
            if (row < tallies->counters[counter].capacity)
                tallies->counters[counter].items[row] = (struct counter_sum){0};
    }
    tallies->used.count = 0;
}

void tallies_free(struct tallies *tallies)
{
    free(tallies->rows.items);
    free(tallies->used.items);
    for (size_t i = 0; i < tallies->counter_count; i++)
        free(tallies->counters[i].items);
}
