/* CSV as in RFC 4180. */
#include <string.h>

#include "pprof/render/data.h"
#include "pprof/render/unicode.h"

static void append_field(struct renderer *renderer, const char *text)
{
    struct buffer *out = &renderer->line;
    struct buffer safe = {0};
    if (renderer->terminal.is_tty && !renderer->raw) {
        unicode_append_safe(&safe, text);
        text = buffer_text(&safe);
    }
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    buffer_append_text(out, quote);
    if (!renderer->raw && *text && strchr("=+-@\t\r", *text))
        buffer_append_text(out, "'");
    for (const char *mark; (mark = strchr(text, '"')); text = mark + 1) {
        buffer_append(out, text, (size_t)(mark - text));
        buffer_append_text(out, "\"\"");
    }
    buffer_append_text(out, text);
    buffer_append_text(out, quote);
    buffer_free(&safe);
}

static void append_cell(struct renderer *renderer, const struct cell *cell,
                        struct path_speller *speller)
{
    if (cell->kind == CELL_TEXT)
        append_field(renderer, cell->text);
    else if (cell->kind == CELL_PATH)
        append_field(renderer, path_spell(speller, cell->path));
    else if (cell->kind != CELL_EMPTY)
        data_append_number(&renderer->line, cell);
}

/* The header, if there are no cells. */
static void write_row(struct renderer *renderer, const struct table *table,
                      const struct cell *cells, struct path_speller *speller)
{
    const char *separator = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].name)
            continue;
        buffer_append_text(&renderer->line, separator);
        separator = ",";
        if (cells)
            append_cell(renderer, &cells[i], speller);
        else
            append_field(renderer, table->columns.items[i].name);
    }
    buffer_append_text(&renderer->line, "\r\n");
    renderer_write(renderer);
}

static void write_header_once(struct sink *sink, const struct table *table)
{
    struct renderer *renderer = (struct renderer *)sink;
    if (!renderer->has_output)
        write_row(renderer, table, NULL, NULL);
}

static void write_block(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    struct renderer *renderer = (struct renderer *)sink;
    write_header_once(sink, table);
    struct path_speller speller = path_speller_for_text(table);
    for (size_t row = 0; row < table_rows(table) && !renderer->error; row++)
        write_row(renderer, table, table_cell(table, row, 0), &speller);
    path_speller_free(&speller);
}

static size_t lead_in(struct renderer *renderer, const struct table *table)
{
    write_header_once(&renderer->sink, table);
    return 0;
}

void render_as_csv(struct renderer *renderer)
{
    renderer->sink = (struct sink){.block = write_block,
                                   .end = write_header_once,
                                   .is_closed = renderer_is_closed,
                                   .fragments = &renderer_fragments};
    renderer->lead_in = lead_in;
}
