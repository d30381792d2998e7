/* Tables for people: aligned, in readable units, and no wider than the terminal. */
#include <string.h>

#include "pprof/render/cell_text.h"
#include "pprof/render/layout.h"
#include "pprof/render/unicode.h"

#define TAU_RULE_OVER_NAME 20

struct page {
    struct renderer *renderer;
    struct layout layout;
    struct buffer text; /* of the field being added */
};

/* The field is the last of its row. */
static void add_wrapped(struct page *page, const struct field *field)
{
    const char *rest = buffer_text(&page->text);
    for (size_t size; (size = unicode_fitting(rest, field->width)) && rest[size];) {
        const char *space = memrchr(rest, ' ', size + 1);
        size = space && space > rest ? (size_t)(space - rest) : size;
        buffer_append(&page->renderer->line, rest, size);
        renderer_end_line(page->renderer);
        append_repeated(&page->renderer->line, " ", layout_width(&page->layout) - field->width);
        rest += size + strspn(rest + size, " ");
    }
    buffer_append_text(&page->renderer->line, rest);
}

static void add_field(struct page *page, const struct field *field, enum ink ink)
{
    struct renderer *renderer = page->renderer;
    if (field > page->layout.fields)
        append_repeated(&renderer->line, " ", page->layout.gap);
    if (field->column->unit == UNIT_PROSE && ink == INK_PLAIN) {
        add_wrapped(page, field);
        return;
    }
    if (renderer->terminal.width)
        unicode_shorten(&page->text, field->width, renderer->terminal.unicode);
    size_t width = unicode_width(buffer_text(&page->text));
    size_t padding = width < field->width && !field->column->label ? field->width - width : 0;
    bool to_the_left = is_words(field->column) || field->column->unit == UNIT_BAR;
    append_repeated(&renderer->line, " ", to_the_left ? 0 : padding);
    renderer_add(renderer, buffer_text(&page->text), ink);
    append_repeated(&renderer->line, " ", to_the_left ? padding : 0);
}

static void write_titles(struct page *page)
{
    for (size_t line = 0; line < 2; line++) {
        bool filled = false;
        for (size_t i = 0; i < page->layout.count; i++) {
            const struct field *field = &page->layout.fields[i];
            filled |= *field->title[line] != '\0';
            buffer_clear(&page->text);
            buffer_append_text(&page->text, field->title[line]);
            add_field(page, field, INK_DIM);
        }
        if (filled)
            renderer_end_line(page->renderer);
        buffer_clear(&page->renderer->line);
    }
}

static void write_rule(struct page *page)
{
    const struct layout *layout = &page->layout;
    size_t width =
        layout_width(layout) - layout->fields[layout->count - 1].width + TAU_RULE_OVER_NAME;
    size_t limit = page->renderer->terminal.width;
    append_repeated(&page->renderer->line, "-", limit && limit < width ? limit : width);
    renderer_end_line(page->renderer);
}

static void write_row(struct page *page, const struct table *table, size_t row)
{
    for (size_t i = 0; i < page->layout.count; i++) {
        const struct field *field = &page->layout.fields[i];
        enum unit unit = field->column->unit;
        cell_text(&page->text, table_cell(table, row, field->index), unit,
                  &page->renderer->terminal);
        add_field(page, field, unit == UNIT_BAR ? INK_ACCENT : INK_PLAIN);
    }
    renderer_end_line(page->renderer);
}

static void write_block(struct sink *sink, const struct table *table, const char *heading)
{
    struct renderer *renderer = (struct renderer *)sink;
    if (renderer->error)
        return;
    struct page page = {.renderer = renderer, .layout = layout_block(table, &renderer->terminal)};
    renderer_start_section(renderer, heading);
    if (table->style == STYLE_TAU)
        write_rule(&page);
    if (table->style != STYLE_HEADLESS)
        write_titles(&page);
    if (table->style == STYLE_TAU)
        write_rule(&page);
    for (size_t row = 0; row < table_rows(table); row++)
        write_row(&page, table, row);
    if (page.layout.lost_counters)
        messages_add(renderer->messages, SEVERITY_NOTE,
                     "some counter columns do not fit; widen the terminal or use --format csv");
    buffer_free(&page.text);
    pool_free(&page.layout.pool);
}

static void write_verbatim(struct sink *sink, const char *heading, const char *lines)
{
    struct renderer *renderer = (struct renderer *)sink;
    renderer_start_section(renderer, heading);
    buffer_append_text(&renderer->line, lines);
    renderer_write(renderer);
}

static void write_end(struct sink *sink, const struct table *table)
{
    (void)sink, (void)table;
}

/* The first section has no empty line before it. */
static size_t lead_in(struct renderer *renderer, const struct table *table)
{
    (void)renderer, (void)table;
    return strlen("\n");
}

void render_as_text(struct renderer *renderer)
{
    renderer->sink = (struct sink){
        .block = write_block,
        .end = write_end,
        .matrix = render_matrix,
        .verbatim = write_verbatim,
        .strips = render_strips,
        .width = renderer->terminal.width,
        .unicode = renderer->terminal.unicode,
        .for_people = true,
        .matrix_side = matrix_side_for(&renderer->terminal),
        .is_closed = renderer_is_closed,
        .fragments = &renderer_fragments,
    };
    renderer->lead_in = lead_in;
}
