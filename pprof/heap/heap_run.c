#include "pprof/heap/heap_run.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/model/status.h"

#define TIME_TO_START_AND_END_S 0.5

/* That of a killed rank can be later than all else that is known of it. */
static double time_of_last_event(struct heap_run *run, const struct heap_rank *rank)
{
    struct playing playing;
    playing_start(&playing, run, rank);
    playing_run_to_end(&playing);
    double time_s = playing.replay.time_s;
    playing_stop(&playing);
    return time_s;
}

/* Moves a rank that has just been read to the trace's time. False if the window misses it. */
static bool fit_to_window(struct heap_rank *rank, const struct study *study)
{
    const struct trace_window *window = &study->window;
    double start_s = (double)window_time(window, rank->rank, run_first_tick(&study->run)) / 1e9;
    rank->window = (struct heap_window){fmax(start_s, 0), (double)window->period.from / 1e9,
                                        (double)window->period.to / 1e9};
    bool overlaps = rank->wall_s > 0;
    rank->wall_s += fmax(rank->window.start_s, rank->window.from_s);
    rank->process.started_ns = 0;
    return overlaps;
}

bool heap_run_find(struct heap_run *run, struct study *study)
{
    *run = (struct heap_run){.study = study};
    if (run_is_imported(&study->run))
        return false;
    stream_index_open(&run->index, &study->run, CHUNK_HEAP);
    size_t position = 0, previous = 0;
    for (const struct profile *profile;
         run->index.streams.count && (profile = study_next(study, &position));
         previous = position) {
        struct heap_rank rank = {.rank = profile->rank,
                                 .process = profile->process,
                                 .wall_s = profile_seconds(profile, profile->process.wall_ticks),
                                 .position = previous};
        rank.streams = stream_index_rank(&run->index, rank.rank, &rank.stream_count);
        if (!rank.streams) {
            rank_set_add(&run->without_heap, rank.rank, rank.rank);
            continue;
        }
        if (study->window.index && !fit_to_window(&rank, study))
            continue;
        if (rank.process.status != STATUS_COMPLETE)
            rank.wall_s = fmax(rank.wall_s, time_of_last_event(run, &rank));
        LIST_APPEND(run->ranks, rank);
        run->longest_s = fmax(run->longest_s, rank.wall_s);
    }
    return run->ranks.count > 0;
}

static const char *reason_for_no_heap(struct study *study)
{
    const struct map *notes = &study_survey(study)->notes;
    for (size_t i = 0; i < notes->count; i++)
        if (strstr(map_key(notes, i), "heap"))
            return map_key(notes, i);
    const char *setting = run_fact(&study->run, "setting.heap");
    if (setting && strcmp(setting, "on") == 0)
        return "it was asked for, but its records did not reach the folder";
    return "run the program with `profrun --heap`";
}

bool heap_run_open(struct heap_run *run, struct study *study)
{
    return heap_run_find(run, study) ||
           FAIL(study->messages, "%s has no heap profile%s: %s", study->run.folder,
                run->index.streams.count ? " of these ranks" : "", reason_for_no_heap(study));
}

static const char *phrase(struct heap_run *run, const struct rank_set *ranks)
{
    return rank_set_phrase(ranks, &run->study->pool);
}

void heap_run_close(struct heap_run *run)
{
    struct messages *messages = run->study->messages;
    const char *folder = run->study->run.folder;
    if (run->without_heap.ranges.count && run->ranks.count)
        messages_add(messages, SEVERITY_LOSS,
                     "%s: the heap profile of %s is missing; the report covers the others", folder,
                     phrase(run, &run->without_heap));
    if (run->damaged.ranges.count)
        messages_add(messages, SEVERITY_DAMAGE,
                     "%s: a part of the heap records of %s %s, so sizes may be too high or too low",
                     folder, phrase(run, &run->damaged), run->damage);
    if (run->incomplete.ranges.count)
        messages_add(messages, SEVERITY_WARNING,
                     "the last heap records of some threads of %s are missing, so sizes near the "
                     "end are not exact",
                     phrase(run, &run->incomplete));
    rank_set_free(&run->without_heap);
    rank_set_free(&run->damaged);
    rank_set_free(&run->incomplete);
    rank_set_free(&run->unfinished);
    map_clear(&run->frames);
    free(run->ranks.items);
    stream_index_close(&run->index);
}

