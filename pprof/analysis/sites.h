/* Chooses the place in the source that an MPI call or a timer is charged to. */
#ifndef PPROF_ANALYSIS_SITES_H
#define PPROF_ANALYSIS_SITES_H

#include "pprof/analysis/study.h"

struct place {
    const struct source_frame *frame;
    size_t inlined_callers; /* these follow the frame */
    const char *module;     /* its path; "" outside any module */
};

/* The innermost frame that --skip does not name. Leaves a note if it has no line. */
struct place place_of_call(struct study *study, const uint32_t *frames, size_t frame_count);

/* "file.c:12", or NULL if there is no line. */
const char *place_line(const struct source_frame *frame, struct pool *pool);

/* "function at file.c:12", or the function alone. */
const char *place_text(const struct source_frame *frame, struct pool *pool);

/* A site_locator for a study: "file.c:12", or else "module+0xOFFSET". */
const char *place_of_timer(void *context, uint32_t site, struct pool *pool);

#endif
