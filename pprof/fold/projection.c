/* Places each sample within its instance. */
#include <math.h>
#include <stdlib.h>

#include "lib/format/format.h"
#include "pprof/analysis/runtimes.h"
#include "pprof/fold/folding.h"
#include "pprof/fold/unbounded.h"
#include "pprof/sample/spots.h"
#include "pprof/structure/reports.h"

#define MOST_DOTS 100000
#define MOST_ACCESSES 3000

struct projector {
    struct folding *folding;
    const struct subject *subject;
    struct naming *naming;
    struct map labels[CODE_DETAILS];
    struct buffer key;
    uint64_t accesses;
    double ns;
    struct unbounded *unbounded; /* or NULL */

    /* Of the current thread. */
    const struct trace_thread *thread;
    struct instance_reader reader;
    struct instance instance;
};

static uint32_t label_of_code(struct projector *projector, enum code_detail detail,
                              const struct code *code, uint32_t callers)
{
    struct buffer *key = &projector->key;
    buffer_clear(key);
    buffer_append_text(key, code->function);
    if (detail >= CODE_CALLERS)
        buffer_printf(key, "\n%u %s\n%s", callers, code->timer, code->inlined ? code->inlined : "");
    if (detail >= CODE_LINE && code->frame)
        buffer_printf(key, "\n%s:%u", code->frame->file, code->frame->line);
    return map_index(&projector->labels[detail], key->bytes, key->size);
}

static struct code code_in_mpi(struct projector *projector, const struct trace_node *call)
{
    struct study *study = projector->naming->study;
    bool has_site = call->site != NO_INDEX && !site_is_unknown(&study->run.catalog, call->site);
    const struct source_frame *frame = has_site ? study_resolve(study, call->site)->frames : NULL;
    return (struct code){.function = study_name(study, call->name)->text,
                         .caller = frame ? frame->function : NULL,
                         .frame = frame,
                         .own_line = frame ? frame->line : 0};
}

static struct code code_in_program(struct projector *projector, uint32_t stack)
{
    struct naming *naming = projector->naming;
    uint32_t caller = samples_stack(naming->samples, stack)->caller;
    if (is_profiler(naming_module(naming, stack)))
        return (struct code){.function = PROFILER_NAME};
    struct code code = {.function = naming_function(naming, stack),
                        .caller = caller == NO_INDEX ? NULL : naming_function(naming, caller),
                        .frame = naming_place(naming, stack)};
    const struct resolution *inlining = naming_frames(naming, stack);
    bool is_wanted = naming->study->query->samples.inlined;
    code.own_line = inlining->frames[is_wanted ? 0 : inlining->frame_count - 1].line;
    if (strcmp(code.frame->function, code.function) == 0)
        return code;
    code.caller = is_wanted ? code.function : code.caller;
    code.function = is_wanted ? code.frame->function : code.function;
    code.inlined = is_wanted ? NULL : code.frame->function;
    return code;
}

static uint32_t code_of_sample(struct projector *projector, const struct sample *sample)
{
    const struct trace_node *nodes = projector->thread->nodes;
    uint32_t node = sample->node < projector->thread->node_count ? sample->node : 0;
    while (nodes[nodes[node].parent].in_mpi)
        node = nodes[node].parent;
    bool is_mpi = nodes[node].is_mpi;
    uint32_t key[] = {is_mpi ? nodes[node].site : sample->stack, nodes[node].name};
    struct map *codes = &projector->folding->codes;
    uint32_t number = map_index(codes, key, sizeof key);
    struct code *code = map_value(codes, number);
    if (code->function)
        return number;
    *code =
        is_mpi ? code_in_mpi(projector, &nodes[node]) : code_in_program(projector, sample->stack);
    code->timer = study_name(projector->naming->study, nodes[node].name)->text;
    uint32_t callers = is_mpi ? nodes[node].site
                              : samples_stack(projector->naming->samples, sample->stack)->caller;
    for (enum code_detail detail = 0; detail < CODE_DETAILS; detail++)
        code->labels[detail] = label_of_code(projector, detail, code, callers);
    return number;
}

static struct progress progress_at(const struct meter *meter, const struct sample *sample,
                                   size_t counter)
{
    double gained = meter->gained[counter];
    if (sample->counters[counter] == NO_VALUE)
        return (struct progress){NAN, 0};
    double so_far = (double)sample->counters[counter] - (double)meter->at_start[counter];
    return gained > 0 ? (struct progress){(float)fmin(fmax(so_far / gained, 0), 1), (float)gained}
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
    [row] = (struct dot){position, code_of_sample(projector, sample), (uint32_t)row};
    LIST_RESERVE(folding->progress, folding->dots.count * width);
    for (size_t i = 0; i < width; i++)
        folding->progress.items[row * width + i] = progress_at(&projector->reader.meter, sample, i);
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
    size_t place = reservoir_place(projector->accesses++, MOST_ACCESSES);
    if (place == folding->accesses.count)
        LIST_APPEND(folding->accesses, access);
    else if (place != SIZE_MAX)
        folding->accesses.items[place] = access;
}

