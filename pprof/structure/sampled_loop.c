/* A loop that only the samples show. */
#include <stdlib.h>

#include "pprof/structure/main_loop.h"
#include "pprof/structure/spectrum.h"

#define MOST_NOTES 500000
/* Functions tell the phases apart if the others have this share beside the leading one. */
#define VARIED_SHARE 0.1
#define FEWEST_RETURNS 4
#define DEEPEST_STACK 64

struct heard {
    trace_time time;
    double cpu;
    uint32_t stack, place;
};

/* A function, or a line of one, in which samples fell. */
struct place_count {
    size_t samples, returns;
    size_t first, last; /* among the samples */
    uint8_t tone;
};

struct listener {
    struct recording *recording;
    LIST(struct heard) samples;
    struct map places;
    size_t first, end; /* of the samples in the loop */
};

static struct place_count *place_at(const struct listener *listener, size_t place)
{
    return map_value(&listener->places, place);
}

static void read_samples(struct listener *listener, size_t sampled)
{
    const struct traced_part *part = &listener->recording->part;
    struct sample_reader *reader = sample_reader_open(&listener->recording->samples, sampled,
                                                      part->from, part->to, SAMPLES_OF_CLOCK);
    double cpu = 0;
    for (const struct sample *sample;
         listener->samples.count < MOST_NOTES && (sample = sample_reader_next(reader));) {
        cpu += (double)sample->cpu + (double)sample->unseen;
        LIST_APPEND(listener->samples, (struct heard){sample->time, cpu, sample->stack, 0});
    }
    sample_reader_close(reader);
}

enum detail {
    DETAIL_FUNCTION,
    DETAIL_CALLERS,
    DETAIL_LINE,
};

/* Returns the share of the samples outside the leading place. */
static double count_places(struct listener *listener, enum detail detail)
{
    struct recording *recording = listener->recording;
    struct buffer key = {0};
    size_t most = 0;
    map_clear(&listener->places);
    for (size_t i = 0; i < listener->samples.count; i++) {
        struct heard *sample = &listener->samples.items[i];
        const struct source_frame *frame = naming_place(&recording->naming, sample->stack);
        uint32_t more[] = {detail >= DETAIL_CALLERS
                               ? samples_stack(&recording->samples, sample->stack)->caller
                               : 0,
                           detail >= DETAIL_LINE ? frame->line : 0};
        buffer_clear(&key);
        buffer_append(&key, more, sizeof more);
        buffer_append_text(&key, detail >= DETAIL_CALLERS
                                     ? frame->function
                                     : naming_function(&recording->naming, sample->stack));
        sample->place = map_index(&listener->places, key.bytes, key.size);
        struct place_count *place = place_at(listener, sample->place);
        place->first = place->samples++ ? place->first : i;
        place->returns += place->last + 1 < i;
        place->last = i;
        most = place->samples > most ? place->samples : most;
    }
    buffer_free(&key);
    return 1 - (double)most / (double)listener->samples.count;
}

/* The loop is where the frequent places come and go. Start-up has others, or stays in one. */
static void give_tones(struct listener *listener)
{
    listener->first = listener->samples.count;
    listener->end = 0;
    for (uint8_t tone = 1; tone < MOST_TONES; tone++) {
        struct place_count *best = NULL;
        for (size_t i = 0; i < listener->places.count; i++) {
            struct place_count *place = place_at(listener, i);
            if (!place->tone && place->returns >= FEWEST_RETURNS &&
                50 * place->samples >= listener->samples.count &&
                4 * (place->last - place->first) >= listener->samples.count &&
                (!best || place->samples > best->samples))
                best = place;
        }
        if (!best)
            break;
        best->tone = tone;
        listener->first = best->first < listener->first ? best->first : listener->first;
        listener->end = best->last + 1 > listener->end ? best->last + 1 : listener->end;
    }
}

/* The lines that lead from the outermost caller to the sample. Returns their number. */
static size_t lines_to(struct listener *listener, uint32_t stack, unsigned *lines)
{
    struct recording *recording = listener->recording;
    size_t count = 0;
    for (; stack != NO_INDEX; stack = samples_stack(&recording->samples, stack)->caller) {
        const struct resolution *resolution = naming_frames(&recording->naming, stack);
        for (size_t i = 0; i < resolution->frame_count && count < DEEPEST_STACK; i++)
            lines[DEEPEST_STACK - ++count] = resolution->frames[i].line;
    }
    memmove(lines, lines + DEEPEST_STACK - count, count * sizeof *lines);
    return count;
}

