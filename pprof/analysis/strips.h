/* A timeline for people: a strip of cells for each row. */
#ifndef PPROF_ANALYSIS_STRIPS_H
#define PPROF_ANALYSIS_STRIPS_H

#include "pprof/trace/picture.h"

/* Beside its cells, a line holds a label and this many characters. */
#define STRIP_MARGINS 8

struct strip {
    const char *label;
    size_t threads;
    const struct picture_column *columns;
};

struct strip_kind {
    const char *name;
    bool is_mpi, is_root;
};

struct strips {
    const char *heading;
    const struct picture_request *request;
    const struct strip *rows;
    size_t row_count;
    const struct strip_kind *kinds; /* NULL to shade the cells by their time in MPI */
    const struct trace_mark *marks; /* the first few */
    size_t mark_count;
};

#endif
