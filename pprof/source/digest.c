#include "pprof/source/digest.h"

#include <stdlib.h>

#include "pprof/source/times.h"

static struct source_sum *sums_by(const struct source_subject *subject, bool by_file)
{
    const struct program *program = &subject->program;
    struct source_sum *sums =
        allocate(by_file ? program->files.count : program->classes.count, sizeof *sums);
    for (uint32_t i = 0; i < program->routines.count; i++) {
        const struct source_routine *routine = program_routine(program, i);
        uint32_t row = by_file ? routine->place.file : routine->owner;
        if (row == NO_INDEX)
            continue;
        struct source_time time = *source_time_of(subject, i);
        time.calls = routine->is_block ? 0 : time.calls;
        sums[row].routines += !routine->is_block;
        source_time_add(&sums[row].time, &time);
    }
    return sums;
}

struct source_sum *source_sums_by_file(const struct source_subject *subject)
{
    return sums_by(subject, true);
}

struct source_sum *source_sums_by_class(const struct source_subject *subject)
{
    return sums_by(subject, false);
}

static int by_template(const void *first, const void *second)
{
    const struct template_use *a = first, *b = second;
    if (a->class != b->class)
        return a->class < b->class ? -1 : 1;
    if (a->routine != b->routine)
        return a->routine < b->routine ? -1 : 1;
    if (!a->instance || !b->instance)
        return !a->instance - !b->instance;
    int order = strcmp(a->instance, b->instance);
    return order ? order : b->time.is_known - a->time.is_known;
}

static void describe_template(const struct program *program, struct template_use *use)
{
    if (use->routine != NO_INDEX) {
        const struct source_routine *routine = program_routine(program, use->routine);
        use->name = routine->name, use->kind = routine->kind, use->place = routine->place;
    } else {
        const struct source_class *class = program_class(program, use->class);
        use->name = class->name, use->kind = class->kind, use->place = class->place;
    }
}

/* Drops an instance that is known twice, and the stand-in of a template that has instances. */
static size_t thin_out(const struct program *program, struct template_use *uses, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct template_use use = uses[i];
        const struct template_use *before = kept ? &uses[kept - 1] : NULL;
        use.is_first = !before || use.class != before->class || use.routine != before->routine;
        describe_template(program, &use);
        if (use.is_first || (use.instance && strcmp(use.instance, before->instance) != 0))
            uses[kept++] = use;
    }
    return kept;
}

struct template_use *source_template_uses(const struct source_subject *subject, size_t *count)
{
    const struct program *program = &subject->program;
    LIST(struct template_use) uses = {0};
    for (uint32_t i = 0; i < program->classes.count; i++)
        if (program_class(program, i)->is_template)
            LIST_APPEND(uses, (struct template_use){.routine = NO_INDEX, .class = i});
    for (uint32_t i = 0; i < program->routines.count; i++)
        if (program_routine(program, i)->is_template)
            LIST_APPEND(uses, (struct template_use){.routine = i, .class = NO_INDEX});
    for (size_t i = 0; i < program->instances.count; i++) {
        const struct source_instance *instance = program_instance(program, i);
        /* libclang calls a lambda $_0, so the run has this instance under another name. */
        if (strstr(instance->name, "$_") && source_time_of(subject, instance->routine)->is_known)
            continue;
        if (instance->routine != NO_INDEX || instance->class != NO_INDEX)
            LIST_APPEND(uses, (struct template_use){.routine = instance->routine,
                                                    .class = instance->class,
                                                    .instance = instance->name});
    }
    for (size_t i = 0; i < subject->timers.count; i++) {
        const struct source_timer *timer = &subject->timers.items[i];
        if (timer->routine != NO_INDEX && program_routine(program, timer->routine)->is_template)
            LIST_APPEND(uses, (struct template_use){.routine = timer->routine,
                                                    .class = NO_INDEX,
                                                    .instance = timer->name,
                                                    .time = timer->time});
    }
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, by_template);
    *count = thin_out(program, uses.items, uses.count);
    return uses.items;
}
