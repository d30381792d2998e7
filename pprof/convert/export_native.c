/* Rewrites a window or some ranks as a run of our own. */
#include "pprof/convert/exports.h"
#include "pprof/convert/foreign.h"
#include "pprof/convert/native_copy.h"
#include "pprof/trace/index.h"

struct copy {
    struct excerpt *excerpt;
    struct native_copy run;
    struct copied_thread thread;
};

static void copy_event(void *state, const struct event *original)
{
    struct copy *copy = state;
    struct event event = *original;
    event.time -= copy->excerpt->from;
    native_copy_event(&copy->run, &copy->thread, &event);
}

static trace_time time_in_copy(const struct excerpt *excerpt, trace_time time)
{
    return time_within(time, excerpt->from, excerpt->to) - excerpt->from;
}

static void copy_processes(struct copy *copy)
{
    struct excerpt *excerpt = copy->excerpt;
    struct run *run = &excerpt->study->run;
    const char *origin = run_fact(run, FACT_CONVERTED_FROM);
    for (size_t i = 0; i < excerpt->trace.processes.count; i++) {
        const struct trace_process *process = &excerpt->trace.processes.items[i];
        if (!study_selects(excerpt->study, process->rank))
            continue;
        trace_writer_span(copy->run.writer, process->rank,
                          time_in_copy(excerpt, process->span_start),
                          time_in_copy(excerpt, process->span_end));
        const struct profile *profile = run_read(run, run_member(run, process->rank));
        if (!profile)
            continue;
        trace_writer_inherit(copy->run.writer, process->rank, &profile->process,
                             trace_index_find(excerpt->trace.index, process->rank)->traits);
        if (origin && strcmp(origin, "Paraver") == 0 && !excerpt->is_window)
            trace_writer_useful(
                copy->run.writer, process->rank,
                (trace_time)(profile->process.span_ticks - profile->process.span_mpi_ticks));
    }
}

static void describe_excerpt(struct copy *copy)
{
    const struct excerpt *excerpt = copy->excerpt;
    struct study *study = excerpt->study;
    trace_writer_describe(copy->run.writer, "excerpt_of", study->run.name);
    if (excerpt->is_window)
        trace_writer_describe(copy->run.writer, "excerpt_window_s",
                              pool_printf(&study->pool, "%.9f %.9f", 1e-9 * (double)excerpt->from,
                                          1e-9 * (double)excerpt->to));
    if (study->query->ranks.ranges.count)
        trace_writer_describe(copy->run.writer, FACT_EXCERPT_RANKS,
                              rank_set_text(&study->query->ranks, SIZE_MAX, &study->pool));
}

bool export_native(struct excerpt *excerpt)
{
    struct copy copy = {.excerpt = excerpt};
    if (!native_copy_open(&copy.run, excerpt->study, &excerpt->trace))
        return false;
    describe_excerpt(&copy);
    copy_processes(&copy);
    for (size_t i = 0; i < excerpt->threads.count; i++) {
        copy.thread = (struct copied_thread){.source = excerpt_thread(excerpt, i)};
        excerpt_play(excerpt, i, false, copy_event, &copy);
        copied_thread_free(&copy.thread);
    }
    return native_copy_close(&copy.run);
}