static bool comes_first(struct listener *listener, const struct place_count *place,
                        const struct place_count *other)
{
    unsigned own[DEEPEST_STACK], theirs[DEEPEST_STACK];
    size_t count = lines_to(listener, listener->samples.items[place->last].stack, own);
    size_t their_count = lines_to(listener, listener->samples.items[other->last].stack, theirs);
    for (size_t i = 0; i < count && i < their_count; i++)
        if (own[i] != theirs[i])
            return own[i] < theirs[i];
    return place->first < other->first;
}

/* An iteration starts with the sizeable place that the source calls first. */
static uint8_t opening_tone(struct listener *listener)
{
    const struct place_count *best = NULL;
    for (size_t i = 0; i < listener->places.count; i++) {
        const struct place_count *place = place_at(listener, i);
        if (place->tone && (place->tone == 1 || 20 * place->samples >= listener->samples.count) &&
            (!best || comes_first(listener, place, best)))
            best = place;
    }
    return best ? best->tone : 0;
}

static void fill_notes(const struct listener *listener, bool by_cpu, struct note *notes)
{
    for (size_t i = listener->first; i < listener->end; i++) {
        const struct heard *sample = &listener->samples.items[i];
        notes[i - listener->first] = (struct note){by_cpu ? sample->cpu : (double)sample->time,
                                                   place_at(listener, sample->place)->tone};
    }
}

static void cut_at_turns(struct loop *loop, const struct heard *samples, const double *turns,
                         size_t count)
{
    for (size_t i = 1; i < count; i++) {
        double length = (double)(samples[i].time - samples[i - 1].time);
        for (int64_t turn = (int64_t)floor(turns[i - 1]) + 1; (double)turn <= turns[i]; turn++)
            LIST_APPEND(loop->given_cuts,
                        samples[i - 1].time + (trace_time)(length * ((double)turn - turns[i - 1]) /
                                                           (turns[i] - turns[i - 1])));
    }
}

/* CPU time hides the pauses of a busy machine; wall time suits a loop that keeps to the clock. */
static void follow_period(struct loop *loop, struct listener *listener)
{
    size_t count = listener->end - listener->first;
    double wanted_ns = listener->recording->study->query->structure.period.value * 1e9;
    struct note *notes = allocate(count, sizeof *notes);
    fill_notes(listener, true, notes);
    struct spectral_peak by_cpu = spectrum_peak(notes, count, wanted_ns);
    fill_notes(listener, false, notes);
    struct spectral_peak peak = spectrum_peak(notes, count, wanted_ns);
    if (by_cpu.strength > peak.strength) {
        peak = by_cpu;
        fill_notes(listener, true, notes);
    }
    if (peak.strength > 0) {
        double *turns = allocate(count, sizeof *turns);
        spectrum_follow(notes, count, peak.period, opening_tone(listener), turns);
        cut_at_turns(loop, listener->samples.items + listener->first, turns, count);
        free(turns);
    }
    free(notes);
}

void loop_find_in_samples(struct loop *loop, struct recording *recording, size_t thread)
{
    *loop = (struct loop){.thread = thread, .node = NO_INDEX};
    struct listener listener = {.recording = recording,
                                .places.value_size = sizeof(struct place_count)};
    size_t sampled = samples_thread_of(&recording->samples, thread);
    if (sampled != NO_INDEX)
        read_samples(&listener, sampled);
    for (enum detail detail = DETAIL_FUNCTION;
         detail <= DETAIL_LINE && listener.samples.count && !loop->given_cuts.count; detail++) {
        if (count_places(&listener, detail) < VARIED_SHARE && detail != DETAIL_LINE)
            continue;
        give_tones(&listener);
        if (listener.end > listener.first)
            follow_period(loop, &listener);
    }
    size_t cuts = loop->given_cuts.count;
    if (cuts > FEWEST_ITERATIONS) {
        loop->source = LOOP_OF_SAMPLES;
        loop->covered_ns = (double)(loop->given_cuts.items[cuts - 1] - loop->given_cuts.items[0]);
        loop->levels[loop->level_count++] =
            (struct loop_level){loop->covered_ns / (double)(cuts - 1), cuts - 1, NO_INDEX, true};
    }
    free(listener.samples.items);
    map_clear(&listener.places);
}
