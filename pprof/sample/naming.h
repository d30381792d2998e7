/* Names for what samples hold. For the thread that owns the study. */
#ifndef PPROF_SAMPLE_NAMING_H
#define PPROF_SAMPLE_NAMING_H

#include "pprof/analysis/study.h"
#include "pprof/sample/samples.h"

/* Start with the first two set. Texts last until naming_free(). */
struct naming {
    struct study *study;
    const struct samples *samples;
    struct naming_cache *cache;
};

/* Where a sample of this stack was: the innermost function, which may be an inlined one, with its
 * file and line. Code without a symbol is named after its module, as in "[libm.so.6]". */
const struct source_frame *naming_place(struct naming *naming, uint32_t stack);

/* The function that has the stack frame, and so never an inlined one. Reports rank by this. */
const char *naming_function(struct naming *naming, uint32_t stack);

/* The stack's innermost frame, then those into which it was inlined. */
const struct resolution *naming_frames(struct naming *naming, uint32_t stack);

/* The path of the module that its innermost frame is in, or "". */
const char *naming_module(const struct naming *naming, uint32_t stack);

/* As in "grid", "stack of thread 0" or "heap at setup (mesh.c:42)". A static variable is found by
 * the sample's address. */
struct named_object {
    const char *name;
    enum object_kind kind;
    uint64_t start, size;
    const struct source_frame *site; /* of an allocation, or NULL */
};

struct named_object naming_object(struct naming *naming, const struct sample *sample);

/* As in "heap", "load" and "L2". */
const char *object_kind_name(enum object_kind kind);
const char *sample_kind_name(enum sample_kind kind);
const char *memory_level_name(enum memory_level level);

void naming_free(struct naming *naming);

#endif