/* Returns whether it is of the chosen mode. */
static bool take_instance(struct projector *projector)
{
    struct folding *folding = projector->folding;
    const double *gained = projector->reader.meter.gained;
    double ns = instance_ns(projector->instance);
    bool is_folded = mode_of(&folding->modes, ns, gained) == folding->mode;
    if (projector->unbounded)
        unbounded_next_instance(projector->unbounded, is_folded);
    if (!is_folded)
        return false;
    folding->instances++;
    projector->ns += ns;
    for (size_t i = 0; i < folding->counters.count; i++)
        folding->counters.items[i].gained += gained[i];
    return true;
}

static void project_thread(struct projector *projector, size_t thread)
{
    const struct evidence *evidence = projector->subject->evidence;
    size_t sampled = samples_thread_of(&evidence->samples, thread);
    if (sampled == NO_INDEX ||
        !instance_reader_open(&projector->reader, projector->subject, thread))
        return;
    projector->thread = &evidence->part.trace.threads.items[thread];
    struct sample_reader *samples =
        sample_reader_open(&evidence->samples, sampled, evidence->part.from, evidence->part.to,
                           SAMPLES_OF_CLOCK | SAMPLES_OF_DATA | SAMPLES_WITH_COUNTERS);
    const struct sample *sample = sample_reader_next(samples);
    const struct instance *instance = &projector->instance;
    while (instance_reader_next(&projector->reader, &projector->instance)) {
        bool is_folded = take_instance(projector);
        for (; sample && sample->time < instance->end; sample = sample_reader_next(samples)) {
            if (sample->time < instance->start)
                continue;
            double position = (double)(sample->time - instance->start) / instance_ns(*instance);
            projector->folding->all_samples += sample->kind == SAMPLE_CLOCK;
            if (is_folded)
                (sample->kind == SAMPLE_CLOCK ? add_dot : add_access)(projector, sample, position);
        }
    }
    if (projector->unbounded)
        unbounded_finish(projector->unbounded, projector->folding,
                         projector->reader.meter.is_counted);
    sample_reader_close(samples);
    instance_reader_close(&projector->reader);
}

static void find_modes(struct folding *folding, const struct subject *subject, size_t place)
{
    const struct traced_part *part = &subject->evidence->part;
    folding->modes.work = subject->loop.source == LOOP_OF_SAMPLES ? NO_INDEX : folding->known.work;
    for (size_t end = end_of_rank(part, place); place < end; place++) {
        struct instance_reader reader;
        if (!instance_reader_open(&reader, subject, part->threads.items[place]))
            continue;
        for (struct instance instance; instance_reader_next(&reader, &instance);)
            modes_add(&folding->modes, instance_ns(instance), reader.meter.gained);
        instance_reader_close(&reader);
    }
    modes_find(&folding->modes);
}

static int by_position(const void *first, const void *second)
{
    const struct dot *a = first, *b = second;
    return a->position != b->position ? (a->position > b->position) - (a->position < b->position)
                                      : (a->row > b->row) - (a->row < b->row);
}

static struct folding folding_of(const struct subject *subject, size_t place)
{
    const struct traced_part *part = &subject->evidence->part;
    const struct study *study = subject->evidence->study;
    const struct catalog *catalog = &study->run.catalog;
    size_t mode = study->query->structure.mode;
    struct folding folding = {.run = study->run.folder,
                              .title = subject->title,
                              .plural = subject->plural,
                              .rank = part->trace.threads.items[part->threads.items[place]].rank,
                              .mode = mode > UINT32_MAX ? UINT32_MAX
                                      : mode            ? (uint32_t)mode
                                                        : 1,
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

void folding_project(struct folding *folding, const struct subject *subject, size_t place)
{
    const struct traced_part *part = &subject->evidence->part;
    *folding = folding_of(subject, place);
    find_modes(folding, subject, place);
    struct projector projector = {
        .folding = folding, .subject = subject, .naming = &subject->evidence->naming};
    if (subject->loop.source == LOOP_OF_SAMPLES)
        projector.unbounded = unbounded_new(folding->counters.count);
    for (size_t end = end_of_rank(part, place); place < end; place++)
        project_thread(&projector, part->threads.items[place]);
    double instances = fmax((double)folding->instances, 1);
    folding->seconds = projector.ns / instances / 1e9;
    for (size_t i = 0; i < folding->counters.count; i++)
        folding->counters.items[i].gained /=
            instances * (folding->counters.items[i].is_time ? 1e9 : 1);
    if (folding->dots.count)
        qsort(folding->dots.items, folding->dots.count, sizeof(struct dot), by_position);
    for (enum code_detail detail = 0; detail < CODE_DETAILS; detail++)
        map_clear(&projector.labels[detail]);
    buffer_free(&projector.key);
    unbounded_free(projector.unbounded);
}
