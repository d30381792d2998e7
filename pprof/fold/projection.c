/* Places each sample within its instance. */
#include <math.h>
#include <stdlib.h>

#include "lib/format/format.h"
#include "pprof/analysis/runtimes.h"
#include "pprof/fold/dots.h"
#include "pprof/fold/unbounded.h"
#include "pprof/structure/reports.h"

#define MOST_DOTS 100000
#define MOST_ACCESSES 3000
/* The runtime can only estimate a sample's delay. dots_settle() takes back what is too much. */
#define DELAY_MARGIN 1.25
/* An access has no CPU time to place it by. So those in instances that waited for a core are left
 * out, unless fewer than this share did not wait. */
#define ENOUGH_CALM 0.1

struct projector {
    struct folding *folding;
    const struct subject *subject;
    struct naming *naming;
    struct coder coder;
    uint64_t accesses;
    double ns, stolen_ns, waited_ns, absorbed_ns;
    bool has_enough_calm;
    struct unbounded *unbounded; /* or NULL */

    /* Of the current thread. */
    struct instance_reader reader;
    struct instance instance;
    double delay_ns;   /* for which the thread had been stopped at the time of a clock sample */
    double stalled_ns; /* by the instance's samples so far */
    double passed_ns, run_ns; /* of the instance at its last clock sample, with and without waits */
};

/* A clock runs on while the thread is stopped for a sample. */
static double gain_of(const struct projector *projector, size_t counter)
{
    double gained = projector->reader.meter.gained[counter];
    return projector->folding->counters.items[counter].is_time
               ? fmax(gained - projector->reader.stalls.ns, 0)
               : gained;
}

static struct progress progress_at(const struct projector *projector, const struct sample *sample,
                                   size_t counter)
{
    const struct meter *meter = &projector->reader.meter;
    double gained = gain_of(projector, counter);
    if (sample->counters[counter] == NO_VALUE)
        return (struct progress){NAN, 0};
    double so_far = (double)sample->counters[counter] - (double)meter->at_start[counter];
    if (projector->folding->counters.items[counter].is_time)
        so_far -= projector->stalled_ns + projector->delay_ns;
    return gained > 0 ? (struct progress){(float)(so_far / gained), (float)gained}
                      : (struct progress){0, 0};
}

static void add_dot(struct projector *projector, const struct sample *sample, double position)
{
    struct folding *folding = projector->folding;
    size_t row = reservoir_place(folding->samples++, MOST_DOTS), width = folding->counters.count;
    if (projector->unbounded)
        unbounded_add(projector->unbounded, sample->counters, position, row);
    if (row == SIZE_MAX)
        return;
    folding->dots.count += row == folding->dots.count;
    LIST_RESERVE(folding->dots, folding->dots.count)
    [row] = (struct dot){position, code_of_sample(&projector->coder, sample), (uint32_t)row};
    LIST_RESERVE(folding->progress, folding->dots.count * width);
    for (size_t i = 0; i < width; i++)
        folding->progress.items[row * width + i] = progress_at(projector, sample, i);
}

static void add_access(struct projector *projector, const struct sample *sample, double position)
{
    struct folding *folding = projector->folding;
    if (is_profiler(naming_module(projector->naming, sample->stack)))
        return;
    struct named_object named = naming_object(projector->naming, sample);
    struct access access = {.position = position,
                            .address = sample->address,
                            .offset = sample->address - named.start,
                            .object = map_index(&folding->objects, named.name, strlen(named.name)),
                            .cost = sample->cost,
                            .kind = sample->kind,
                            .level = sample->level};
    struct folded_object *object = object_of(folding, access.object);
    uint64_t size = named.size > access.offset ? named.size : access.offset + 1;
    *object = (struct folded_object){map_key(&folding->objects, access.object), named.kind,
                                     size > object->size ? size : object->size};
    struct access_key key = {(uint32_t)(position * ACCESS_BINS), access.object, access.kind,
                             access.level};
    struct access_sums *sums = map_get(&folding->access_sums, &key, sizeof key);
    *sums = (struct access_sums){sums->samples + 1, sums->accesses + sample->accesses,
                                 sums->cost + sample->cost};
    RESERVOIR_OFFER(folding->accesses, projector->accesses++, MOST_ACCESSES, access);
}

