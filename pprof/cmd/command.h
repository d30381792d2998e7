/* The command line, and the tables of reports and options that give it meaning. */
#ifndef PPROF_CMD_COMMAND_H
#define PPROF_CMD_COMMAND_H

#include <stdio.h>

#include "pprof/analysis/study.h"

struct report {
    const char *name;
    bool (*make)(struct study *study);
    const char *help;
    const char *options; /* the long names that it takes beside the common ones, with commas */
    const char *by;      /* what --by may be, with bars */
    bool times_timers;   /* so that their overhead matters */
};

/* The first is the default report. A row of zeros ends the table. */
extern const struct report reports[];

struct command {
    const struct report *report;
    struct query query;
    struct words runs;
    const char *prefix;
    const char *format;
    bool dump, raw, strict, help, version;
    struct pool pool;
};

enum option_kind {
    OPTION_SWITCH, /* bool */
    OPTION_PRESET, /* sets a text to `value` */
    OPTION_TEXT,
    OPTION_CHOICE, /* a text among those in `value`, with bars */
    OPTION_COUNT,  /* size_t, at least 1 */
    OPTION_PERCENT,
    OPTION_RANKS,
    OPTION_WORDS, /* repeats, and splits at commas */
    OPTION_PATHS, /* repeats */
};

struct option {
    const char *name;
    char letter;
    bool common; /* every report takes it */
    enum option_kind kind;
    size_t offset;     /* in struct command */
    const char *value; /* as the help shows it */
    const char *help;
};

/* A row of zeros ends the table. */
extern const struct option options[];

bool option_takes_value(const struct option *option);
bool report_takes(const struct report *report, const struct option *option);

/* Whether a list such as "a|b" or "a,b" has the word. */
bool list_has(const char *list, const char *word);

/* Start with all zeros. False, with an error, on wrong usage. */
bool command_parse(struct command *command, int count, char **words, struct messages *messages);
void command_free(struct command *command);

/* On the report, or on all if that is the default one. */
void print_help(FILE *stream, const struct report *report);

#endif
