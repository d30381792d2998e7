/* The renderers: one sink for each format. */
#ifndef PPROF_RENDER_RENDER_H
#define PPROF_RENDER_RENDER_H

#include <stdio.h>

#include "lib/base/buffer.h"
#include "pprof/analysis/table.h"

struct terminal {
    bool is_tty;
    bool colour;
    bool unicode;
    size_t width; /* 0 for no limit */
};

struct terminal terminal_of(FILE *stream);

/* For output that is not shown where it is written. */
struct terminal no_terminal(void);

/* Start with the fields up to `messages` set, and let one of the functions below fill the sink. */
struct renderer {
    struct sink sink; /* first, so that a sink leads to its renderer */
    FILE *stream;     /* NULL in a fragment */
    struct terminal terminal;
    bool raw; /* CSV keeps names exactly as they are */
    struct messages *messages;
    bool has_output;
    int error; /* of the first write that failed; nothing is written after it */
    struct buffer line;
    struct buffer kept; /* a fragment's output */
    /* Starts the output, if a fragment is first. Returns how many of its bytes that replaces. */
    size_t (*lead_in)(struct renderer *renderer, const struct table *table);
};

extern const struct fragment_methods renderer_fragments;
bool renderer_is_closed(const struct sink *sink);

void render_as_text(struct renderer *renderer);
void render_as_csv(struct renderer *renderer);
void render_as_json(struct renderer *renderer);

/* Writes out `line` and empties it. */
void renderer_write(struct renderer *renderer);

/* The same for a line of text, less the blanks at its end. */
void renderer_end_line(struct renderer *renderer);

/* False, with an error, if output was lost. A reader that has seen enough is no failure. */
bool renderer_flush(struct renderer *renderer);

enum ink {
    INK_PLAIN,
    INK_BOLD,
    INK_DIM,
    INK_ACCENT
};

/* Adds to `line`, in colour where the terminal has it. */
void renderer_add(struct renderer *renderer, const char *text, enum ink ink);

/* Writes a heading, after an empty line unless it is the first output. NULL gives only the gap. */
void renderer_start_section(struct renderer *renderer, const char *heading);

void render_matrix(struct sink *sink, const struct matrix *matrix);
void render_strips(struct sink *sink, const struct strips *strips);
size_t matrix_side_for(const struct terminal *terminal);

#endif
