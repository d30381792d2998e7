#include "pprof/convert/paraver_labels.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "pprof/convert/foreign.h"
#include "pprof/convert/lines.h"
#include "pprof/convert/paraver_header.h"
#include "pprof/convert/paraver_types.h"

#define MOST_DECIMALS 18

const char *const paraver_state_names[STATE_COUNT] = {"Idle",
                                                      "Running",
                                                      "Not created",
                                                      "Waiting a message",
                                                      "Blocking Send",
                                                      "Synchronization",
                                                      "Test/Probe",
                                                      "Scheduling and Fork/Join",
                                                      "Wait/WaitAll",
                                                      "Blocked",
                                                      "Immediate Send",
                                                      "Immediate Receive",
                                                      "I/O",
                                                      "Group Communication",
                                                      "Tracing Disabled",
                                                      "Others",
                                                      "Send Receive",
                                                      "Memory transfer"};

/* Lists of values count from 1, and rows' levels down from -1. */
#define LIST_OF_STATES 0

struct text_key {
    int64_t list, number;
};

static void put_text(struct paraver_labels *labels, struct text_key key, struct span text)
{
    if (span_size(text))
        *(const char **)map_get(&labels->texts, &key, sizeof key) =
            pool_copy(&labels->pool, text.at, span_size(text));
}

static const char *find_text(const struct paraver_labels *labels, struct text_key key)
{
    uint32_t index = map_find(&labels->texts, &key, sizeof key);
    return index == NO_INDEX ? NULL : *(const char **)map_value(&labels->texts, index);
}

enum section {
    IN_OTHER,
    IN_STATES,
    IN_TYPES,
    IN_VALUES
};

struct pcf_reader {
    struct paraver_labels *labels;
    enum section section;
    int64_t lists, list;
    LIST(uint32_t) types; /* that share the list */
};

static void read_keyword(struct pcf_reader *reader, struct span line)
{
    int64_t decimals;
    if (span_is(line, "EVENT_TYPE")) {
        reader->section = IN_TYPES;
        reader->list = ++reader->lists;
        reader->types.count = 0;
    } else if (span_is(line, "VALUES")) {
        reader->section = reader->types.count ? IN_VALUES : IN_OTHER;
    } else if (span_take(&line, "PRECISION")) {
        bool valid = paraver_take_number(&line, &decimals) && decimals <= MOST_DECIMALS;
        for (size_t i = 0; valid && decimals > 0 && i < reader->types.count; i++)
            ((struct type_label *)map_value(&reader->labels->types, reader->types.items[i]))
                ->precision = decimals;
    } else if (*line.at != '#') {
        reader->section = span_is(line, "STATES") ? IN_STATES : IN_OTHER;
    }
}

static void read_type(struct pcf_reader *reader, int64_t gradient, struct span line)
{
    struct paraver_labels *labels = reader->labels;
    int64_t type;
    if (!paraver_take_number(&line, &type))
        return;
    line = span_trim(line);
    uint32_t index = map_index(&labels->types, &type, sizeof type);
    struct type_label *label = map_value(&labels->types, index);
    /* A type may come again, with more values. */
    if (label->values && reader->types.count == 0)
        reader->list = label->values;
    *label = (struct type_label){pool_copy(&labels->pool, line.at, span_size(line)), gradient,
                                 reader->list, 0};
    LIST_APPEND(reader->types, index);
}

static void read_pcf(struct paraver_labels *labels, struct lines *lines)
{
    struct pcf_reader reader = {.labels = labels};
    int64_t number;
    for (struct span line; lines_next(lines, &line);) {
        if (!span_size(line))
            continue;
        if (!paraver_take_number(&line, &number))
            read_keyword(&reader, line);
        else if (reader.section == IN_TYPES)
            read_type(&reader, number, line);
        else if (reader.section != IN_OTHER)
            put_text(labels,
                     (struct text_key){reader.section == IN_STATES ? LIST_OF_STATES : reader.list,
                                       number},
                     span_trim(line));
    }
    free(reader.types.items);
}

static void read_rows(struct paraver_labels *labels, struct lines *lines)
{
    enum row_level level = LEVEL_OTHER;
    int64_t row = 0;
    for (struct span line; lines_next(lines, &line);) {
        if (span_find(line, " SIZE ") && span_take(&line, "LEVEL ")) {
            level = span_take(&line, "NODE ")     ? LEVEL_NODE
                    : span_take(&line, "THREAD ") ? LEVEL_THREAD
                                                  : LEVEL_OTHER;
            row = 0;
        } else if (level != LEVEL_OTHER && span_size(line)) {
            put_text(labels, (struct text_key){-(int64_t)level, row++}, line);
        }
    }
}

static bool read_beside(struct paraver_labels *labels, const char *path,
                        void (*read)(struct paraver_labels *, struct lines *),
                        struct messages *messages)
{
    struct lines lines;
    if (!lines_open(&lines, path) &&
        (errno != ENOENT || !lines_open(&lines, pool_printf(&labels->pool, "%s.gz", path))))
        return false;
    read(labels, &lines);
    if (lines.problem)
        messages_add(messages, SEVERITY_DAMAGE, "%s %s", path, lines.problem);
    lines_close(&lines);
    return true;
}

void paraver_labels_read(struct paraver_labels *labels, const char *trace,
                         struct messages *messages)
{
    *labels = (struct paraver_labels){.types.value_size = sizeof(struct type_label),
                                      .texts.value_size = sizeof(const char *)};
    int stem = (int)(strlen(trace) - strlen(has_extension(trace, ".gz") ? ".prv.gz" : ".prv"));
    const char *pcf = pool_printf(&labels->pool, "%.*s.pcf", stem, trace);
    const char *row = pool_printf(&labels->pool, "%.*s.row", stem, trace);
    if (trace[stem + 1] == 'P' && access(pcf, F_OK) != 0) {
        pcf = pool_printf(&labels->pool, "%.*s.PCF", stem, trace);
        row = pool_printf(&labels->pool, "%.*s.ROW", stem, trace);
    }
    if (!(labels->has_pcf = read_beside(labels, pcf, read_pcf, messages)))
        messages_add(messages, SEVERITY_WARNING,
                     "cannot read %s: %s; MPI routines and states have Extrae's names, and all "
                     "else only numbers",
                     pcf, strerror(errno));
    if (!read_beside(labels, row, read_rows, messages))
        messages_add(messages, SEVERITY_NOTE, "cannot read %s: %s; hosts have only numbers", row,
                     strerror(errno));
}

void paraver_labels_free(struct paraver_labels *labels)
{
    map_clear(&labels->types);
    map_clear(&labels->texts);
    pool_free(&labels->pool);
}

const struct type_label *label_of_type(const struct paraver_labels *labels, int64_t type)
{
    uint32_t index = map_find(&labels->types, &type, sizeof type);
    return index == NO_INDEX ? NULL : map_value(&labels->types, index);
}

const char *label_of_value(const struct paraver_labels *labels, int64_t type, int64_t value)
{
    const struct type_label *label = label_of_type(labels, type);
    return label ? find_text(labels, (struct text_key){label->values, value}) : NULL;
}

const char *label_of_state(const struct paraver_labels *labels, int64_t state)
{
    const char *text = find_text(labels, (struct text_key){LIST_OF_STATES, state});
    return text || state < 0 || state >= STATE_COUNT ? text : paraver_state_names[state];
}

const char *label_of_row(const struct paraver_labels *labels, enum row_level level, int64_t row)
{
    return find_text(labels, (struct text_key){-(int64_t)level, row});
}