/* Returns whether the instance is of the chosen mode. A sample that falls on a deadline delays even
 * a program that keeps to the clock, and any may be slow. Such an instance is neither shrunk to fit
 * nor dropped, as that would leave a gap before each boundary. */
static bool classify_instance(struct projector *projector)
{
    const struct folding *folding = projector->folding;
    struct instance_reader *reader = &projector->reader;
    uint32_t mode = mode_of(&folding->modes, reader->own_ns, reader->meter.gained);
    if (!reader->stalls.count || folding->mode > folding->modes.found.count ||
        (mode != folding->mode && mode != NO_MODE))
        return mode == folding->mode;
    double usual_ns = folding->modes.found.items[folding->mode - 1].usual.median;
    double excess = fmin(fmax(reader->own_ns - usual_ns, 0),
                         mode == NO_MODE ? projector->delay_ns : projector->stolen_ns);
    reader->own_ns -= excess;
    reader->stalls.ns += excess;
    return mode == folding->mode ||
           mode_of(&folding->modes, reader->own_ns, reader->meter.gained) == folding->mode;
}

static bool takes_accesses(const struct projector *projector)
{
    return projector->reader.stalls.waited_ns == 0 || !projector->has_enough_calm;
}

static bool take_instance(struct projector *projector)
{
    struct folding *folding = projector->folding;
    const struct instance_reader *reader = &projector->reader;
    bool is_folded = classify_instance(projector);
    projector->stalled_ns = projector->passed_ns = projector->run_ns = 0;
    if (projector->unbounded)
        unbounded_next_instance(projector->unbounded, is_folded);
    if (!is_folded)
        return false;
    folding->instances++;
    folding->instances_of_data += takes_accesses(projector);
    projector->waited_ns += reader->stalls.waited_ns;
    if (reader->stalls.costs.waits == WAITS_ABSORBED)
        projector->absorbed_ns += time_off_cpu(instance_ns(projector->instance),
                                               reader->meter.gained[reader->stalls.cpu_time]);
    projector->ns += reader->own_ns;
    for (size_t i = 0; i < folding->counters.count; i++) {
        folding->counters.items[i].gained += gain_of(projector, i);
        if (!reader->stalls.count)
            spread_add(&folding->counters.items[i].unsampled, gain_of(projector, i), 0);
    }
    return true;
}

/* From the instance's start, without its waits for a core. Where the CPU time is unknown, what is
 * left of those is spread evenly. */
static double time_run(struct projector *projector, const struct sample *sample)
{
    const struct instance_reader *reader = &projector->reader;
    double passed_ns = (double)(sample->time - projector->instance.start);
    if (reader->stalls.waited_ns == 0)
        return passed_ns;
    uint32_t cpu = reader->stalls.cpu_time;
    if (sample->kind == SAMPLE_CLOCK && sample->counters[cpu] != NO_VALUE) {
        projector->passed_ns = passed_ns;
        projector->run_ns = (double)sample->counters[cpu] - (double)reader->meter.at_start[cpu];
    }
    return projector->run_ns + (passed_ns - projector->passed_ns) *
                                   (reader->meter.gained[cpu] - projector->run_ns) /
                                   (instance_ns(projector->instance) - projector->passed_ns);
}

static void project_sample(struct projector *projector, const struct sample *sample)
{
    bool is_clock = sample->kind == SAMPLE_CLOCK;
    double ns =
        time_run(projector, sample) - projector->stalled_ns - (is_clock ? projector->delay_ns : 0);
    double position = ns / projector->reader.own_ns;
    if (is_clock)
        add_dot(projector, sample, position);
    else if (takes_accesses(projector))
        add_access(projector, sample, within_instance(position));
    projector->stalled_ns += is_clock ? projector->reader.stalls.costs.sample_ns : 0;
}

