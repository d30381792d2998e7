/* The global definitions of an OTF2 archive. They may come in any order, and refer to nothing. */
#ifndef PPROF_CONVERT_OTF2_DEFINITIONS_H
#define PPROF_CONVERT_OTF2_DEFINITIONS_H

#include <otf2/otf2.h>

#include "pprof/convert/relay.h"

enum definition_kind {
    DEFINED_STRING,
    DEFINED_HOST,
    DEFINED_PROCESS,
    DEFINED_LOCATION,
    DEFINED_REGION,
    DEFINED_CONTEXT,
    DEFINED_GROUP,
    DEFINED_PARADIGM_MEMBERS,
    DEFINED_COMMUNICATOR,
    DEFINED_WINDOW,
    DEFINED_METRIC,
    DEFINED_METRIC_MEMBER,
    DEFINED_PARAMETER,
    DEFINED_ATTRIBUTE,
    DEFINED_FILE,
    DEFINED_HANDLE,
    DEFINITION_KINDS,
};

struct definition {
    uint32_t name;  /* a string */
    uint32_t place; /* among those of its kind */
    union {
        const char *text;
        uint64_t target; /* a context's region, a window's communicator, a handle's file */
        struct {
            uint32_t host, creator;
            uint32_t rank; /* plus 1, or 0 */
        } process;
        struct {
            uint32_t process;
            uint64_t events;
            bool is_thread, is_main;
        } location;
        struct {
            uint32_t description;
            OTF2_Paradigm paradigm;
            OTF2_RegionRole role;
            bool is_root;
        } region;
        struct {
            const uint64_t *members;
            uint32_t count;
            OTF2_Paradigm paradigm;
            bool is_self, has_global_ranks, is_asynchronous;
            uint32_t metric_class; /* of an instance, plus 1 */
        } group, metric;
        struct {
            uint32_t sides[2];
            uint32_t looked_at; /* for this rank plus 1, */
            unsigned far_side;  /* the peers are on this side */
        } communicator;
        struct {
            OTF2_MetricMode mode;
            double scale;
        } member;
        enum field field; /* that an attribute gives, or FIELD_COUNT */
    };
};

struct archive_thread {
    uint64_t location, events;
    uint32_t rank, number;
    const char *host, *name;
};

struct definitions {
    struct map of[DEFINITION_KINDS];
    uint64_t ticks_per_second, first_tick, started_ns;
    bool is_ours;
    uint32_t ranks;
    LIST(struct archive_thread) threads; /* by rank and number */
    size_t unplaced_locations;
    struct pool pool;
};

/* Keeps what came before any error. */
OTF2_ErrorCode definitions_read(struct definitions *definitions, OTF2_Reader *reader);

/* NULL if there is none. */
struct definition *definition_of(const struct definitions *definitions, enum definition_kind kind,
                                 uint64_t reference);

/* Empty if there is none. */
const char *string_of(const struct definitions *definitions, uint64_t reference);
const char *name_of(const struct definitions *definitions, enum definition_kind kind,
                    uint64_t reference);

/* Works out the ranks and threads. */
void definitions_settle(struct definitions *definitions);

/* Sends the job, the regions and the communicators. */
void definitions_relay(struct definitions *definitions);

/* The world rank of one that `rank` names in a communicator, which may be NULL; or -1. */
int32_t world_rank(const struct definitions *definitions, struct definition *communicator,
                   uint32_t rank, uint32_t peer);

#endif
