/* The pass that makes an index. */
#ifndef PPROF_TRACE_SCAN_H
#define PPROF_TRACE_SCAN_H

#include "pprof/trace/records.h"
#include "pprof/trace/tables.h"

struct process_to_scan {
    struct process_facts facts;
    struct thread_source numbers; /* only its communicators and counters */
    const struct stream_extent *streams;
    struct node_table *tables; /* for each stream */
    size_t stream_count;
};

/* Appends the findings that trace_index_add() takes. For any thread. */
void scan_process(const struct process_to_scan *process, struct buffer *findings);

#endif
