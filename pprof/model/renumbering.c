#include "pprof/model/renumbering.h"

#include <stdlib.h>

#include "pprof/model/functions.h"
#include "pprof/util/wire.h"

void catalog_encode_counters(const struct catalog *catalog, struct buffer *out)
{
    encode_uint(out, catalog->counters.count);
    for (size_t i = 0; i < catalog->counters.count; i++) {
        wire_put_text(out, map_key(&catalog->counters, i));
        encode_uint(out, catalog_counter_flags(catalog, i));
    }
}

void catalog_merge_counters(struct catalog *catalog, struct cursor *in, struct renumbering *numbers)
{
    numbers->counters.count = 0;
    for (size_t left = decode_count(in); left > 0; left--) {
        const char *name = wire_take_text(in);
        LIST_APPEND(numbers->counters,
                    catalog_add_counter(catalog, name, (unsigned)decode_uint(in)));
    }
}

void catalog_encode(const struct catalog *catalog, struct buffer *out)
{
    wire_put_keys(out, &catalog->names);
    encode_uint(out, catalog->modules.count);
    for (size_t i = 0; i < catalog->modules.count; i++)
        module_identity_encode(map_value(&catalog->modules, i), out);
    encode_uint(out, catalog->sites.count);
    for (size_t i = 0; i < catalog->sites.count; i++)
        buffer_append(out, map_key(&catalog->sites, i), sizeof(struct site));
    catalog_encode_counters(catalog, out);
    wire_put_keys(out, &catalog->hosts);
    catalog_encode_functions(catalog, out);
}

static uint32_t merge_module(struct catalog *catalog, struct cursor *in)
{
    struct pool pool = {0};
    struct module_identity module = module_identity_decode(in, &pool);
    uint32_t index = catalog_add_module(catalog, &module);
    pool_free(&pool);
    return index;
}

static uint32_t merge_site(struct catalog *catalog, struct cursor *in,
                           const struct renumbering *numbers)
{
    struct site site;
    WIRE_TAKE(in, site);
    if (site.module < numbers->modules.count)
        site.module = numbers->modules.items[site.module];
    if (site.callee < numbers->names.count)
        site.callee = numbers->names.items[site.callee];
    return map_index(&catalog->sites, &site, sizeof site);
}

void catalog_merge(struct catalog *catalog, struct cursor *in, struct renumbering *numbers)
{
    numbers->names.count = numbers->modules.count = numbers->sites.count = numbers->hosts.count = 0;
    for (size_t left = decode_count(in); left > 0; left--)
        LIST_APPEND(numbers->names, catalog_add_key(catalog, decode_bytes(in)));
    for (size_t left = decode_count(in); left > 0; left--)
        LIST_APPEND(numbers->modules, merge_module(catalog, in));
    for (size_t left = decode_count(in); left > 0; left--)
        LIST_APPEND(numbers->sites, merge_site(catalog, in, numbers));
    catalog_merge_counters(catalog, in, numbers);
    for (size_t left = decode_count(in); left > 0; left--)
        LIST_APPEND(numbers->hosts, wire_take_key(in, &catalog->hosts));
    catalog_merge_functions(catalog, in);
}

uint32_t *renumbered_frames(const struct renumbering *numbers, struct cursor *in, size_t *count)
{
    struct cursor sites = decode_bytes(in);
    *count = cursor_left(&sites) / sizeof(uint32_t);
    uint32_t *frames = allocate(*count, sizeof *frames);
    for (size_t i = 0; i < *count; i++) {
        WIRE_TAKE(&sites, frames[i]);
        frames[i] = numbers->sites.items[frames[i]];
    }
    return frames;
}

void renumbering_free(struct renumbering *numbers)
{
    free(numbers->names.items);
    free(numbers->modules.items);
    free(numbers->sites.items);
    free(numbers->counters.items);
    free(numbers->hosts.items);
}
