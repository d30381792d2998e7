/* A machine as the user describes it. What is left open comes from the trace. */
#ifndef PPROF_PREDICT_MACHINE_H
#define PPROF_PREDICT_MACHINE_H

#include "lib/base/buffer.h"
#include "lib/format/format.h"
#include "pprof/predict/amounts.h"
#include "pprof/util/messages.h"
#include "pprof/util/values.h"

/* Class c has the sizes of c bits, and the last has all larger ones too. */
#define LENGTH_CLASSES 40
#define MOST_LANES 1024

static inline unsigned length_class(uint64_t bytes)
{
    unsigned bits = size_class(bytes);
    return bits < LENGTH_CLASSES ? bits : LENGTH_CLASSES - 1;
}

enum reach {
    REACH_INSIDE,
    REACH_BETWEEN, /* hosts */
    REACH_COUNT,
};

/* Times are in nanoseconds throughout. */
struct link_terms {
    double latency;
    double per_byte[LENGTH_CLASSES];
    uint64_t eager_limit; /* a longer message waits for its receive */
};

struct link_description {
    struct link_terms terms;
    bool has_latency, has_bandwidth, has_eager_limit;
};

enum collective_family {
    FAMILY_BARRIER,
    FAMILY_BCAST,
    FAMILY_REDUCE,
    FAMILY_ALLREDUCE,
    FAMILY_SCAN,
    FAMILY_GATHER,
    FAMILY_SCATTER,
    FAMILY_ALLGATHER,
    FAMILY_ALLTOALL,
    FAMILY_REDUCE_SCATTER,
    FAMILY_NEIGHBOUR,
    FAMILY_COUNT,
};

/* How a collective's rounds grow with its ranks. */
enum growth {
    GROWTH_UNSTATED,
    GROWTH_NONE,
    GROWTH_CONSTANT,
    GROWTH_LOG,
    GROWTH_LINEAR,
    GROWTH_COUNT,
};

struct collective_model {
    enum growth growth;
    double factor;
};

enum placement {
    PLACEMENT_AS_MEASURED,
    PLACEMENT_BLOCK,
    PLACEMENT_CYCLIC,
    PLACEMENT_LISTED,
};

enum choice {
    CHOICE_OPEN,
    CHOICE_KEEP,
    CHOICE_DROP,
};

/* All zeros is the machine on which the trace was recorded. */
struct machine_description {
    struct optional_real cpu_speed;
    struct link_description links[REACH_COUNT];
    struct optional_real overhead;                      /* of each call that communicates */
    struct optional_real rank_links, host_links, buses; /* infinite for no limit */
    struct collective_model collectives[FAMILY_COUNT];
    enum placement placement;
    struct optional_real ranks_per_host;
    const uint32_t *hosts; /* of each rank, if listed */
    size_t host_count;
    enum choice stalls, flushes;
};

extern const char *const family_names[FAMILY_COUNT];
extern const char *const reach_names[REACH_COUNT];
extern const char *const growth_names[GROWTH_COUNT];

/* A setting, and where it was written: "FILE:LINE", or an option. */
struct machine_setting {
    const char *key, *value, *place;
};

/* Later calls win. Within a call, `latency.inside` wins over `latency`, and so on. False, with an
 * error, at a wrong key or value. The pool must outlive the description. */
bool machine_apply(struct machine_description *machine, const struct machine_setting *settings,
                   size_t count, struct pool *pool, struct messages *messages);

bool machine_load(struct machine_description *machine, const char *path, struct pool *pool,
                  struct messages *messages);

/* The same for a file's content, which it changes. */
bool machine_read(struct machine_description *machine, const char *path, struct buffer *content,
                  struct pool *pool, struct messages *messages);

/* False unless the key takes an amount. */
bool machine_key_measure(const char *key, enum measure *measure);

#endif
