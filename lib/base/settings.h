/* Each setting is one row of a table, and from there a profrun flag, a PROFMPI_* variable and a key
 * of the config file. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/buffer.h"

#define VARIABLE_PREFIX "PROFMPI_"
#define CONFIG_VARIABLE VARIABLE_PREFIX "CONFIG"

/* profrun sets this to "PID:FD". FD is an in-memory file of the process that it starts, to which
 * any descendant that makes a run writes a byte. */
#define STARTED_VARIABLE VARIABLE_PREFIX "STARTED"
#define STARTED_FILE_NAME "profmpi-started"
/* Tells a spawned job the name of the run that spawned it. */
#define PARENT_VARIABLE VARIABLE_PREFIX "PARENT"

#define MOST_STACK_DEPTH 128
#define MOST_SAMPLE_HZ 20000
/* Unless a rate is given, short runs get enough samples and long ones pay less. */
#define FIRST_SAMPLE_HZ 100
#define LATER_SAMPLE_HZ 50
#define SECONDS_AT_FIRST_SAMPLE_HZ 4
#define MOST_SAMPLE_DEPTH 512
#define SETTING_NAME_SIZE 64

/* Plain data, so that rank 0 can broadcast it. */
struct settings {
    char dir[PATH_MAX];
    char counters[2048];
    char param[2048];
    char groups[1024];
    char include[2048];
    char exclude[2048];
    char live_dir[PATH_MAX];
    char monitor_address[64];
    char trace_groups[1024];
    char trace_include[2048];
    char trace_exclude[2048];
    char trace_mark[1024];
    char trace_ranks[1024];
    char functions_pattern[2048];
    char select[PATH_MAX];
    uint64_t throttle_below; /* nanoseconds */
    unsigned throttle_calls;
    bool throttle;
    uint64_t trace_min_duration, trace_from, trace_to; /* nanoseconds */
    uint64_t trace_limit;
    bool trace, trace_latest, trace_on_request;
    unsigned checkpoint;
    unsigned stack_depth;
    unsigned max_paths;
    unsigned heap_threshold;
    unsigned heap_depth;
    unsigned sample_hz, sample_depth, sample_loads, sample_stores, sample_threshold;
    bool sample, sample_trace, sample_data;
    bool functions;
    bool heap;
    bool threads;
    bool files;
    bool openmp;
    bool llvm_openmp;
    bool monitor;
    bool recovery;
    bool enable;
    bool collectives;
    bool cycle_counter;
};

enum setting_kind {
    SETTING_SWITCH,
    SETTING_NUMBER,
    SETTING_DURATION,
    SETTING_SIZE,
    SETTING_RANKS,
    SETTING_PATH,
    SETTING_WORD,
    SETTING_LIST,
    SETTING_PAIRS, /* a list of NAME=VALUE, to which each value that is parsed adds */
};

struct setting {
    const char *name;
    char short_flag;
    enum setting_kind kind;
    size_t offset;
    size_t limit; /* a number's maximum, or the size of a text's field */
    const char *initial;
    const char *help;
};

/* Ends with a row whose name is NULL. */
extern const struct setting setting_table[];

/* Case does not matter, nor '-' against '_'. */
const struct setting *setting_named(const char *name);
const struct setting *setting_nearest(const char *name);

/* The setting that takes the value of a switch's flag, as in --sample=500; or NULL. */
const struct setting *setting_companion(const struct setting *setting, const char **value_name);
void setting_variable(const struct setting *setting, char variable[SETTING_NAME_SIZE]);

/* On failure, changes nothing and appends to `expected` what a valid value looks like. */
bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   struct buffer *expected);
void setting_format(const struct setting *setting, const struct settings *settings,
                    struct buffer *text);

typedef void settings_complaint(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The defaults, then the config file, then the variables. What is wrong is named and skipped. */
void settings_load(struct settings *settings, settings_complaint *complain);
void settings_load_file(struct settings *settings, const char *path, settings_complaint *complain);

#endif
