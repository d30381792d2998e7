#include "lib/base/settings.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/base/quantities.h"
#include "lib/base/spelling.h"

#define SMALLEST_SIZE 65536
/* A number that starts as this may be given it too, and is then 0. */
#define AUTOMATIC "auto"
#define FIELD(name) offsetof(struct settings, name)
#define TEXT_FIELD(name) FIELD(name), sizeof((struct settings *)0)->name

const struct setting setting_table[] = {
    {"dir", 'o', SETTING_PATH, TEXT_FIELD(dir), ".", "where runs are kept; created if missing"},
    {"counters", 0, SETTING_LIST, TEXT_FIELD(counters), "",
     "PAPI events and cpu_time, measured in every timer"},
    {"param", 0, SETTING_PAIRS, TEXT_FIELD(param), "", "describes the run; repeatable"},
    {"groups", 0, SETTING_LIST, TEXT_FIELD(groups), "", "groups to measure; -NAME leaves one out"},
    {"include", 0, SETTING_LIST, TEXT_FIELD(include), "", "only timers that match these patterns"},
    {"exclude", 0, SETTING_LIST, TEXT_FIELD(exclude), "", "no timers that match these patterns"},
    {"threads", 0, SETTING_SWITCH, FIELD(threads), 0, "off", "time the waits of pthreads"},
    {"files", 0, SETTING_SWITCH, FIELD(files), 0, "off", "time POSIX and stdio calls on files"},
    {"openmp", 0, SETTING_SWITCH, FIELD(openmp), 0, "on", "time OpenMP, if its runtime has OMPT"},
    {"llvm-openmp", 0, SETTING_SWITCH, FIELD(llvm_openmp), 0, "off",
     "run gcc's OpenMP on LLVM's runtime"},
    {"heap", 0, SETTING_SWITCH, FIELD(heap), 0, "off", "profile the heap"},
    {"heap-threshold", 0, SETTING_NUMBER, FIELD(heap_threshold), UINT32_MAX, "1",
     "bytes from which a block gets a call stack"},
    {"heap-depth", 0, SETTING_NUMBER, FIELD(heap_depth), MOST_STACK_DEPTH, "32",
     "frames recorded above each allocation"},
    {"trace", 0, SETTING_SWITCH, FIELD(trace), 0, "off", "record every event, beside the profile"},
    {"trace-groups", 0, SETTING_LIST, TEXT_FIELD(trace_groups), "",
     "groups to trace; -NAME leaves one out"},
    {"trace-include", 0, SETTING_LIST, TEXT_FIELD(trace_include), "",
     "trace only timers that match these patterns"},
    {"trace-exclude", 0, SETTING_LIST, TEXT_FIELD(trace_exclude), "",
     "trace no timers that match these patterns"},
    {"trace-ranks", 0, SETTING_RANKS, TEXT_FIELD(trace_ranks), "", "trace only these ranks"},
    {"trace-min-duration", 0, SETTING_DURATION, FIELD(trace_min_duration), 0, "0",
     "trace no shorter calls, as in 10us"},
    {"trace-from", 0, SETTING_DURATION, FIELD(trace_from), 0, "0",
     "trace from this long after the start"},
    {"trace-to", 0, SETTING_DURATION, FIELD(trace_to), 0, "0", "trace until then; 0 for no end"},
    {"trace-on-request", 0, SETTING_SWITCH, FIELD(trace_on_request), 0, "off",
     "wait for PROF_TRACE_ON or pprof control"},
    {"trace-mark", 0, SETTING_LIST, TEXT_FIELD(trace_mark), "",
     "timers whose every start marks a frame"},
    {"trace-limit", 0, SETTING_SIZE, FIELD(trace_limit), 0, "1G",
     "the most that a rank's trace may take"},
    {"trace-latest", 0, SETTING_SWITCH, FIELD(trace_latest), 0, "off",
     "at the limit, keep the latest events"},
    {"sample", 0, SETTING_SWITCH, FIELD(sample), 0, "off", "sample the call stack of every thread"},
    {"sample-hz", 0, SETTING_NUMBER, FIELD(sample_hz), MOST_SAMPLE_HZ, AUTOMATIC,
     "samples in a second of a thread's CPU time"},
    {"sample-depth", 0, SETTING_NUMBER, FIELD(sample_depth), MOST_SAMPLE_DEPTH, "128",
     "frames recorded in each sample"},
    {"sample-trace", 0, SETTING_SWITCH, FIELD(sample_trace), 0, "on",
     "with samples, also trace, as fold needs"},
    {"sample-data", 0, SETTING_SWITCH, FIELD(sample_data), 0, "on", "sample data addresses too"},
    {"sample-loads", 0, SETTING_NUMBER, FIELD(sample_loads), 1000000000, "200003",
     "loads between two samples of them"},
    {"sample-stores", 0, SETTING_NUMBER, FIELD(sample_stores), 1000000000, "1000003",
     "stores between two samples of them"},
    {"sample-threshold", 0, SETTING_NUMBER, FIELD(sample_threshold), UINT32_MAX, "32768",
     "bytes from which a heap block is an object"},
    {"functions", 0, SETTING_SWITCH, FIELD(functions), 0, "off",
     "time the functions of an unmodified program"},
    {"functions-pattern", 0, SETTING_LIST, TEXT_FIELD(functions_pattern), "",
     "only functions that match these patterns"},
    {"select", 0, SETTING_PATH, TEXT_FIELD(select), "",
     "a file that chooses the functions to time"},
    {"throttle", 0, SETTING_SWITCH, FIELD(throttle), 0, "on",
     "switch off the timers of tiny hot functions"},
    {"throttle-calls", 0, SETTING_NUMBER, FIELD(throttle_calls), UINT32_MAX, "100000",
     "calls from which a function is hot"},
    {"throttle-below", 0, SETTING_DURATION, FIELD(throttle_below), 0, "2us",
     "the mean time of a call that is tiny"},
    {"stack-depth", 0, SETTING_NUMBER, FIELD(stack_depth), MOST_STACK_DEPTH, "1",
     "frames recorded above each MPI call"},
    {"max-paths", 0, SETTING_NUMBER, FIELD(max_paths), 100000000, "2000000",
     "call paths kept in a process"},
    {"monitor", 0, SETTING_SWITCH, FIELD(monitor), 0, "off", "let pprof watch from other hosts"},
    {"monitor-address", 0, SETTING_WORD, TEXT_FIELD(monitor_address), "127.0.0.1",
     "an IP address, an interface, or all"},
    {"checkpoint", 0, SETTING_NUMBER, FIELD(checkpoint), 86400, "30",
     "seconds between checkpoints"},
    {"live-dir", 0, SETTING_PATH, TEXT_FIELD(live_dir), "/dev/shm", "the host's own storage"},
    {"recovery", 0, SETTING_SWITCH, FIELD(recovery), 0, "on", "off loses a killed job's profile"},
    {"enable", 0, SETTING_SWITCH, FIELD(enable), 0, "on", "off measures and writes nothing"},
    {"collectives", 0, SETTING_SWITCH, FIELD(collectives), 0, "on",
     "off is for jobs with unprofiled ranks"},
    {"cycle-counter", 0, SETTING_SWITCH, FIELD(cycle_counter), 0, "on",
     "off times with clock_gettime"},
    {0},
};

