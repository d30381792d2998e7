/* The command line, and the tables of reports and options that give it meaning. */
#ifndef PPROF_CMD_COMMAND_H
#define PPROF_CMD_COMMAND_H

#include <stdio.h>

#include "pprof/analysis/study.h"
#include "pprof/render/render.h"
#include "pprof/view/query.h"

enum exit_status {
    EXIT_REPORTED,
    EXIT_CHECK_FAILED,
    EXIT_NO_REPORT
};

struct command;
struct family;

struct report {
    const char *name;
    bool (*make)(struct study *study);
    bool (*make_together)(struct study *studies, size_t count); /* for several runs, or NULL */
    const char *help;
    const char *options; /* the long names that it takes beside the common ones, with commas */
    const char *by;      /* what --by may be, with bars */
    bool times_timers;   /* so that their overhead matters */
    bool shares_rows;    /* where its gatherer has a table, that is all its output */
    bool takes_one_run;
    bool takes_no_window; /* so neither --from nor --to */
    bool joins_runs;      /* into one table, so that CSV and JSON take several */
    bool reads_own_words; /* all that are no options go to the command's `words`, in order */
    bool is_action;       /* it steers, writes or waits, so the reader library refuses it */
    /* Instead of `make`, for a command that opens its runs itself. Returns the exit status. */
    enum exit_status (*run)(struct command *command, struct renderer *renderer);
    const char *takes;           /* words that it takes beside runs and ranks, with bars; or NULL */
    const char *usage;           /* lines that replace the usual one in its help; or NULL */
    const struct family *family; /* set by families_join() */
};

struct command {
    const struct report *report;
    struct query query;
    struct view_query view;
    struct words runs;
    struct words words; /* if the report takes any */
    LIST(size_t) given; /* rows of the options */
    const char *prefix;
    const char *format;
    size_t threads; /* 0 for all cores */
    bool dump, raw, strict, help, version, alone, verbose;
    bool output_is_relayed; /* by a launcher, through what only looks like a terminal */
    struct pool pool;
};

enum option_kind {
    OPTION_SWITCH, /* bool */
    OPTION_PRESET, /* sets a text to `value` */
    OPTION_TEXT,
    OPTION_CHOICE, /* a text among those in `value`, with bars */
    OPTION_COUNT,  /* size_t, at least 1 */
    OPTION_PERCENT,
    OPTION_SECONDS, /* struct optional_real, not negative */
    OPTION_NUMBER,  /* the same, and with a % if `value` is "PERCENT" */
    OPTION_RANKS,
    OPTION_WORDS, /* repeats, and splits at commas; command_free() frees it and the next kind */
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
    const struct family *family; /* set by families_join() */
};

#define OPTION(letter_, name_, kind_, field, value_, ...)                                          \
    {                                                                                              \
        .letter = (letter_), .name = (name_), .kind = OPTION_##kind_,                              \
        .offset = offsetof(struct command, field), .value = (value_), .help = __VA_ARGS__          \
    }

/* For the `options` of reports. */
#define ORDER "sort,reverse,limit,"
#define SYMBOLS "symbols,skip,"

/* Reports that belong together, and the options that they bring. A row of zeros ends each table. */
struct family {
    const struct report *reports;
    const struct option *options;
};

extern const struct family profile_family, functions_family, advice_family, export_family,
    heap_family, sample_family, live_family, timeline_family, fold_family, communication_family,
    predict_family, comparison_family, source_family, view_family;

/* The rows of all families, ended in the same way. The first report is the default one. */
extern const struct report *reports;
extern const struct option *options;
void families_join(void);

/* NULL if there is none. The default report has no name to be found by. */
const struct report *report_called(const char *name);

bool option_takes_value(const struct option *option);

/* Families may give one name different meanings. A report takes its own family's, or else the
 * first. */
bool report_takes(const struct report *report, const struct option *option);

/* Whether a list such as "a|b" or "a,b" has the word. */
bool list_has(const char *list, const char *word);

/* Start with all zeros. False, with an error, on wrong usage. */
bool command_parse(struct command *command, int count, char **words, struct messages *messages);
void command_free(struct command *command);

/* The folder of the command's run number `run`, or NULL with an error. */
const char *command_locate(struct command *command, size_t run, struct messages *messages);

/* A study for the command's report, yet to be opened. */
struct study command_study(const struct command *command, struct renderer *renderer);

/* Prints the messages on standard error, and clears them. */
void print_messages(struct messages *messages);

/* Prints at most so many of the map's keys there, after the label. Returns how many are left. */
size_t print_first_texts(const struct map *texts, const char *label, size_t most);

/* Has print_messages() move them to this set instead; NULL ends that. */
void divert_messages(struct messages *to);

/* Makes the report on an open study, and adds the warnings that go with it. */
bool report_make(const struct report *report, struct study *study, struct renderer *renderer);

/* Call before the messages are printed. */
enum exit_status command_status(const struct command *command, bool made,
                                const struct messages *messages);

/* Whether its report's `make` gets one run after another. */
bool command_takes_runs_singly(const struct command *command);

/* The command's report on its runs. */
enum exit_status command_make_reports(struct command *command, struct renderer *renderer);

/* On the command's report, or an overview if that is the default one. */
void print_help(FILE *stream, const struct command *command);

#endif
