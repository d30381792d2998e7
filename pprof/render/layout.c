#include "pprof/render/layout.h"

#include <string.h>

#include "pprof/render/cell_text.h"
#include "pprof/render/unicode.h"

/* A longer text pushes the rest of its own row aside, rather than widening every row. */
#define WIDEST_PADDING 64
#define ROOM_FOR_TEXT 20
#define NARROWEST_TEXT 6

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void split_title(struct field *field, struct pool *pool)
{
    const char *title = field->column->title;
    const char *second = strrchr(title, '\n');
    const char *lines[] = {pool_copy(pool, title, second ? (size_t)(second - title) : 0),
                           second ? second + 1 : title};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct buffer safe = {0};
        unicode_append_safe(&safe, lines[i]);
        field->title[i] = pool_copy(pool, safe.bytes, safe.size);
        field->width = larger(field->width, unicode_width(field->title[i]));
        buffer_free(&safe);
    }
}

/* A column with nothing in it is left out. */
static void add_field(struct layout *layout, const struct table *table, size_t index,
                      const struct terminal *terminal)
{
    struct field field = {.column = &table->columns.items[index], .index = index};
    struct buffer text = {0};
    bool filled = field.column->label;
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct cell *cell = table_cell(table, row, index);
        filled |= cell->kind != CELL_EMPTY;
        cell_text(&text, cell, field.column->unit, terminal);
        field.width = larger(field.width, unicode_width(buffer_text(&text)));
    }
    buffer_free(&text);
    if (field.column->unit == UNIT_BAR)
        field.width = bar_width(terminal);
    if (!field.column->label)
        field.width = smaller(field.width, WIDEST_PADDING);
    split_title(&field, &layout->pool);
    if (filled)
        layout->fields[layout->count++] = field;
}

size_t layout_width(const struct layout *layout)
{
    size_t width = 0;
    for (size_t i = 0; i < layout->count; i++)
        width += layout->fields[i].width + (i ? layout->gap : 0);
    return width;
}

/* The width if texts are cut only so far that they stay easy to read. */
static size_t tolerable_width(const struct layout *layout, size_t limit)
{
    size_t width = layout_width(layout);
    for (size_t i = 0; i < layout->count; i++) {
        const struct field *field = &layout->fields[i];
        size_t room = field->column->label ? larger(ROOM_FOR_TEXT, limit * 2 / 5) : ROOM_FOR_TEXT;
        if (is_words(field->column))
            width -= field->width - smaller(field->width, room);
    }
    return width;
}

/* The column that the rows are sorted by stays. */
static bool drop_a_field(struct layout *layout, const struct table *table, enum spare least)
{
    size_t chosen = layout->count;
    for (size_t i = 0; i < layout->count; i++) {
        const struct field *field = &layout->fields[i];
        if (field->column->spare >= least && field->index != table->sort_column) {
            least = field->column->spare;
            chosen = i;
        }
    }
    if (chosen == layout->count)
        return false;
    layout->lost_counters |= least == SPARE_COUNTER || least == SPARE_INCLUSIVE_COUNTER;
    layout->count--;
    memmove(&layout->fields[chosen], &layout->fields[chosen + 1],
            (layout->count - chosen) * sizeof *layout->fields);
    return true;
}

static void narrow_texts(struct layout *layout, size_t limit)
{
    for (size_t i = 0; i < layout->count; i++)
        if (is_words(layout->fields[i].column))
            layout->fields[i].width = smaller(layout->fields[i].width, limit);
    while (layout_width(layout) > limit) {
        struct field *widest = NULL;
        for (struct field *field = layout->fields; field < layout->fields + layout->count; field++)
            if (is_words(field->column) && (!widest || field->width > widest->width))
                widest = field;
        if (!widest || widest->width <= NARROWEST_TEXT)
            return;
        widest->width--;
    }
}

static void widen_to_preferred(struct layout *layout, size_t limit)
{
    size_t extra = 0;
    for (size_t i = 0; i < layout->count; i++)
        extra += larger(layout->fields[i].width, layout->fields[i].column->width) -
                 layout->fields[i].width;
    if (limit && layout_width(layout) + extra > limit)
        return;
    for (size_t i = 0; i < layout->count; i++)
        layout->fields[i].width = larger(layout->fields[i].width, layout->fields[i].column->width);
}

struct layout layout_block(const struct table *table, const struct terminal *terminal)
{
    struct layout layout = {.gap = table->style == STYLE_TAU ? 1 : 2};
    layout.fields = pool_allocate(&layout.pool, table->columns.count, sizeof *layout.fields);
    for (int labels = 0; labels <= 1; labels++)
        for (size_t i = 0; i < table->columns.count; i++)
            if (table->columns.items[i].title && table->columns.items[i].label == labels)
                add_field(&layout, table, i, terminal);

    size_t limit = terminal->width;
    if (limit) {
        while (tolerable_width(&layout, limit) > limit &&
               drop_a_field(&layout, table, SPARE_COUNTER))
            continue;
        while (tolerable_width(&layout, 0) > limit && drop_a_field(&layout, table, SPARE_LAST))
            continue;
        narrow_texts(&layout, limit);
    }
    widen_to_preferred(&layout, limit);
    return layout;
}
