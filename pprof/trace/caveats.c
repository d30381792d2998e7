#include "pprof/trace/caveats.h"

#include <stdlib.h>

#include "pprof/trace/tables.h"
#include "pprof/util/rank_set.h"
#include "pprof/util/units.h"

bool explain_lack_of_trace(const struct run *run, const struct trace_index *index,
                           struct messages *messages)
{
    if (index && index->streams.chunks.count)
        return FAIL(messages,
                    "no part of the trace in %s can be read: it is damaged, or its ranks left no "
                    "profile; run the program again with `profrun --trace`",
                    run->folder);
    return FAIL(messages,
                "%s has no trace, and a profile does not say when things happened; run the program "
                "with `profrun --trace`",
                run->folder);
}

/* NULL if no rank has one of the traits and none of those in `unless`. */
static const char *ranks_with(const struct trace_index *index, unsigned traits, unsigned unless,
                              struct pool *pool)
{
    struct rank_set ranks = {0};
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        if (process->traits & traits && !(process->traits & unless))
            rank_set_add(&ranks, process->rank, process->rank);
    }
    const char *phrase = ranks.ranges.count ? rank_set_phrase(&ranks, pool) : NULL;
    rank_set_free(&ranks);
    return phrase;
}

static void warn_about_damage(const struct trace_index *index, const struct run *run,
                              struct messages *messages, struct pool *pool)
{
    struct rank_set unread = {0}, untraced = {0}, late = {0};
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        if (process->traits & TRAIT_DAMAGED)
            messages_add(messages, SEVERITY_DAMAGE,
                         "%s: a part of the trace of rank %u %s; its time belongs to no timer",
                         run->folder, process->rank, process->problem);
        for (size_t stream = 0; stream < process->stream_count; stream++)
            if (process->streams[stream].late_count)
                rank_set_add(&late, process->rank, process->rank);
    }
    for (size_t i = 0; i < index->streams.streams.count; i++) {
        uint32_t rank = index->streams.streams.items[i].rank;
        if (rank <= INT32_MAX && !trace_index_find(index, rank))
            rank_set_add(&unread, rank, rank);
    }
    for (size_t i = 0; i < run->members.count; i++) {
        uint32_t rank = run->members.items[i].rank;
        if (!trace_index_find(index, rank) && !rank_set_has(&unread, rank))
            rank_set_add(&untraced, rank, rank);
    }
    if (unread.ranges.count)
        messages_add(messages, SEVERITY_LOSS,
                     "%s: the trace of %s is left out, since it is damaged or lacks its profile",
                     run->folder, rank_set_phrase(&unread, pool));
    if (untraced.ranges.count)
        messages_add(messages, SEVERITY_NOTE, "the trace has no events of %s",
                     rank_set_phrase(&untraced, pool));
    if (late.ranges.count)
        messages_add(messages, SEVERITY_WARNING,
                     "the trace of %s goes on after the last profile, so timers that were new by "
                     "then are shown as " LATE_TIMER_NAME " or " LATE_MPI_NAME,
                     rank_set_phrase(&late, pool));
    rank_set_free(&unread);
    rank_set_free(&untraced);
    rank_set_free(&late);
}

static void note_flushes(const struct trace_index *index, struct messages *messages)
{
    uint64_t count = 0;
    double total_s = 0, most_s = 0;
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        for (const struct stream_frames *stream = process->streams;
             stream < process->streams + process->stream_count; stream++) {
            double seconds = 0;
            for (size_t frame = 0; frame < stream->frame_count; frame++) {
                count += stream->frames[frame].flushes;
                seconds += (double)stream->frames[frame].flush_ticks;
            }
            seconds *= process->clock.ns_per_tick / 1e9;
            total_s += seconds;
            most_s = seconds > most_s ? seconds : most_s;
        }
    }
    if (count)
        messages_add(messages, SEVERITY_NOTE,
                     "writing the trace took %s in %s flush%s, at most %s on one thread; that time "
                     "is in the timers that were open, and `pprof timeline` shows where",
                     readable_seconds(total_s).text, readable_count(count).text,
                     count == 1 ? "" : "es", readable_seconds(most_s).text);
}

static void note_corrections(const struct trace_index *index, struct messages *messages,
                             struct pool *pool)
{
    struct rank_set ranks = {0};
    trace_time largest = 0;
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        for (size_t knot = 0; knot < process->clock.knot_count; knot++) {
            trace_time shift = llabs(process->clock.knots[knot].shift);
            largest = shift > largest ? shift : largest;
        }
        if (process->clock.knot_count)
            rank_set_add(&ranks, process->rank, process->rank);
    }
    if (largest)
        messages_add(messages, SEVERITY_NOTE,
                     "the clocks disagreed, so times of %s were moved by up to %s, for no "
                     "message to arrive before it leaves",
                     rank_set_phrase(&ranks, pool), readable_seconds((double)largest / 1e9).text);
    rank_set_free(&ranks);
}

void warn_about_trace(const struct trace_index *index, const struct run *run,
                      struct messages *messages)
{
    const unsigned cut = TRAIT_KEPT_FIRST | TRAIT_KEPT_LAST;
    struct pool pool = {0};
    const char *ranks;
    warn_about_damage(index, run, messages, &pool);
    for (unsigned trait = TRAIT_KEPT_FIRST; trait <= TRAIT_KEPT_LAST; trait *= 2)
        if ((ranks = ranks_with(index, trait, 0, &pool)))
            messages_add(messages, SEVERITY_WARNING,
                         "the trace of %s reached its size bound, and holds only the %s events; "
                         "raise --trace-limit, or see `pprof estimate` for a filter",
                         ranks, trait == TRAIT_KEPT_FIRST ? "first" : "last");
    if ((ranks = ranks_with(index, TRAIT_HAS_GAPS, cut, &pool)))
        messages_add(messages, SEVERITY_NOTE,
                     "%s had tracing off for a part of the time, which belongs to no timer", ranks);
    if ((ranks = ranks_with(index, TRAIT_FILTERED, cut | TRAIT_DAMAGED, &pool)))
        messages_add(messages, SEVERITY_NOTE,
                     "the trace of %s is filtered: it lacks calls that the profile has, and the "
                     "time of a filtered call belongs to its caller",
                     ranks);
    note_flushes(index, messages);
    note_corrections(index, messages, &pool);
    pool_free(&pool);
}
