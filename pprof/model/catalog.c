#include "pprof/model/catalog.h"

#include "lib/format/format.h"
#include "pprof/model/group_list.h"

void catalog_init(struct catalog *catalog)
{
    *catalog = (struct catalog){
        .placed_names.value_size = sizeof(uint32_t),
        .names.value_size = sizeof(struct name),
        .modules.value_size = sizeof(struct module_identity),
        .counters.value_size = sizeof(unsigned),
    };
}

void catalog_free(struct catalog *catalog)
{
    map_clear(&catalog->placed_names);
    map_clear(&catalog->names);
    map_clear(&catalog->modules);
    map_clear(&catalog->sites);
    map_clear(&catalog->counters);
    map_clear(&catalog->hosts);
    map_clear(&catalog->functions);
    buffer_free(&catalog->key);
}

struct cursor text_cursor(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return (struct cursor){.at = bytes, .end = bytes + strlen(text)};
}

static void add_text_to_key(struct catalog *catalog, struct cursor text)
{
    buffer_append(&catalog->key, text.at, strnlen((const char *)text.at, cursor_left(&text)));
    buffer_append(&catalog->key, "", 1);
}

static uint32_t take_key(struct catalog *catalog, struct map *map)
{
    if (catalog->key.failed)
        out_of_memory();
    uint32_t index = map_index(map, catalog->key.bytes, catalog->key.size);
    buffer_clear(&catalog->key);
    return index;
}

static void describe_name(struct catalog *catalog, uint32_t index)
{
    struct name *name = map_value(&catalog->names, index);
    if (name->text)
        return;
    name->text = map_key(&catalog->names, index);
    name->group = name->text + strlen(name->text) + 1;
    name->hash = (uint32_t)catalog->names.entries[index].hash;
    name->is_mpi = strcmp(name->group, GROUP_MPI) == 0;
    name->is_builtin = strcmp(name->group, GROUP_DEFAULT) == 0;
    name->is_automatic =
        groups_have(name->group, GROUP_FUNCTION) || groups_have(name->group, "JAVA");
    name->is_phase = groups_have(name->group, GROUP_PHASE);
    name->is_openmp = groups_have(name->group, GROUP_OPENMP);
    name->is_wait = groups_have(name->group, GROUP_WAIT);
    name->starts_or_ends_mpi = name->is_mpi && (strcmp(name->text, "MPI_Init") == 0 ||
                                                strcmp(name->text, "MPI_Init_thread") == 0 ||
                                                strcmp(name->text, "MPI_Finalize") == 0);
}

static uint32_t add_name_verbatim(struct catalog *catalog, struct cursor text, struct cursor group)
{
    add_text_to_key(catalog, text);
    add_text_to_key(catalog, group);
    uint32_t index = take_key(catalog, &catalog->names);
    describe_name(catalog, index);
    return index;
}

uint32_t catalog_add_key(struct catalog *catalog, struct cursor key)
{
    uint32_t index = map_index(&catalog->names, key.at, cursor_left(&key));
    describe_name(catalog, index);
    return index;
}

const char *catalog_shown_name(const struct catalog *catalog, const char *text, struct pool *pool)
{
    return timer_name_may_change(text_cursor(text), catalog->name_style)
               ? timer_name_shown(text, catalog->name_style, pool)
               : text;
}

uint32_t catalog_add_name(struct catalog *catalog, struct cursor text, struct cursor group)
{
    struct pool pool = {0};
    if (timer_name_may_change(text, catalog->name_style))
        text = text_cursor(timer_name_shown(pool_copy(&pool, text.at, cursor_left(&text)),
                                            catalog->name_style, &pool));
    uint32_t index = add_name_verbatim(catalog, text, group);
    pool_free(&pool);
    return index;
}

uint32_t catalog_extend_name(struct catalog *catalog, uint32_t name, const char *suffix)
{
    const struct name *base = catalog_name(catalog, name);
    struct pool pool = {0};
    const char *text = pool_printf(&pool, "%s%s", base->text, suffix);
    uint32_t index = add_name_verbatim(catalog, text_cursor(text), text_cursor(base->group));
    pool_free(&pool);
    return index;
}

uint32_t catalog_place_name(struct catalog *catalog, uint32_t name, uint32_t site)
{
    const uint32_t key[] = {name, site};
    size_t known = catalog->placed_names.count;
    uint32_t *placed = map_get(&catalog->placed_names, key, sizeof key);
    if (catalog->placed_names.count > known) {
        struct pool pool = {0};
        const char *place = catalog->locator.locate(catalog->locator.context, site, &pool);
        *placed = catalog_extend_name(catalog, name, pool_printf(&pool, " at %s", place));
        pool_free(&pool);
    }
    return *placed;
}

uint32_t catalog_add_module(struct catalog *catalog, const struct module_identity *module)
{
    add_text_to_key(catalog, text_cursor(module->path));
    size_t id_offset = catalog->key.size;
    buffer_append(&catalog->key, module->build_id, module->build_id_size);
    buffer_append(&catalog->key, &module->file_size, sizeof module->file_size);
    buffer_append(&catalog->key, &module->modified_ns, sizeof module->modified_ns);
    uint32_t index = take_key(catalog, &catalog->modules);

    struct module_identity *kept = map_value(&catalog->modules, index);
    *kept = *module;
    kept->path = map_key(&catalog->modules, index);
    kept->build_id = (const unsigned char *)kept->path + id_offset;
    return index;
}

uint32_t catalog_add_counter(struct catalog *catalog, const char *name, unsigned flags)
{
    uint32_t index = map_index(&catalog->counters, name, strlen(name));
    *(unsigned *)map_value(&catalog->counters, index) |= flags;
    return index;
}

const struct module_identity *catalog_module_of(const struct catalog *catalog, uint32_t site)
{
    const struct site *key = map_key(&catalog->sites, site);
    return key->module == NO_INDEX ? NULL : map_value(&catalog->modules, key->module);
}

const struct resolution *catalog_resolve(const struct catalog *catalog, struct symbols *symbols,
                                         uint32_t site)
{
    const struct site *key = map_key(&catalog->sites, site);
    const char *callee = key->callee == NO_INDEX ? NULL : catalog_name(catalog, key->callee)->text;
    return symbols_resolve(symbols, catalog_module_of(catalog, site), key->address, callee);
}
