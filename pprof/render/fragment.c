/* Rows that another thread or process renders into memory, as if some had come before them. */
#include <stdlib.h>

#include "pprof/render/render.h"
#include "pprof/util/wire.h"

static void describe(const struct sink *sink, struct buffer *out)
{
    WIRE_PUT(out, ((const struct renderer *)sink)->terminal);
}

static void end_nothing(struct sink *sink, const struct table *table)
{
    (void)sink, (void)table;
}

static struct sink *open_fragment(const struct sink *sink, struct cursor description,
                                  struct messages *messages)
{
    struct renderer *fragment = allocate(1, sizeof *fragment);
    fragment->sink = *sink;
    fragment->sink.end = end_nothing;
    WIRE_TAKE(&description, fragment->terminal);
    fragment->raw = ((const struct renderer *)sink)->raw;
    fragment->messages = messages;
    fragment->has_output = true;
    return &fragment->sink;
}

static void close_fragment(struct sink *sink, struct buffer *out)
{
    struct renderer *fragment = (struct renderer *)sink;
    encode_uint(out, !fragment->error);
    buffer_append(out, fragment->kept.bytes, fragment->error ? 0 : fragment->kept.size);
    out->failed |= fragment->kept.failed;
    buffer_free(&fragment->kept);
    buffer_free(&fragment->line);
    free(fragment);
}

static bool splice(struct sink *sink, const struct table *table, struct cursor text)
{
    struct renderer *renderer = (struct renderer *)sink;
    if (!decode_uint(&text))
        return false;
    if (cursor_left(&text) == 0)
        return true;
    if (!renderer->has_output)
        text.at += renderer->lead_in(renderer, table);
    buffer_append(&renderer->line, text.at, cursor_left(&text));
    renderer_write(renderer);
    return true;
}

const struct fragment_methods renderer_fragments = {describe, open_fragment, close_fragment,
                                                    splice};