const struct setting *setting_nearest(const char *name)
{
    const struct setting *nearest = setting_table;
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (spelling_distance(name, setting->name) < spelling_distance(name, nearest->name))
            nearest = setting;
    return nearest;
}

const struct setting *setting_named(const char *name)
{
    const struct setting *nearest = setting_nearest(name);
    return spelling_distance(name, nearest->name) == 0 ? nearest : NULL;
}

const struct setting *setting_companion(const struct setting *setting, const char **value_name)
{
    static const struct {
        const char *name, *companion, *value_name;
    } pairs[] = {{"sample", "sample-hz", "HZ"}, {"functions", "functions-pattern", "PATTERN"}};
    for (size_t i = 0; i < LENGTH_OF(pairs); i++) {
        if (strcmp(setting->name, pairs[i].name) == 0) {
            if (value_name)
                *value_name = pairs[i].value_name;
            return setting_named(pairs[i].companion);
        }
    }
    return NULL;
}

void setting_variable(const struct setting *setting, char variable[SETTING_NAME_SIZE])
{
    snprintf(variable, SETTING_NAME_SIZE, VARIABLE_PREFIX "%s", setting->name);
    for (char *letter = variable + strlen(VARIABLE_PREFIX); *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : *letter - 'a' + 'A');
}

