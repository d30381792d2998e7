/* What the user asked of a report. All zeros asks for its defaults. */
#ifndef PPROF_ANALYSIS_QUERY_H
#define PPROF_ANALYSIS_QUERY_H

#include <string.h>

#include "pprof/compare/query.h"
#include "pprof/export/query.h"
#include "pprof/functions/query.h"
#include "pprof/heap/query.h"
#include "pprof/live/query.h"
#include "pprof/predict/query.h"
#include "pprof/replay/query.h"
#include "pprof/sample/query.h"
#include "pprof/structure/query.h"
#include "pprof/trace/query.h"
#include "pprof/util/rank_set.h"

struct query {
    struct rank_set ranks; /* empty for all */
    const char *sort;      /* a column or counter */
    size_t limit;          /* rows in each block; 0 for all */
    bool reverse;
    bool total; /* one block for all ranks and threads */
    const char *by;
    struct words groups; /* to keep; with a leading '-', to leave out */
    const char *names;   /* how C++ names are shown; NULL for in full */

    bool summary_only;
    bool plain_milliseconds;
    bool list_names;
    bool locations;

    size_t depth;     /* levels of the tree; 0 for all */
    double threshold; /* percent */
    const char *subtree;
    bool invert;

    bool sites;
    bool sources;
    struct words skip;
    struct words symbol_folders;

    const char *shade;

    struct comparison_query comparison;
    struct export_query export;
    struct functions_query functions;
    struct heap_query heap;
    struct live_query live;
    struct sample_query samples;
    struct trace_query trace;
    struct structure_query structure;
    struct replay_query replay;
    struct predict_query predict;
};

static inline bool is_by(const struct query *query, const char *grouping)
{
    return query->by && strcmp(query->by, grouping) == 0;
}

#endif
