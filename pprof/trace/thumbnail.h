/* A frame in small: its time cut into equal slices, with the nodes that filled most of each. */
#ifndef PPROF_TRACE_THUMBNAIL_H
#define PPROF_TRACE_THUMBNAIL_H

#include "pprof/trace/index.h"

#define THUMBNAIL_SLICES 16
#define NODES_IN_A_SLICE 3
#define WHOLE_SLICE 127

/* Shares are out of WHOLE_SLICE. */
struct slice_picture {
    unsigned traced, in_mpi;
    uint64_t marks;
    int64_t flush_ticks; /* of the flushes that begin in it */
    struct {
        uint32_t node;
        unsigned share; /* 0 if there is no such node */
    } leaders[NODES_IN_A_SLICE];
};

/* Where a slice starts. The one past the last starts at the frame's last tick. */
int64_t thumbnail_slice_start(const struct trace_frame *frame, unsigned slice);

/* Reads the next slice, trusting nothing. */
struct slice_picture thumbnail_next(struct cursor *thumbnail, uint32_t node_count);

/* The position from a tick on. */
struct stay {
    int64_t tick;
    uint32_t node; /* or NO_INDEX */
};

struct incident {
    int64_t tick;
    int64_t flush_ticks; /* or NO_TICK for a mark */
};

struct trace_node;

/* All zeros at first. For each frame, the caller fills the first two lists. */
struct painter {
    LIST(struct stay) stays;
    LIST(struct incident) incidents;
    LIST(int64_t) ticks; /* for each node, in the slice */
    LIST(uint32_t) seen;
};

/* Also sets the frame's time in MPI, and empties the lists. */
void thumbnail_paint(struct painter *painter, const struct trace_node *nodes, uint32_t node_count,
                     struct trace_frame *frame, struct buffer *out);
void painter_free(struct painter *painter);

#endif