static bool parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < LENGTH_OF(words); i++) {
        if (spelling_distance(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

static bool may_be_automatic(const struct setting *setting)
{
    return strcmp(setting->initial, AUTOMATIC) == 0;
}

static bool parse_number(const struct setting *setting, const char *text, unsigned *value)
{
    if (may_be_automatic(setting) && spelling_distance(text, AUTOMATIC) == 0) {
        *value = 0;
        return true;
    }
    text += *text == '+';
    if (text[strspn(text, "0123456789")] != '\0')
        return false;
    unsigned long number = strtoul(text, NULL, 10);
    if (number < 1 || number > setting->limit)
        return false;
    *value = (unsigned)number;
    return true;
}

static bool parse_size(const char *text, uint64_t *value)
{
    uint64_t size;
    if (!quantity_parse(text, size_units, &size) || size < SMALLEST_SIZE)
        return false;
    *value = size;
    return true;
}

static bool parse_text(const struct setting *setting, const char *text, char *value)
{
    bool in_home = setting->kind == SETTING_PATH && text[0] == '~' && (!text[1] || text[1] == '/');
    const char *home = in_home ? getenv("HOME") : NULL;
    if (home)
        text++;
    else
        home = "";
    size_t length = strlen(home) + strlen(text);
    if (length >= setting->limit || (length == 0 && *setting->initial))
        return false;
    snprintf(value, setting->limit, "%s%s", home, text);
    return true;
}

static void append_trimmed(struct buffer *list, const char *start, size_t length)
{
    for (; length > 0 && *start == ' '; length--)
        start++;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    buffer_append(list, start, length);
}

static bool parse_pairs(const char *text, size_t limit, char *value)
{
    struct buffer list = {0};
    bool valid = true;
    buffer_append_text(&list, value);
    for (size_t length; valid && *text; text += length + (text[length] == ',')) {
        length = strcspn(text, ",");
        size_t name_length = strcspn(text, "=");
        valid = name_length < length && name_length > strspn(text, " ");
        if (!valid)
            break;
        buffer_append_text(&list, list.size ? "," : "");
        append_trimmed(&list, text, name_length);
        buffer_append_text(&list, "=");
        append_trimmed(&list, text + name_length + 1, length - name_length - 1);
    }
    valid = valid && !list.failed && list.size < limit;
    if (valid)
        memcpy(value, buffer_text(&list), list.size + 1);
    buffer_free(&list);
    return valid;
}

bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   struct buffer *expected)
{
    void *field = (char *)settings + setting->offset;
    switch (setting->kind) {
    case SETTING_SWITCH:
        if (parse_switch(text, field))
            return true;
        buffer_append_text(expected, "1 or 0, on or off, yes or no, true or false");
        if (setting_companion(setting, NULL))
            buffer_printf(expected, "; other values belong to the setting %s",
                          setting_companion(setting, NULL)->name);
        return false;
    case SETTING_NUMBER:
        if (parse_number(setting, text, field))
            return true;
        buffer_printf(expected, "a whole number from 1 to %zu%s", setting->limit,
                      may_be_automatic(setting) ? ", or " AUTOMATIC : "");
        return false;
    case SETTING_DURATION:
        if (quantity_parse(text, duration_units, field))
            return true;
        buffer_append_text(expected, "a time such as 2.5, 30s, 10ms or 5us");
        return false;
    case SETTING_SIZE:
        if (parse_size(text, field))
            return true;
        buffer_append_text(expected, "a size of at least 64K, such as 500M or 2G");
        return false;
    case SETTING_RANKS:
        if (rank_list_has(text, 0) >= 0 && parse_text(setting, text, field))
            return true;
        buffer_printf(expected, "ranks such as 0-3,8, in fewer than %zu bytes", setting->limit);
        return false;
    case SETTING_PAIRS:
        if (parse_pairs(text, setting->limit, field))
            return true;
        buffer_printf(expected, "NAME=VALUE, several apart by commas, in fewer than %zu bytes",
                      setting->limit);
        return false;
    default:
        if (parse_text(setting, text, field))
            return true;
        buffer_printf(expected, "a %s of fewer than %zu bytes",
                      setting->kind == SETTING_PATH   ? "path"
                      : setting->kind == SETTING_WORD ? "word"
                                                      : "list",
                      setting->limit);
        return false;
    }
}

void setting_format(const struct setting *setting, const struct settings *settings,
                    struct buffer *text)
{
    const void *field = (const char *)settings + setting->offset;
    if (setting->kind == SETTING_SWITCH)
        buffer_append_text(text, *(const bool *)field ? "on" : "off");
    else if (setting->kind == SETTING_NUMBER && *(const unsigned *)field == 0)
        buffer_append_text(text, AUTOMATIC);
    else if (setting->kind == SETTING_NUMBER)
        buffer_printf(text, "%u", *(const unsigned *)field);
    else if (setting->kind == SETTING_DURATION || setting->kind == SETTING_SIZE)
        quantity_format(text, setting->kind == SETTING_SIZE ? size_units : duration_units,
                        *(const uint64_t *)field);
    else
        buffer_append_text(text, field);
}

static void load_variable(struct settings *settings, const char *entry,
                          settings_complaint *complain)
{
    char name[SETTING_NAME_SIZE], proper[SETTING_NAME_SIZE];
    size_t length = strcspn(entry, "=");
    const char *value = entry + length + (entry[length] == '=');
    snprintf(name, sizeof name, "%.*s", (int)length, entry);
    if (strcmp(name, CONFIG_VARIABLE) == 0 || strcmp(name, STARTED_VARIABLE) == 0 ||
        strcmp(name, PARENT_VARIABLE) == 0)
        return;

    const struct setting *setting = setting_nearest(name + strlen(VARIABLE_PREFIX));
    setting_variable(setting, proper);
    struct buffer expected = {0};
    if (strcmp(name, proper) != 0) {
        bool nearer_config =
            spelling_distance(name, CONFIG_VARIABLE) < spelling_distance(name, proper);
        complain("%s is not a setting and is ignored; did you mean %s?", name,
                 nearer_config ? CONFIG_VARIABLE : proper);
    } else if ((*value || setting->kind == SETTING_LIST) &&
               !setting_parse(setting, value, settings, &expected)) {
        complain("%s=%.200s is ignored: it must be %s", name, value, buffer_text(&expected));
    }
    buffer_free(&expected);
}

void settings_load(struct settings *settings, settings_complaint *complain)
{
    *settings = (struct settings){0};
    for (const struct setting *setting = setting_table; setting->name; setting++)
        setting_parse(setting, setting->initial, settings, &(struct buffer){.failed = true});

    const char *config = getenv(CONFIG_VARIABLE);
    if (config && *config)
        settings_load_file(settings, config, complain);
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0)
            load_variable(settings, *entry, complain);
}
