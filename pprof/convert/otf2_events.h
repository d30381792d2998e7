/* Relays the records of an OTF2 location as events. */
#ifndef PPROF_CONVERT_OTF2_EVENTS_H
#define PPROF_CONVERT_OTF2_EVENTS_H

#include "pprof/convert/otf2_definitions.h"
#include "pprof/convert/pending.h"

/* Start with the first two set. */
struct translation {
    struct definitions *definitions;
    uint32_t rank;
    OTF2_TimeStamp latest;
    bool went_back; /* in time, which no writer allows */
    uint64_t undefined_references, samples;
    struct pending transfers; /* of files */
};

/* They take a translation. */
OTF2_EvtReaderCallbacks *translation_callbacks(void);

#endif