void heap_run_warn_about_leaks(struct heap_run *run)
{
    if (run->unfinished.ranges.count)
        messages_add(run->study->messages, SEVERITY_WARNING,
                     "the %s of %s stops before a normal exit, so what is still live "
                     "there (leaked_bytes) need not be a leak",
                     run->study->query->trace.to.given ? "window" : "heap profile",
                     phrase(run, &run->unfinished));
}

const struct heap_rank *heap_run_rank(const struct heap_run *run, uint32_t number)
{
    for (size_t i = 0; i < run->ranks.count; i++)
        if (run->ranks.items[i].rank == number)
            return &run->ranks.items[i];
    return NULL;
}

const struct heap_run *heap_run_widest(const struct heap_run *runs, size_t count)
{
    const struct heap_run *widest = runs;
    for (size_t i = 1; i < count; i++)
        widest = runs[i].ranks.count > widest->ranks.count ? &runs[i] : widest;
    return widest;
}

const struct profile *heap_run_profile(struct heap_run *run, const struct heap_rank *rank)
{
    const struct profile *profile = study_next(run->study, &(size_t){rank->position});
    return profile && profile->rank == rank->rank ? profile : NULL;
}

static bool next_block(void *readers, size_t stream, struct cursor *block)
{
    return stream_reader_next((struct stream_reader *)readers + stream, block);
}

void playing_start(struct playing *playing, struct heap_run *run, const struct heap_rank *rank)
{
    *playing = (struct playing){.run = run,
                                .rank = rank,
                                .readers = allocate(rank->stream_count, sizeof *playing->readers)};
    for (size_t i = 0; i < rank->stream_count; i++)
        playing->readers[i].rest = rank->streams[i];
    const struct process *process = &rank->process;
    double end_s = fmax(rank->window.start_s, rank->window.from_s) +
                   (double)process->wall_ticks / process->ticks_per_second;
    replay_open(&playing->replay,
                (struct replay_source){.next_block = next_block,
                                       .context = playing->readers,
                                       .stream_count = rank->stream_count,
                                       .ticks_per_second = process->ticks_per_second,
                                       .ends_suddenly = process->status == STATUS_ABORTED ||
                                                        process->status == STATUS_SIGNALLED,
                                       .ending_s = end_s - TIME_TO_START_AND_END_S,
                                       .window = rank->window});
}

void playing_run_to_end(struct playing *playing)
{
    while (replay_step(&playing->replay))
        continue;
}

/* After _exit no record marks the end, but the first stream was stored then all the same. */
static bool was_stored_at_end(const struct heap_rank *rank)
{
    uint64_t first = rank->streams->first->header.first_tick, last = first;
    for (const struct stream_chunk *chunk = rank->streams->first; chunk < rank->streams->end;
         chunk++)
        last = chunk->header.last_tick > last ? chunk->header.last_tick : last;
    return rank->window.start_s + (double)(last - first) / rank->process.ticks_per_second >
           rank->wall_s - TIME_TO_START_AND_END_S;
}

static const char *damage_of(const struct playing *playing)
{
    const struct replay *replay = &playing->replay;
    const struct heap_rank *rank = playing->rank;
    for (size_t i = 0; i < rank->stream_count; i++) {
        const struct stream_reader *reader = &playing->readers[i];
        if (reader->problem)
            return reader->problem;
        if (reader->lost_blocks)
            return "is missing";
    }
    if (replay->malformed_blocks)
        return "is malformed";
    bool lacks_end =
        rank->process.status == STATUS_COMPLETE && !replay->has_exited && !replay->is_cut_short;
    return lacks_end && !was_stored_at_end(rank) ? "is missing at the end" : NULL;
}

void playing_stop(struct playing *playing)
{
    struct heap_run *run = playing->run;
    const struct heap_rank *rank = playing->rank;
    const char *damage = damage_of(playing);
    if (damage) {
        run->damage = run->damage ? run->damage : damage;
        rank_set_add(&run->damaged, rank->rank, rank->rank);
    } else if (playing->replay.missing_events >= rank->stream_count) {
        /* A thread that was stopped may have had one event under way. */
        rank_set_add(&run->incomplete, rank->rank, rank->rank);
    }
    if (!playing->replay.has_exited || rank->process.status != STATUS_COMPLETE)
        rank_set_add(&run->unfinished, rank->rank, rank->rank);
    for (size_t i = 0; i < rank->stream_count; i++)
        stream_reader_free(&playing->readers[i]);
    free(playing->readers);
    replay_close(&playing->replay);
}
