#include "pprof/source/program.h"

#include <stdlib.h>
#include <string.h>

void program_init(struct program *program)
{
    *program = (struct program){.files.value_size = sizeof(struct source_file),
                                .routines.value_size = sizeof(struct source_routine),
                                .classes.value_size = sizeof(struct source_class),
                                .calls.value_size = sizeof(struct source_link),
                                .bases.value_size = sizeof(struct source_link),
                                .instances.value_size = sizeof(struct source_instance)};
}

void program_free(struct program *program)
{
    struct map *const maps[] = {&program->files,     &program->routines,       &program->classes,
                                &program->calls,     &program->bases,          &program->instances,
                                &program->overrides, &program->routine_by_key, &program->units,
                                &program->texts,     &program->class_by_key};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_clear(maps[i]);
}

void index_remember(struct map *map, uint64_t key, uint32_t index)
{
    size_t known = map->count;
    map->value_size = sizeof index;
    uint32_t entry = map_index(map, &key, sizeof key);
    if (entry == known)
        *(uint32_t *)map_value(map, entry) = index;
}

uint32_t index_recall(const struct map *map, uint64_t key)
{
    uint32_t entry = map_find(map, &key, sizeof key);
    return entry == NO_INDEX ? NO_INDEX : *(const uint32_t *)map_value(map, entry);
}

/* Each text is kept once, so its address is as good as its letters. */
static uint32_t undefined_callee(struct program *program, const struct source_link *call)
{
    const uintptr_t identity[] = {(uintptr_t)call->open_name, call->open_key != 0};
    uint32_t index = map_index(&program->routines, identity, sizeof identity);
    *program_routine(program, index) = (struct source_routine){
        .name = call->open_name,
        .kind = !call->open_key       ? "unknown"
                : call->is_of_library ? "library"
                                      : "declared",
        .untimed = "",
        .place = NO_PLACE,
        .owner = NO_INDEX,
        .is_of_library = call->is_of_library,
    };
    return index;
}

static void link_calls(struct program *program)
{
    for (size_t i = 0; i < program->calls.count; i++) {
        struct source_link *call = program_call(program, i);
        if (call->to == NO_INDEX && call->open_key)
            call->to = index_recall(&program->routine_by_key, call->open_key);
        if (call->to == NO_INDEX)
            call->to = undefined_callee(program, call);
    }
}

struct keys {
    LIST(uint64_t) list;
};

/* Through pure virtual methods too, which have keys but no records. */
static void add_overriders(struct program *program, const struct map *overriders,
                           struct source_link call)
{
    struct map reached = {0};
    map_index(&reached, &call.open_key, sizeof call.open_key);
    call.kind = "override";
    for (size_t i = 0; i < reached.count; i++) {
        uint64_t key;
        memcpy(&key, map_key(&reached, i), sizeof key);
        call.to = i > 0 ? index_recall(&program->routine_by_key, key) : NO_INDEX;
        const uint32_t identity[] = {call.from, call.to};
        if (call.to != NO_INDEX && map_find(&program->calls, identity, sizeof identity) == NO_INDEX)
            *(struct source_link *)map_get(&program->calls, identity, sizeof identity) = call;
        uint32_t entry = map_find(overriders, &key, sizeof key);
        const struct keys *below = entry == NO_INDEX ? NULL : map_value(overriders, entry);
        for (size_t j = 0; below && j < below->list.count; j++)
            map_index(&reached, &below->list.items[j], sizeof key);
    }
    map_clear(&reached);
}

static void link_overrides(struct program *program)
{
    struct map overriders = {.value_size = sizeof(struct keys)};
    for (size_t i = 0; i < program->overrides.count; i++) {
        struct source_override override;
        memcpy(&override, map_key(&program->overrides, i), sizeof override);
        struct keys *below = map_get(&overriders, &override.overridden, sizeof override.overridden);
        LIST_APPEND(below->list, override.method);
    }
    for (size_t i = 0, written = program->calls.count; i < written; i++)
        if (strcmp(program_call(program, i)->kind, "virtual") == 0)
            add_overriders(program, &overriders, *program_call(program, i));
    for (size_t i = 0; i < overriders.count; i++)
        free(((struct keys *)map_value(&overriders, i))->list.items);
    map_clear(&overriders);
}

static void link_bases(struct program *program)
{
    for (size_t i = 0; i < program->bases.count; i++) {
        struct source_link *base = program_base(program, i);
        if (base->open_key)
            base->from = index_recall(&program->class_by_key, base->open_key);
        if (base->from != NO_INDEX)
            continue;
        base->from = map_index(&program->classes, &base->open_name, sizeof base->open_name);
        *program_class(program, base->from) =
            (struct source_class){.name = base->open_name,
                                  .kind = base->open_key ? "library" : "unknown",
                                  .place = NO_PLACE};
    }
}

void program_link(struct program *program)
{
    for (size_t i = 0; i < program->routines.count; i++) {
        struct source_routine *routine = program_routine(program, i);
        if (routine->owner_key)
            routine->owner = index_recall(&program->class_by_key, routine->owner_key);
    }
    for (size_t i = 0; i < program->instances.count; i++) {
        struct source_instance *instance = program_instance(program, i);
        instance->routine = index_recall(&program->routine_by_key, instance->key);
        instance->class = instance->routine == NO_INDEX
                              ? index_recall(&program->class_by_key, instance->key)
                              : NO_INDEX;
    }
    link_calls(program);
    link_overrides(program);
    link_bases(program);
}
