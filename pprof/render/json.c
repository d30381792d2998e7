/* JSON: an array with an object for each row. */
#include <math.h>

#include "pprof/render/data.h"
#include "pprof/render/unicode.h"

static void append_string(struct buffer *out, const char *text)
{
    buffer_append_text(out, "\"");
    const char *pending = text;
    while (*text) {
        const char *start = text;
        uint32_t character = unicode_next(&text);
        bool is_syntax = character == '"' || character == '\\';
        if (!is_syntax && character != NOT_A_CHARACTER && !unicode_is_control(character))
            continue;
        buffer_append(out, pending, (size_t)(start - pending));
        pending = text;
        if (is_syntax)
            buffer_printf(out, "\\%c", *start);
        else
            buffer_printf(out, "\\u%04x", character == NOT_A_CHARACTER ? 0xfffd : character);
    }
    buffer_append_text(out, pending);
    buffer_append_text(out, "\"");
}

static void append_value(struct buffer *out, const struct cell *cell, struct path_speller *speller)
{
    /* Another tool's trace may hold NaN or infinity, for which JSON has no spelling. */
    if (cell->kind == CELL_EMPTY || !isfinite(cell_number(cell))) {
        buffer_append_text(out, "null");
    } else if (cell->kind == CELL_TEXT) {
        append_string(out, cell->text);
    } else if (cell->kind == CELL_PATH) {
        buffer_append_text(out, "[");
        buffer_append_text(out, path_spell(speller, cell->path));
        buffer_append_text(out, "]");
    } else {
        data_append_number(out, cell);
    }
}

static void write_block(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    struct renderer *renderer = (struct renderer *)sink;
    struct buffer *out = &renderer->line;
    struct path_speller speller = {.separator = ", ", .append_name = append_string};
    for (size_t row = 0; row < table_rows(table) && !renderer->error; row++) {
        const char *separator = renderer->has_output ? ",\n  {" : "[\n  {";
        for (size_t i = 0; i < table->columns.count; i++) {
            if (!table->columns.items[i].name)
                continue;
            buffer_append_text(out, separator);
            separator = ", ";
            append_string(out, table->columns.items[i].name);
            buffer_append_text(out, ": ");
            append_value(out, table_cell(table, row, i), &speller);
        }
        buffer_append_text(out, "}");
        renderer_write(renderer);
    }
    path_speller_free(&speller);
}

static void write_end(struct sink *sink, const struct table *table)
{
    (void)table;
    struct renderer *renderer = (struct renderer *)sink;
    buffer_append_text(&renderer->line, renderer->has_output ? "\n]\n" : "[]\n");
    renderer_write(renderer);
}

static size_t lead_in(struct renderer *renderer, const struct table *table)
{
    (void)table;
    buffer_append_text(&renderer->line, "[");
    return strlen(",");
}

void render_as_json(struct renderer *renderer)
{
    renderer->sink = (struct sink){.block = write_block,
                                   .end = write_end,
                                   .is_closed = renderer_is_closed,
                                   .fragments = &renderer_fragments};
    renderer->lead_in = lead_in;
}
