#include "pprof/sample/reports.h"

#include <string.h>

#include "pprof/analysis/runtimes.h"
#include "pprof/sample/store.h"
#include "pprof/util/units.h"

#define ROWS_FOR_PEOPLE 20
#define MOST_RANKS_SHOWN 8
#define MOST_BYTES_UNASKED ((uint64_t)8 << 20)

struct sample_reader *sampled_reader(const struct sampled *sampled, size_t thread, unsigned reading)
{
    return sample_reader_open(&sampled->samples, thread, sampled->period.from,
                              sampled->period.to - 1, reading);
}

bool sampled_order(struct sampled *sampled, struct table *table, const char *usual)
{
    if (!table_choose_order(table, usual, sampled->study->messages))
        return false;
    if (!table->limit && sampled->study->sink->for_people)
        table->limit = ROWS_FOR_PEOPLE;
    return true;
}

void sampled_flush(struct sampled *sampled, struct table *table, const char *heading)
{
    if (table->limit && !sampled->study->query->limit && table_rows(table) > table->limit)
        messages_add(sampled->study->messages, SEVERITY_HINT,
                     "these are the first %d rows; -n N shows more, and --format csv all",
                     ROWS_FOR_PEOPLE);
    if (table_rows(table))
        table_flush(table, heading);
}

static struct origin origin_of(struct sampled *sampled, const struct profile *profile,
                               const struct sample_thread *thread, size_t thread_count)
{
    struct pool *pool = &sampled->study->pool;
    struct origin origin = {.rank = count_cell(profile->rank),
                            .heading =
                                pool_printf(pool, "Rank %u on %s", profile->rank,
                                            study_host(sampled->study, profile->process.host))};
    if (thread) {
        origin.thread = count_cell(thread->number);
        origin.thread_name = text_cell(*thread->name ? thread->name : NULL);
    }
    if (thread && (thread_count > 1 || thread->number))
        origin.heading = pool_printf(pool, *thread->name ? "%s, thread %u (%s)" : "%s, thread %u%s",
                                     origin.heading, thread->number, thread->name);
    return origin;
}

void sampled_gather(struct sampled *sampled, const struct sample_gatherer *gatherer, void *state)
{
    struct study *study = sampled->study;
    const struct sample_thread *threads = sampled->samples.threads.items;
    const char *by = study->query->by;
    bool by_rank = by ? strcmp(by, "rank") == 0 : gatherer->usually_by_rank;
    size_t position = 0, first = 0, count = sampled->samples.threads.count, ranks = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        while (first < count && threads[first].rank < profile->rank)
            first++;
        size_t end = first;
        while (end < count && threads[end].rank == profile->rank)
            end++;
        for (size_t i = first; i < end; i++) {
            gatherer->add_thread(state, profile, i);
            if (sampled->is_total || (by_rank && i + 1 < end))
                continue;
            struct origin origin =
                origin_of(sampled, profile, by_rank ? NULL : &threads[i], end - first);
            gatherer->emit(state, &origin);
        }
        ranks += end > first;
    }
    if (sampled->is_total)
        gatherer->emit(state,
                       &(struct origin){.heading = pool_printf(&study->pool, "Total of %zu rank%s",
                                                               ranks, plural(ranks))});
}

static bool open_samples(struct sampled *sampled)
{
    struct study *study = sampled->study;
    bool has_window = query_has_window(&study->query->trace);
    sampled->period = (struct period_of_trace){0, INT64_MAX};
    sampled->naming = (struct naming){.study = study, .samples = &sampled->samples};
    /* What the trace has to say of itself, the study's window has said. */
    if (has_window && (!trace_open(&sampled->trace, &study->run, study->messages) ||
                       !period_of_query(&study->query->trace, sampled->trace.end, &sampled->period,
                                        study->messages)))
        return false;
    return samples_open(&sampled->samples, &study->run, has_window ? &sampled->trace : NULL,
                        &study->query->ranks, study->messages);
}

static bool is_too_long_for_people(const struct study *study)
{
    const struct query *query = study->query;
    if (!study->sink->for_people || query->ranks.ranges.count || query->by ||
        study->run.members.count <= MOST_RANKS_SHOWN)
        return false;
    messages_add(study->messages, SEVERITY_HINT,
                 "the ranks are added up; name one, as in `pprof samples 0`, or use --by rank");
    return true;
}

bool report_samples(struct study *study)
{
    const struct sample_query *query = &study->query->samples;
    if (query->lines + query->tree + query->objects > 1)
        return FAIL(study->messages, "give only one of --lines, --tree and --objects");
    if (!query->tree && (study->query->depth || study->query->threshold > 0))
        return FAIL(study->messages, "--depth and --threshold go with --tree; -n N limits rows");
    struct sampled sampled = {.study = study};
    bool made = open_samples(&sampled);
    if (made) {
        sampled.is_total = study->query->total || is_too_long_for_people(study);
        made = (query->lines     ? report_sampled_lines
                : query->tree    ? report_sampled_tree
                : query->objects ? report_sampled_objects
                                 : report_sampled_functions)(&sampled);
    }
    naming_free(&sampled.naming);
    samples_close(&sampled.samples);
    if (sampled.trace.run)
        trace_close(&sampled.trace);
    return made;
}

static bool is_small(const struct run *run)
{
    struct stream_index streams;
    stream_index_open(&streams, run, CHUNK_SAMPLES);
    uint64_t size = 0;
    for (size_t i = 0; i < streams.chunks.count; i++)
        size += streams.chunks.items[i].header.size;
    stream_index_close(&streams);
    return size <= MOST_BYTES_UNASKED;
}

void samples_resolve_all(struct study *study, struct messages *problems)
{
    const char *setting = run_fact(&study->run, "setting.sample");
    if (!setting || strcmp(setting, "on") != 0 || (!problems && !is_small(&study->run)))
        return;
    struct messages unwanted = {0};
    struct samples samples;
    struct naming naming = {.study = study, .samples = &samples};
    samples_open(&samples, &study->run, NULL, &study->query->ranks, &unwanted);
    for (uint32_t stack = 0; stack < samples.stacks.count; stack++) {
        const char *problem = naming_frames(&naming, stack)->problem;
        if (problem && problems && is_worth_a_note(naming_module(&naming, stack)) &&
            strcmp(naming_function(&naming, stack), "_start") != 0)
            messages_add(problems, SEVERITY_NOTE, "%s", problem);
    }
    for (size_t i = 0; i < samples.threads.count; i++) {
        struct sample_reader *reader =
            sample_reader_open(&samples, i, 0, INT64_MAX, SAMPLES_OF_DATA);
        for (const struct sample *sample; (sample = sample_reader_next(reader));)
            naming_object(&naming, sample);
        sample_reader_close(reader);
    }
    naming_free(&naming);
    samples_close(&samples);
    messages_clear(&unwanted);
}
