/* The pieces of the pages that `pprof source` writes. Users' text passes through html_text(). */
#ifndef PPROF_SOURCE_HTML_H
#define PPROF_SOURCE_HTML_H

#include "pprof/source/subject.h"

struct html {
    const struct source_subject *subject;
    const struct program *program;
    const char **page_names;  /* of each file */
    const char **short_paths; /* less the folder that all share */
    struct buffer out;
};

void html_add(struct html *html, const char *markup);

/* Fit for an element or a quoted attribute. Controls and stray bytes are spelt out. */
void html_text(struct html *html, const char *text);

/* The same for the next character, which it steps over. */
void html_character(struct html *html, const char **text);

/* Starts a new page in `out`. */
void html_begin(struct html *html, const char *title);
void html_end(struct html *html);

/* False, with nothing added, for a place in no file. */
bool html_open_link(struct html *html, struct source_place place, const char *tip);
void html_link(struct html *html, struct source_place place, const char *text);

/* A cell with "file.c:12". */
void html_place_cell(struct html *html, struct source_place place);

/* Three cells, or none without a run. */
void html_time_titles(struct html *html);
void html_time_cells(struct html *html, const struct source_time *time);

#endif
