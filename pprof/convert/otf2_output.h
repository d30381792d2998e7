/* An OTF2 archive that is being written. Events gather what the definitions must then list. */
#ifndef PPROF_CONVERT_OTF2_OUTPUT_H
#define PPROF_CONVERT_OTF2_OUTPUT_H

#include <otf2/otf2.h>

#include "pprof/convert/census.h"
#include "pprof/convert/pending.h"

/* The attributes are the fields, and then this one. */
#define ATTRIBUTE_OF_OFFSET FIELD_COUNT

/* These follow the trace's communicators. */
enum extra_communicator {
    COMMUNICATOR_OF_ALL, /* where the real one is unknown */
    COMMUNICATOR_OF_THREADS,
};

struct metric_key {
    uint32_t name, kind;
};

struct handle_key {
    uint32_t file, rank;
};

struct output_location {
    uint32_t rank, number;
    const char *name;
    uint64_t events;
};

struct otf2_output {
    struct excerpt *excerpt;
    struct census census;
    OTF2_Archive *archive;
    OTF2_AttributeList *attributes;
    OTF2_ErrorCode error; /* the first */
    struct map strings;
    struct map regions; /* keyed by the name in the catalog */
    struct map metrics, handles;
    struct map files; /* keyed by the string of the name */
    LIST(struct output_location) locations;
    struct pending requests; /* of the rank; the place is a file's handle, or a collective's kind */
    bool has_window, has_thread_events;
};

static inline void otf2_check(struct otf2_output *output, OTF2_ErrorCode code)
{
    if (!output->error)
        output->error = code;
}

static inline OTF2_StringRef otf2_string(struct otf2_output *output, const char *text)
{
    return map_index(&output->strings, text, strlen(text));
}

void otf2_write_events(struct otf2_output *output, size_t place, OTF2_EvtWriter *writer);
void otf2_write_definitions(struct otf2_output *output, OTF2_GlobalDefWriter *writer);

#endif
