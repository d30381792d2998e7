#include "pprof/util/wire.h"

void wire_put_text(struct buffer *out, const char *text)
{
    encode_bytes(out, text, text ? strlen(text) + 1 : 0);
}

const char *wire_take_text(struct cursor *in)
{
    struct cursor text = decode_bytes(in);
    return cursor_left(&text) ? (const char *)text.at : NULL;
}

void wire_put_key(struct buffer *out, const struct map *map, size_t index)
{
    encode_bytes(out, map_key(map, index), map->entries[index].size);
}

uint32_t wire_take_key(struct cursor *in, struct map *map)
{
    struct cursor key = decode_bytes(in);
    return map_index(map, key.at, cursor_left(&key));
}

void wire_put_keys(struct buffer *out, const struct map *map)
{
    encode_uint(out, map->count);
    for (size_t i = 0; i < map->count; i++)
        wire_put_key(out, map, i);
}

void wire_take_keys(struct cursor *in, struct map *map)
{
    for (size_t left = decode_count(in); left > 0; left--)
        wire_take_key(in, map);
}

void wire_put_ranks(struct buffer *out, const struct rank_set *set)
{
    encode_uint(out, set->ranges.count);
    buffer_append(out, set->ranges.items, set->ranges.count * sizeof *set->ranges.items);
}

void wire_take_ranks(struct cursor *in, struct rank_set *set)
{
    for (size_t left = decode_count(in); left > 0; left--) {
        struct rank_range range;
        WIRE_TAKE(in, range);
        rank_set_add(set, range.first, range.last);
    }
}

const char *decode_text_into(struct pool *pool, struct cursor *cursor)
{
    struct cursor text = decode_bytes(cursor);
    return pool_copy(pool, text.at, cursor_left(&text));
}
