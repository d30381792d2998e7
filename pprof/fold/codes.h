/* Where in the program a sample fell, in the terms that a folding shows. */
#ifndef PPROF_FOLD_CODES_H
#define PPROF_FOLD_CODES_H

#include "pprof/sample/naming.h"

/* From the coarsest to the finest. */
enum code_detail {
    CODE_FUNCTION,
    CODE_CALLERS,
    CODE_LINE,
    CODE_CALLEE,
    CODE_DETAILS,
};

/* Inside MPI, the function is the routine and the line that of its call. Inside a language's
 * library, or a routine such as MPI_Wtime, both are the caller's. */
struct code {
    const char *function;
    const char *inlined; /* into it, or NULL */
    const char *callee;  /* in such a library, or NULL */
    const char *caller;  /* or NULL */
    const char *timer;
    const struct source_frame *frame; /* or NULL */
    unsigned own_line;             /* in the function itself, even if the frame is an inlined one */
    uint32_t labels[CODE_DETAILS]; /* equal for codes that are alike at that detail */
};

/* Start with the first two set. */
struct coder {
    struct naming *naming;
    struct map *codes; /* to struct code */
    struct map labels[CODE_DETAILS];
    struct buffer key;
    const struct trace_thread *thread;
    uint8_t *roles;
};

void coder_visit_thread(struct coder *coder, const struct trace *trace, size_t thread);

/* Its number among the codes, for a sample of the current thread. */
uint32_t code_of_sample(struct coder *coder, const struct sample *sample);
void coder_free(struct coder *coder);

#endif
