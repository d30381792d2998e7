/* Decides which columns of a block fit the terminal, and how wide each is. */
#ifndef PPROF_RENDER_LAYOUT_H
#define PPROF_RENDER_LAYOUT_H

#include "pprof/render/render.h"

struct field {
    const struct column *column;
    size_t index;
    size_t width;
    const char *title[2]; /* safe text; the first is "" for a title of one line */
};

struct layout {
    struct field *fields; /* in the order shown */
    size_t count;
    size_t gap;
    bool lost_counters;
    struct pool pool; /* free it after use */
};

struct layout layout_block(const struct table *table, const struct terminal *terminal);

/* Of a whole row. */
size_t layout_width(const struct layout *layout);

static inline bool is_words(const struct column *column)
{
    return column->unit == UNIT_TEXT || column->unit == UNIT_PROSE;
}

#endif
