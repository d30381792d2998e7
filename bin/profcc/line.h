/* What a compiler's command line asks for. */
#ifndef PROFCC_LINE_H
#define PROFCC_LINE_H

#include "bin/profcc/request.h"

#define DEPENDENCY_OPTIONS "-MD -MMD -MF -MT -MQ -MP -MG -MJ -Wp,-M*"

enum stage {
    STAGE_PREPROCESS, /* or only check */
    STAGE_COMPILE,
    STAGE_LINK
};

enum role {
    ROLE_OPTION,
    ROLE_VALUE,  /* a word of its own that belongs to the option before it */
    ROLE_SOURCE, /* C, C++ or Fortran */
    ROLE_HEADER,
    ROLE_OTHER_SOURCE, /* which the preprocessor sees or saw, as in a.S or a.i */
    ROLE_OBJECT
};

struct argument {
    const char *word;
    enum role role;
    const char *name, *value; /* of an option that takes a value, joined to it or not; else NULL */
    enum language language;   /* of a source */
    const char *forced;       /* the language that -x gives an input, or NULL */
};

struct line {
    LIST(struct argument) arguments;
    enum stage stage;
    bool has_input, has_source;
    bool is_static;
    bool takes_libraries; /* it links, and not into another object file */
    const char *output;
};

void line_read(struct line *line, const struct word_list *words, enum language language);

static inline bool argument_is(const struct argument *argument, const char *options)
{
    return argument->role == ROLE_OPTION &&
           is_among(argument->name ? argument->name : argument->word, options);
}

/* Adds the options among `options`, or all but those, with their values. */
void line_pick(const struct line *line, const char *options, struct word_list *out);
void line_pick_others(const struct line *line, const char *options, struct word_list *out);

/* The last such option, or NULL. */
const struct argument *line_find(const struct line *line, const char *options);

bool line_has_debug_information(const struct line *line);

/* The number of arguments if there is none. */
size_t line_first_mpi_library(const struct line *line);

/* As in -lmpi or /usr/lib/libmpich.so. */
bool names_mpi_library(const char *word);

#endif
