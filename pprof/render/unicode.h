/* Users' text on a terminal. Names are taken for UTF-8, whatever the locale. */
#ifndef PPROF_RENDER_UNICODE_H
#define PPROF_RENDER_UNICODE_H

#include <stdint.h>

#include "lib/base/buffer.h"

#define NOT_A_CHARACTER UINT32_MAX

/* Steps over one character, or over one byte that starts none. */
uint32_t unicode_next(const char **text);

/* Whether a character moves the cursor, commands the terminal or reorders the line. */
bool unicode_is_control(uint32_t character);

/* Appends the text with controls and stray bytes spelt out, as in \x1b. */
void unicode_append_safe(struct buffer *out, const char *text);

/* The rest take safe text. Widths are in terminal cells. */
size_t unicode_width(const char *text);

/* The size in bytes of the longest start of the text that fits. */
size_t unicode_fitting(const char *text, size_t width);

/* Cuts the middle out, since names tend to differ at either end. Keeps the indentation. */
void unicode_shorten(struct buffer *text, size_t width, bool unicode_ellipsis);

#endif
