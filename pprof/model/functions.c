#include "pprof/model/functions.h"

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/format/format.h"
#include "pprof/util/wire.h"

static void fill(const char **known, const char *text, struct pool *pool)
{
    if (!*known || (!**known && *text))
        *known = pool_copy(pool, text, strlen(text));
}

static void add(struct catalog *catalog, const char *name, const struct function_info *added)
{
    struct map *functions = &catalog->functions;
    functions->value_size = sizeof *added;
    struct function_info *known = map_get(functions, name, strlen(name));
    if (!known->file || !*known->file)
        known->line = added->line;
    fill(&known->file, added->file, &functions->keys);
    fill(&known->library, added->library, &functions->keys);
    fill(&known->reason, added->reason, &functions->keys);
    known->was_timed |= added->was_timed;
    known->was_throttled |= added->was_throttled;
}

void catalog_read_functions(struct catalog *catalog, struct cursor *in)
{
    /* Most ranks have the functions of the one before. */
    uint64_t hash = hash_bytes(in->at, cursor_left(in));
    if (hash == catalog->latest_functions)
        return;
    struct pool pool = {0};
    while (cursor_left(in)) {
        const char *name = decode_text_into(&pool, in);
        uint64_t state = decode_uint(in);
        struct function_info info = {.was_timed = state != FUNCTION_SKIPPED,
                                     .was_throttled = state == FUNCTION_THROTTLED};
        info.file = decode_text_into(&pool, in);
        info.line = (uint32_t)decode_uint(in);
        info.library = decode_text_into(&pool, in);
        info.reason = decode_text_into(&pool, in);
        if (!in->failed)
            add(catalog, catalog_shown_name(catalog, name, &pool), &info);
    }
    catalog->latest_functions = in->failed ? 0 : hash;
    pool_free(&pool);
}

void catalog_encode_functions(const struct catalog *catalog, struct buffer *out)
{
    encode_uint(out, catalog->functions.count);
    for (size_t i = 0; i < catalog->functions.count; i++) {
        const struct function_info *info = map_value(&catalog->functions, i);
        wire_put_text(out, map_key(&catalog->functions, i));
        wire_put_text(out, info->file);
        wire_put_text(out, info->library);
        wire_put_text(out, info->reason);
        ENCODE_UINTS(out, info->line, info->was_timed, info->was_throttled);
    }
}

void catalog_merge_functions(struct catalog *catalog, struct cursor *in)
{
    for (size_t left = decode_count(in); left > 0; left--) {
        const char *name = wire_take_text(in);
        struct function_info info;
        info.file = wire_take_text(in);
        info.library = wire_take_text(in);
        info.reason = wire_take_text(in);
        info.line = (uint32_t)decode_uint(in);
        info.was_timed = decode_uint(in);
        info.was_throttled = decode_uint(in);
        add(catalog, name, &info);
    }
}

const struct function_info *catalog_function(const struct catalog *catalog, uint32_t name)
{
    const struct name *timer = catalog_name(catalog, name);
    uint32_t index = timer->is_automatic
                         ? map_find(&catalog->functions, timer->text, strlen(timer->text))
                         : NO_INDEX;
    return index == NO_INDEX ? NULL : map_value(&catalog->functions, index);
}

const char *function_suffix(const struct function_info *info, struct pool *pool)
{
    if (info->line)
        return pool_printf(pool, " [%s:%u]", base_name(info->file), info->line);
    return *info->library ? pool_printf(pool, " [%s]", info->library) : "";
}
