/* A cell as people read it. */
#ifndef PPROF_RENDER_CELL_TEXT_H
#define PPROF_RENDER_CELL_TEXT_H

#include "pprof/render/render.h"

static inline size_t bar_width(const struct terminal *terminal)
{
    return terminal->width && terminal->width < 100 ? 5 : 10;
}

/* Replaces the buffer's content with text that is safe on a terminal. */
void cell_text(struct buffer *out, const struct cell *cell, enum unit unit,
               const struct terminal *terminal);

void append_repeated(struct buffer *out, const char *text, size_t times);

#endif
