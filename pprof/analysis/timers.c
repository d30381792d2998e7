#include "pprof/analysis/timers.h"

#include <stdlib.h>

#include "pprof/analysis/group_filter.h"
#include "pprof/analysis/pass.h"
#include "pprof/analysis/sites.h"
#include "pprof/model/functions.h"

static uint32_t name_with_location(struct study *study, const struct node *node)
{
    struct place place = place_of_call(study, node->mpi->frames, node->mpi->frame_count);
    struct pool pool = {0};
    const char *suffix = pool_printf(&pool, " [%s]", place_text(place.frame, &pool));
    uint32_t index = catalog_extend_name(&study->run.catalog, node->name, suffix);
    pool_free(&pool);
    return index;
}

static uint32_t function_with_location(struct study *study, uint32_t name)
{
    const struct function_info *info = catalog_function(&study->run.catalog, name);
    if (!info)
        return name;
    struct pool pool = {0};
    uint32_t index = catalog_extend_name(&study->run.catalog, name, function_suffix(info, &pool));
    pool_free(&pool);
    return index;
}

static uint32_t row_of(struct study *study, const struct node *node)
{
    if (!study->query->locations)
        return node->name;
    return node->mpi ? name_with_location(study, node) : function_with_location(study, node->name);
}

void timers_add_thread(struct study *study, struct tallies *tallies, const struct profile *profile,
                       const struct thread *thread)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        if (!node->visible || !group_filter_keeps(study, node->name))
            continue;
        tallies_add_node(tallies, row_of(study, node), profile, thread, i,
                         flat_parts(node->outermost));
    }
}

void timer_block_add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    struct timer_block *block = state;
    timers_add_thread(block->study, &block->tallies, profile, thread);
    block->root_s += profile_seconds(profile, thread->nodes[0].ticks);
}

void timer_block_encode(void *state, struct buffer *out)
{
    const struct timer_block *block = state;
    encode_real(out, block->root_s);
    tallies_encode(&block->tallies, out);
}

void timer_block_merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct timer_block *block = state;
    block->root_s += decode_real(in);
    tallies_merge(&block->tallies, in, numbers->names.items, numbers);
}

void timer_block_clear(struct timer_block *block)
{
    tallies_clear(&block->tallies);
    block->root_s = 0;
}

static void add_part(struct timer_totals *totals, struct tallies *part, uint32_t rank)
{
    size_t source = totals->part_ranks.count;
    LIST_APPEND(totals->part_ranks, rank);
    LIST_RESERVE(totals->exclusive_s, part->rows.capacity);
    for (size_t i = 0; i < part->used.count; i++) {
        uint32_t name = part->used.items[i];
        tallies_add_row(&totals->sums, name, part, name, TALLY_EXCLUSIVE | TALLY_INCLUSIVE);
        struct spread *spread = &totals->exclusive_s.items[name];
        spread_pad(spread, source);
        spread_add(spread, part->rows.items[name].exclusive_s, source);
    }
    tallies_clear(part);
}

static void add_ranks(struct timer_totals *totals, struct study *study, enum part_kind kind)
{
    struct tallies part = {0};
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        for (size_t i = 0; i < profile->threads.count; i++) {
            const struct thread *thread = &profile->threads.items[i];
            timers_add_thread(study, &part, profile, thread);
            totals->root_s += profile_seconds(profile, thread->nodes[0].ticks);
            if (kind == PART_THREAD || i + 1 == profile->threads.count)
                add_part(totals, &part, profile->rank);
        }
    }
    tallies_free(&part);
}

static void gather_totals(struct study *part, struct cursor setup, struct buffer *out)
{
    struct timer_totals totals = {0};
    add_ranks(&totals, part, (enum part_kind)decode_uint(&setup));
    WIRE_PUT(out, totals.root_s);
    tallies_encode(&totals.sums, out);
    encode_uint(out, totals.sums.used.count);
    for (size_t i = 0; i < totals.sums.used.count; i++) {
        encode_uint(out, totals.sums.used.items[i]);
        WIRE_PUT(out, totals.exclusive_s.items[totals.sums.used.items[i]]);
    }
    for (size_t i = 0; i < totals.part_ranks.count; i++)
        encode_uint(out, totals.part_ranks.items[i]);
    timer_totals_free(&totals);
}

const struct pass timers_pass = {.name = "timers", .gather = gather_totals};

static bool merge_totals(void *state, struct block_result *result)
{
    struct timer_totals *totals = state;
    struct cursor *in = &result->content;
    const uint32_t *names = result->numbers->names.items;
    double root_s;
    WIRE_TAKE(in, root_s);
    totals->root_s += root_s;
    tallies_merge(&totals->sums, in, names, result->numbers);
    LIST_RESERVE(totals->exclusive_s, totals->sums.rows.capacity);
    for (size_t left = decode_count(in); left > 0; left--) {
        struct spread *spread = &totals->exclusive_s.items[names[decode_uint(in)]], added;
        WIRE_TAKE(in, added);
        spread_pad(spread, totals->part_ranks.count);
        spread_merge(spread, &added, totals->part_ranks.count);
    }
    while (cursor_left(in))
        LIST_APPEND(totals->part_ranks, (uint32_t)decode_uint(in));
    return true;
}

void timer_totals_compute(struct timer_totals *totals, struct study *study, enum part_kind kind)
{
    struct buffer setup = {0};
    encode_uint(&setup, kind);
    if (!study_share(study, &timers_pass, &setup, merge_totals, totals))
        add_ranks(totals, study, kind);
    buffer_free(&setup);
    for (size_t i = 0; i < totals->sums.used.count; i++)
        spread_pad(&totals->exclusive_s.items[totals->sums.used.items[i]],
                   totals->part_ranks.count);
}

void timer_totals_free(struct timer_totals *totals)
{
    tallies_free(&totals->sums);
    free(totals->exclusive_s.items);
    free(totals->part_ranks.items);
}

void sort_keys_add(struct table *table)
{
    static const struct column keys[] = {
        {.sort_key = "excl_per_call_s"},
        {.sort_key = "incl_per_call_s"},
        {.sort_key = "stddev_s"},
        {.sort_key = "overhead"},
    };
    table_add_columns(table, keys, COUNT_OF(keys));
}

void sort_keys_put(struct table *table, const struct tally *tally, double deviation)
{
    TABLE_PUT(table, ratio_cell(tally->exclusive_s, (double)tally->calls),
              ratio_cell(tally->inclusive_s, (double)tally->calls), real_cell(deviation),
              ratio_cell(tally->overhead_s, tally->inclusive_s));
}

double timer_deviation(const struct timer_totals *totals, uint32_t name)
{
    return name < totals->exclusive_s.capacity ? spread_deviation(&totals->exclusive_s.items[name])
                                               : 0;
}