static void project_thread(struct projector *projector, size_t thread)
{
    const struct recording *recording = projector->subject->recording;
    size_t sampled = samples_thread_of(&recording->samples, thread);
    if (sampled == NO_INDEX ||
        !instance_reader_open(&projector->reader, projector->subject, thread))
        return;
    coder_visit_thread(&projector->coder, &recording->part.trace, thread);
    /* A loop that was found in the samples is as late as they are. */
    projector->delay_ns =
        projector->unbounded
            ? 0
            : DELAY_MARGIN * (double)recording->samples.threads.items[sampled].delay;
    projector->stolen_ns =
        fmax(projector->stolen_ns, projector->delay_ns - projector->reader.stalls.costs.sample_ns);
    struct sample_reader *samples =
        sample_reader_open(&recording->samples, sampled, recording->part.from, recording->part.to,
                           SAMPLES_OF_CLOCK | SAMPLES_OF_DATA | SAMPLES_WITH_COUNTERS);
    const struct sample *sample = sample_reader_next(samples);
    const struct instance *instance = &projector->instance;
    while (instance_reader_next(&projector->reader, &projector->instance)) {
        bool is_folded = take_instance(projector);
        for (; sample && sample->time < instance->end; sample = sample_reader_next(samples)) {
            if (sample->time < instance->start)
                continue;
            projector->folding->all_samples += sample->kind == SAMPLE_CLOCK;
            if (is_folded)
                project_sample(projector, sample);
        }
    }
    if (projector->unbounded)
        unbounded_finish(projector->unbounded, projector->folding,
                         projector->reader.meter.is_counted);
    sample_reader_close(samples);
    instance_reader_close(&projector->reader);
}

/* Returns how many instances did not wait for a core. */
static uint64_t find_modes(struct folding *folding, const struct subject *subject, size_t place)
{
    uint64_t calm = 0;
    const struct traced_part *part = &subject->recording->part;
    folding->modes.work = subject->loop.source == LOOP_OF_SAMPLES ? NO_INDEX : folding->known.work;
    for (size_t end = end_of_rank(part, place); place < end; place++) {
        struct instance_reader reader;
        if (!instance_reader_open(&reader, subject, part->threads.items[place]))
            continue;
        for (struct instance instance; instance_reader_next(&reader, &instance);) {
            modes_add(&folding->modes, reader.own_ns, reader.meter.gained);
            calm += reader.stalls.waited_ns == 0;
        }
        instance_reader_close(&reader);
    }
    modes_find(&folding->modes);
    return calm;
}

static struct folding folding_of(const struct subject *subject, size_t place, uint32_t mode)
{
    const struct traced_part *part = &subject->recording->part;
    const struct study *study = subject->recording->study;
    const struct catalog *catalog = &study->run.catalog;
    struct folding folding = {.run = study->run.folder,
                              .title = subject->title,
                              .plural = subject->plural,
                              .rank = rank_at(part, place),
                              .mode = mode,
                              .known = known_counters_of(catalog),
                              .codes.value_size = sizeof(struct code),
                              .objects.value_size = sizeof(struct folded_object),
                              .access_sums.value_size = sizeof(struct access_sums)};
    for (size_t i = 0; i < catalog->counters.count; i++)
        LIST_APPEND(folding.counters,
                    (struct folded_counter){.name = map_key(&catalog->counters, i),
                                            .is_time = catalog_counter_flags(catalog, i) &
                                                       COUNTER_NANOSECONDS});
    return folding;
}

void folding_project(struct folding *folding, const struct subject *subject, size_t place,
                     uint32_t mode)
{
    const struct traced_part *part = &subject->recording->part;
    *folding = folding_of(subject, place, mode);
    double calm = (double)find_modes(folding, subject, place);
    struct naming *naming = &subject->recording->naming;
    struct projector projector = {.folding = folding,
                                  .subject = subject,
                                  .naming = naming,
                                  .has_enough_calm =
                                      calm >= ENOUGH_CALM * (double)folding->modes.ns.count,
                                  .coder = {.naming = naming, .codes = &folding->codes}};
    if (subject->loop.source == LOOP_OF_SAMPLES)
        projector.unbounded = unbounded_new(folding->counters.count);
    for (size_t end = end_of_rank(part, place); place < end; place++)
        project_thread(&projector, part->threads.items[place]);
    double instances = fmax((double)folding->instances, 1);
    folding->seconds = projector.ns / instances / 1e9;
    folding->absorbed_s = projector.absorbed_ns / instances / 1e9;
    folding->waited_s = projector.waited_ns / instances / 1e9;
    for (size_t i = 0; i < folding->counters.count; i++)
        folding->counters.items[i].gained /=
            instances * (folding->counters.items[i].is_time ? 1e9 : 1);
    dots_sort(folding);
    if (!projector.unbounded)
        dots_settle(folding, projector.stolen_ns);
    coder_free(&projector.coder);
    unbounded_free(projector.unbounded);
}
