/* What all scripts for gnuplot 5 share. */
#ifndef PPROF_EXPORT_GNUPLOT_SCRIPT_H
#define PPROF_EXPORT_GNUPLOT_SCRIPT_H

#include "lib/base/buffer.h"

#define GNUPLOT_COLOURS 7

/* Okabe and Ito's, which the colour-blind can tell apart. */
extern const char *const gnuplot_colours[GNUPLOT_COLOURS];

/* As a string that stays text whatever it holds, cut to this many characters. */
void gnuplot_append_quoted(struct buffer *script, const char *text, size_t longest);

/* Unless the user has chosen an output, draws SCRIPT.png, or `name`.png from a pipe. */
void gnuplot_append_terminal(struct buffer *script, const char *name, size_t width, size_t height);

/* A plot's frame within a picture of this size. Pixels count from the top left. */
struct gnuplot_frame {
    size_t left, right, top, bottom;
};

void gnuplot_append_margins(struct buffer *script, struct gnuplot_frame frame, size_t width,
                            size_t height);

#endif
