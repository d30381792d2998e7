/* The names in a Paraver trace's .pcf and .row files. Lookups give NULL where there is none. */
#ifndef PPROF_CONVERT_PARAVER_LABELS_H
#define PPROF_CONVERT_PARAVER_LABELS_H

#include "pprof/util/messages.h"

struct type_label {
    const char *text;
    int64_t gradient;
    int64_t values;    /* numbers the list of labels that the type shares with others */
    int64_t precision; /* decimal places in its values */
};

enum row_level {
    LEVEL_OTHER,
    LEVEL_NODE,
    LEVEL_THREAD,
};

struct paraver_labels {
    struct map types, texts;
    bool has_pcf;
    struct pool pool;
};

/* Reads the files beside the trace, and says what is missing. */
void paraver_labels_read(struct paraver_labels *labels, const char *trace,
                         struct messages *messages);
void paraver_labels_free(struct paraver_labels *labels);

const struct type_label *label_of_type(const struct paraver_labels *labels, int64_t type);
const char *label_of_value(const struct paraver_labels *labels, int64_t type, int64_t value);
const char *label_of_state(const struct paraver_labels *labels, int64_t state);

/* Rows count from 0. */
const char *label_of_row(const struct paraver_labels *labels, enum row_level level, int64_t row);

#endif
