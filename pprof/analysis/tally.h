/* Sums of call tree nodes, in rows that the caller numbers. */
#ifndef PPROF_ANALYSIS_TALLY_H
#define PPROF_ANALYSIS_TALLY_H

#include "pprof/model/profile.h"
#include "pprof/model/renumbering.h"

struct tally {
    uint64_t calls, child_calls;
    double exclusive_s, inclusive_s;
    double overhead_s;
    bool used;
};

struct counter_sum {
    int64_t exclusive, inclusive;
    bool measured;
};

/* All zeros is empty. */
struct tallies {
    LIST(struct tally) rows;
    LIST(uint32_t) used; /* the rows that anything was added to, in order of arrival */
    LIST(struct counter_sum) counters[COUNTER_LIMIT]; /* each numbered like the rows */
    size_t counter_count;
};

/* Which values of a node go into a row. */
enum tally_part {
    TALLY_EXCLUSIVE = 1,
    TALLY_INCLUSIVE = 2
};

void tallies_add_node(struct tallies *tallies, uint32_t row, const struct profile *profile,
                      const struct thread *thread, size_t node, unsigned parts);
void tallies_add_row(struct tallies *tallies, uint32_t row, const struct tallies *source,
                     uint32_t source_row, unsigned parts);

/* The parts to add where a row is a name: under recursion, inclusive values count once. */
static inline unsigned flat_parts(bool outermost)
{
    return TALLY_EXCLUSIVE | (outermost ? TALLY_INCLUSIVE : 0);
}

struct counter_sum tallies_counter(const struct tallies *tallies, uint32_t row, size_t counter);

/* `row_of` gives the row here for each of the encoded ones. */
void tallies_encode(const struct tallies *tallies, struct buffer *out);
void tallies_merge(struct tallies *tallies, struct cursor *in, const uint32_t *row_of,
                   const struct renumbering *numbers);

/* Takes time for the used rows only. */
void tallies_clear(struct tallies *tallies);
void tallies_free(struct tallies *tallies);

#endif
