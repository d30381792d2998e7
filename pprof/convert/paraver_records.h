/* The records of a .prv file, put in order of thread and time. */
#ifndef PPROF_CONVERT_PARAVER_RECORDS_H
#define PPROF_CONVERT_PARAVER_RECORDS_H

#include "pprof/convert/builder.h"
#include "pprof/convert/lines.h"
#include "pprof/convert/paraver_header.h"
#include "pprof/convert/paraver_labels.h"
#include "pprof/convert/sorter.h"

/* A record is an item's kind, and then ints. Its key is the rank and thread, and then the time. */
enum paraver_item {
    ITEM_STATE,   /* its end, the state */
    ITEM_EVENTS,  /* pairs of type and value */
    ITEM_FLUSH,   /* its length */
    ITEM_POST,    /* request */
    ITEM_SEND,    /* request, peer, tag, bytes, ordinal */
    ITEM_RECEIVE, /* the same */
};

struct paraver_trace {
    struct builder *builder;
    struct paraver_header header;
    struct paraver_labels labels;
    struct sorter records;
    struct map communicators; /* an application and its number for one, to the builder's */
    struct map sizes;         /* the same, to its size */
    struct map roots;         /* a communicator and an ordinal, to the rank */
    trace_time length;
};

/* Reads what follows the header, and says what is damaged. */
void paraver_read_records(struct paraver_trace *trace, struct lines *lines);

/* The builder's number for a communicator that the rank names, or NO_INDEX. */
uint32_t paraver_communicator(const struct paraver_trace *trace, uint32_t rank, int64_t number);

/* The root of a communicator's collective operation, or -1. */
int32_t paraver_root(const struct paraver_trace *trace, uint32_t communicator, uint64_t ordinal);

#endif
