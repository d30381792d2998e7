#include "pprof/sample/naming.h"

#include <stdlib.h>

#include "lib/base/files.h"
#include "pprof/analysis/runtimes.h"
#include "pprof/analysis/sites.h"

struct naming_cache {
    LIST(const struct resolution *) sites;
    struct map objects; /* what tells objects' names apart, to a struct named_object */
    struct pool pool;
};

static struct naming_cache *cache_of(struct naming *naming)
{
    if (!naming->cache) {
        naming->cache = allocate(1, sizeof *naming->cache);
        naming->cache->objects.value_size = sizeof(struct named_object);
    }
    return naming->cache;
}

const char *naming_module(const struct naming *naming, uint32_t stack)
{
    const struct module_identity *module =
        catalog_module_of(&naming->study->run.catalog, samples_stack(naming->samples, stack)->site);
    return module ? module->path : "";
}

/* Each address of a stripped function would otherwise be a function of its own. */
static const char *shown_name(struct naming *naming, uint32_t site, const char *function)
{
    const struct catalog *catalog = &naming->study->run.catalog;
    const struct module_identity *module = catalog_module_of(catalog, site);
    const struct site *key = map_key(&catalog->sites, site);
    struct pool *pool = &naming->cache->pool;
    if (!module)
        return "[unknown]";
    if (strcmp(function, symbols_offset_label(module, key->address, pool)) == 0)
        return pool_printf(pool, "[%s]", base_name(module->path));
    return timer_name_shown(function, catalog->name_style, pool);
}

const struct resolution *naming_frames(struct naming *naming, uint32_t stack)
{
    struct naming_cache *cache = cache_of(naming);
    uint32_t site = samples_stack(naming->samples, stack)->site;
    const struct resolution **known = &LIST_RESERVE(cache->sites, (size_t)site + 1)[site];
    if (*known)
        return *known;
    struct resolution *shown = pool_allocate(&cache->pool, 1, sizeof *shown);
    *shown = *study_resolve(naming->study, site);
    struct source_frame *frames = pool_allocate(&cache->pool, shown->frame_count, sizeof *frames);
    for (size_t i = 0; i < shown->frame_count; i++) {
        frames[i] = shown->frames[i];
        frames[i].function = shown_name(naming, site, frames[i].function);
    }
    shown->frames = frames;
    return *known = shown;
}

const struct source_frame *naming_place(struct naming *naming, uint32_t stack)
{
    return naming_frames(naming, stack)->frames;
}

const char *naming_function(struct naming *naming, uint32_t stack)
{
    const struct resolution *resolution = naming_frames(naming, stack);
    return resolution->frames[resolution->frame_count - 1].function;
}

/* The innermost frame that is the program's own, or else the innermost of all. */
static const struct source_frame *allocating_frame(struct naming *naming, uint32_t stack)
{
    for (uint32_t at = stack; at != NO_INDEX; at = samples_stack(naming->samples, at)->caller) {
        const char *module = naming_module(naming, at);
        if (is_runtime_module(module))
            continue;
        const struct resolution *resolution = naming_frames(naming, at);
        for (const struct source_frame *frame = resolution->frames;
             frame < resolution->frames + resolution->frame_count; frame++)
            if (!is_runtime_function(frame) &&
                !is_skipped_function(&naming->study->query->skip, module, frame->function))
                return frame;
    }
    return naming_place(naming, stack);
}

static void name_object(struct naming *naming, const struct data_object *object,
                        struct named_object *named)
{
    struct pool *pool = &naming->cache->pool;
    const char *kind = object_kind_name(object->kind);
    if (object->stack != NO_INDEX) {
        named->site = allocating_frame(naming, object->stack);
        const char *line = place_line(named->site, pool);
        named->name = line ? pool_printf(pool, "%s at %s (%s)", kind, named->site->function, line)
                           : pool_printf(pool, "%s at %s", kind, named->site->function);
    } else if (object->kind == OBJECT_STATIC) {
        const struct module_identity *module =
            map_value(&naming->study->run.catalog.modules, object->module);
        named->name = pool_printf(pool, "[%s]", base_name(module->path));
    } else if (object->kind == OBJECT_STACK) {
        named->name = object->thread == NO_INDEX
                          ? "stack of an idle thread"
                          : pool_printf(pool, "stack of thread %u", object->thread);
    } else {
        named->name = "[unknown]";
    }
}

struct named_object naming_object(struct naming *naming, const struct sample *sample)
{
    const struct data_object *object = sample->object;
    const struct static_variable *variable =
        object->kind == OBJECT_STATIC
            ? symbols_variable(study_symbols(naming->study),
                               map_value(&naming->study->run.catalog.modules, object->module),
                               sample->address - object->bias)
            : NULL;
    if (variable)
        return (struct named_object){variable->name, OBJECT_STATIC,
                                     variable->address + object->bias, variable->size, NULL};
    const uint32_t key[] = {object->kind, object->stack, object->module, object->thread};
    struct named_object *known = map_get(&cache_of(naming)->objects, key, sizeof key);
    if (!known->name)
        name_object(naming, object, known);
    return (struct named_object){known->name, object->kind, object->start, object->size,
                                 known->site};
}

const char *object_kind_name(enum object_kind kind)
{
    static const char *const names[] = {"unknown", "static", "stack", "heap", "mapping"};
    return names[kind];
}

const char *sample_kind_name(enum sample_kind kind)
{
    static const char *const names[] = {"clock", "fault", "load", "store"};
    return names[kind];
}

const char *memory_level_name(enum memory_level level)
{
    static const char *const names[LEVEL_COUNT] = {"unknown", "L1",   "fill buffer", "L2",
                                                   "L3",      "DRAM", "remote"};
    return names[level];
}

void naming_free(struct naming *naming)
{
    if (!naming->cache)
        return;
    free(naming->cache->sites.items);
    map_clear(&naming->cache->objects);
    pool_free(&naming->cache->pool);
    free(naming->cache);
    naming->cache = NULL;
}
