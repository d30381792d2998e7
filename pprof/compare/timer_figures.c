/* A run's figures, from its call trees. */
#include <stdlib.h>

#include "pprof/analysis/group_filter.h"
#include "pprof/analysis/pass.h"
#include "pprof/compare/figures.h"

struct reading {
    struct figures *figures;
    struct study *study;
    bool by_path;
    const struct profile *profile;
    LIST(uint32_t) row_of_name; /* 0 while unknown */
    LIST(uint32_t) row_of_node;
    double totals[QUANTITY_LIMIT], start_and_end[QUANTITY_LIMIT]; /* of the rank */
};

static uint32_t row_for(struct reading *reading, uint32_t parent, uint32_t name_index)
{
    uint32_t *known = &LIST_RESERVE(reading->row_of_name, (size_t)name_index + 1)[name_index];
    if (parent == NO_INDEX && *known)
        return *known;
    const struct name *name = study_name(reading->study, name_index);
    uint32_t row = rows_index(&reading->figures->rows, (struct row){parent, name->text, name->group,
                                                                    name->starts_or_ends_mpi});
    if (parent == NO_INDEX)
        *known = row;
    return row;
}

static void add_own(struct reading *reading, uint32_t row, size_t quantity, double value)
{
    figures_add(reading->figures, row, quantity, value);
    reading->totals[quantity] += value;
    if (rows_at(&reading->figures->rows, row)->starts_or_ends_mpi)
        reading->start_and_end[quantity] += value;
}

static void add_bytes(struct reading *reading, uint32_t row, enum quantity way, uint64_t bytes)
{
    add_own(reading, row, way, (double)bytes);
    add_own(reading, row, QUANTITY_BYTES, (double)bytes);
}

static void add_node(struct reading *reading, uint32_t row, const struct thread *thread,
                     size_t index)
{
    const struct profile *profile = reading->profile;
    const struct node *node = &thread->nodes[index];
    bool counts_inclusive = reading->by_path || node->outermost;
    add_own(reading, row, QUANTITY_CALLS, (double)node->calls);
    add_own(reading, row, QUANTITY_EXCLUSIVE, profile_seconds(profile, node->own_ticks));
    if (counts_inclusive)
        figures_add(reading->figures, row, QUANTITY_INCLUSIVE,
                    profile_seconds(profile, node->ticks));
    if (node->mpi) {
        add_bytes(reading, row, QUANTITY_SENT, node->mpi->bytes_sent);
        add_bytes(reading, row, QUANTITY_RECEIVED, node->mpi->bytes_received);
    }
    for (size_t i = 0; thread->exclusive_counts && i < profile->counters.count; i++) {
        size_t counter = profile->counters.items[i], at = index * profile->counters.count + i;
        if (counter >= COUNTER_LIMIT)
            continue;
        unsigned flags = catalog_counter_flags(&reading->study->run.catalog, counter);
        double divisor = flags & COUNTER_NANOSECONDS ? 1e9 : 1;
        add_own(reading, row, quantity_of_counter(counter, false),
                (double)thread->exclusive_counts[at] / divisor);
        if (counts_inclusive)
            figures_add(reading->figures, row, quantity_of_counter(counter, true),
                        (double)thread->inclusive_counts[at] / divisor);
    }
}

static void add_thread(struct reading *reading, const struct thread *thread)
{
    uint32_t *row_of_node = LIST_RESERVE(reading->row_of_node, thread->node_count);
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        uint32_t parent = reading->by_path && i > 0 ? row_of_node[node->parent] : NO_INDEX;
        row_of_node[i] = parent;
        if (!node->visible || !group_filter_keeps(reading->study, node->name))
            continue;
        row_of_node[i] = row_for(reading, parent, node->name);
        add_node(reading, row_of_node[i], thread, i);
    }
}

/* These are known for a routine, but not for a path. */
static void add_bytes_of_routines(struct reading *reading)
{
    const struct profile *profile = reading->profile;
    for (size_t i = 0; i < profile->stated_bytes.count; i++) {
        const struct stated_bytes *stated = &profile->stated_bytes.items[i];
        if (group_filter_keeps(reading->study, stated->routine))
            add_bytes(reading, row_for(reading, NO_INDEX, stated->routine),
                      stated->received ? QUANTITY_RECEIVED : QUANTITY_SENT, stated->bytes);
    }
    for (size_t i = 0; i < profile->io.count; i++) {
        const struct io_record *record = &profile->io.items[i];
        if (group_filter_keeps(reading->study, record->routine))
            add_own(reading, row_for(reading, NO_INDEX, record->routine), QUANTITY_FILE_BYTES,
                    (double)record->bytes);
    }
}

static void add_total(struct reading *reading, size_t quantity, size_t own)
{
    double total = reading->totals[own];
    figures_add(reading->figures, ROW_TOTAL, quantity, total);
    figures_add(reading->figures, ROW_WORKING_TOTAL, quantity, total - reading->start_and_end[own]);
}

static void add_rank(struct reading *reading)
{
    const struct profile *profile = reading->profile;
    memset(reading->totals, 0, sizeof reading->totals);
    memset(reading->start_and_end, 0, sizeof reading->start_and_end);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        add_thread(reading, reading->by_path ? thread_call_tree(thread) : thread);
    }
    if (!reading->by_path)
        add_bytes_of_routines(reading);

    double measured_s = profile_seconds(profile, profile_measured_ticks(profile));
    if (reading->study->query->groups.list.count == 0)
        reading->totals[QUANTITY_EXCLUSIVE] = measured_s;
    add_total(reading, QUANTITY_INCLUSIVE, QUANTITY_EXCLUSIVE);
    for (size_t quantity = 0; quantity < reading->figures->quantity_count; quantity++) {
        bool is_inclusive = quantity >= QUANTITY_COUNTERS && (quantity - QUANTITY_COUNTERS) % 2;
        if (quantity != QUANTITY_INCLUSIVE)
            add_total(reading, quantity, quantity - is_inclusive);
    }
    figures_end_rank(reading->figures, profile->rank,
                     measured_s - profile_seconds(profile, profile->threads.items[0].mpi_ticks));
}

static void add_ranks(struct figures *figures, struct study *study, bool by_path)
{
    struct reading reading = {.figures = figures, .study = study, .by_path = by_path};
    for (size_t position = 0; (reading.profile = study_next(study, &position));)
        add_rank(&reading);
    free(reading.row_of_name.items);
    free(reading.row_of_node.items);
}

static void gather(struct study *part, struct cursor setup, struct buffer *out)
{
    struct figures figures;
    figures_init(&figures);
    add_ranks(&figures, part, decode_uint(&setup));
    figures_encode(&figures, out);
    figures_free(&figures);
}

static bool merge(void *figures, struct block_result *result)
{
    figures_merge(figures, &result->content, result->numbers->counters.items);
    return true;
}

void figures_of_timers(struct figures *figures, struct study *study, bool by_path)
{
    /* Only threads share it, since a comparison's studies are not those of the command. */
    static const struct pass pass = {.name = "figures", .gather = gather};
    struct buffer setup = {0};
    encode_uint(&setup, by_path);
    if (!study_share(study, &pass, &setup, merge, figures))
        add_ranks(figures, study, by_path);
    buffer_free(&setup);
}
