/* Feeds a report its blocks of rows. To share that work, each part makes the whole report again on
 * its own ranks, and hands back the rendered rows or, under --total, its sums. */
#include "pprof/analysis/pass.h"
#include "pprof/util/units.h"
#include "pprof/util/wire.h"

struct gathering {
    struct study *study;
    const struct gatherer *gatherer;
    void *state;
};

static void emit_rows(const struct gathering *gathering, const struct profile *profile,
                      const struct thread *thread)
{
    if (gathering->study->query->total)
        return;
    struct pool pool = {0};
    struct origin origin = {
        .rank = count_cell(profile->rank),
        .thread = thread ? count_cell(thread->number) : EMPTY_CELL,
        .thread_name = text_cell(thread && *thread->name ? thread->name : NULL),
        .heading = pool_printf(&pool, "Rank %u on %s", profile->rank,
                               study_host(gathering->study, profile->process.host)),
    };
    if (thread && profile->threads.count > 1)
        origin.heading =
            pool_printf(&pool, *thread->name ? "%s, thread %u (%s)" : "%s, thread %u%s",
                        origin.heading, thread->number, thread->name);
    else if (!thread && gathering->gatherer->add_thread && profile->threads.count > 1)
        origin.heading =
            pool_printf(&pool, "%s, total of %zu threads", origin.heading, profile->threads.count);
    gathering->gatherer->emit(gathering->state, &origin);
    pool_free(&pool);
}

static void gather_here(const struct gathering *gathering, size_t position, size_t end)
{
    struct study *study = gathering->study;
    const struct gatherer *gatherer = gathering->gatherer;
    const char *by = study->query->by;
    bool by_rank = gatherer->add_rank || (by ? strcmp(by, "rank") == 0 : gatherer->usually_by_rank);
    for (const struct profile *profile; position < end && !sink_is_closed(study->sink) &&
                                        (profile = study_next(study, &position));) {
        if (gatherer->add_rank)
            gatherer->add_rank(gathering->state, profile);
        for (size_t i = 0; gatherer->add_thread && i < profile->threads.count; i++) {
            gatherer->add_thread(gathering->state, profile, &profile->threads.items[i]);
            if (!by_rank)
                emit_rows(gathering, profile, &profile->threads.items[i]);
        }
        if (by_rank)
            emit_rows(gathering, profile, NULL);
    }
}

static void remake_report(struct study *part, struct cursor setup, struct buffer *out)
{
    const struct fragment_methods *fragments = part->whole->sink->fragments;
    part->sink = fragments->open(part->whole->sink, setup, part->messages);
    part->gathered = out;
    part->whole->remake(part);
    fragments->close(part->sink, out);
}

const struct pass rows_pass = {.name = "rows", .gather = remake_report, .small_blocks = true};
const struct pass total_pass = {.name = "total", .gather = remake_report};

static bool merge_rows(void *state, struct block_result *result)
{
    const struct gathering *gathering = state;
    struct sink *sink = gathering->study->sink;
    struct table *table = gathering->gatherer->table;
    size_t rows = decode_uint(&result->content);
    if (sink->fragments->splice(sink, table, result->content))
        table->rows_out += rows;
    else
        gather_here(gathering, result->first_position, result->end_position);
    return !sink_is_closed(sink);
}

static bool merge_total(void *state, struct block_result *result)
{
    const struct gathering *gathering = state;
    gathering->gatherer->merge(gathering->state, &result->content, result->numbers);
    return true;
}

static bool share(struct gathering *gathering)
{
    struct study *study = gathering->study;
    bool total = study->query->total;
    if (!study->remake || !study->sink->fragments ||
        !(total ? gathering->gatherer->merge != NULL : gathering->gatherer->table != NULL))
        return false;
    struct buffer setup = {0};
    study->sink->fragments->describe(study->sink, &setup);
    bool shared = study_share(study, total ? &total_pass : &rows_pass, &setup,
                              total ? merge_total : merge_rows, gathering);
    buffer_free(&setup);
    return shared;
}

void study_gather(struct study *study, const struct gatherer *gatherer, void *state)
{
    struct gathering gathering = {study, gatherer, state};
    if (!share(&gathering))
        gather_here(&gathering, 0, SIZE_MAX);
    if (study->whole && study->query->total) {
        gatherer->encode(state, study->gathered);
    } else if (study->whole) {
        encode_uint(study->gathered, gatherer->table->rows_out);
    } else if (study->query->total) {
        size_t ranks = study->survey.rank_count;
        const char *heading =
            pool_printf(&study->pool, "Total of %zu rank%s", ranks, plural(ranks));
        gatherer->emit(state, &(struct origin){.heading = heading});
    }
}

bool study_finish_empty(const struct study *study, struct table *table)
{
    return table_finish(table) == 0 && !study->whole && !sink_is_closed(study->sink);
}
