/* What the ranks of a run share. Each process numbers its names, modules and counters in its own
 * way; the catalog gives them one numbering, so that ranks can be added up. */
#ifndef PPROF_MODEL_CATALOG_H
#define PPROF_MODEL_CATALOG_H

#include "lib/base/buffer.h"
#include "lib/format/decode.h"
#include "pprof/model/timer_names.h"
#include "pprof/symbols/symbols.h"
#include "pprof/util/map.h"

#define COUNTER_LIMIT 256

struct name {
    const char *text;
    const char *group;
    bool is_mpi;
    bool is_builtin;
};

/* A return address. */
struct site {
    uint64_t address;
    uint32_t module; /* or NO_INDEX */
    uint32_t callee; /* the name of the MPI routine that it called, or NO_INDEX further up */
};

struct catalog {
    enum name_style name_style;
    struct map names;    /* to struct name */
    struct map modules;  /* to struct module_identity */
    struct map sites;    /* struct site as the key */
    struct map counters; /* name to enum counter_flag, of all ranks together */
    struct map hosts;
    struct buffer key;
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

struct cursor text_cursor(const char *text);
uint32_t catalog_add_name(struct catalog *catalog, struct cursor text, struct cursor group);
uint32_t catalog_add_module(struct catalog *catalog, const struct module_identity *module);
uint32_t catalog_add_counter(struct catalog *catalog, const char *name, unsigned flags);

static inline const struct name *catalog_name(const struct catalog *catalog, size_t index)
{
    return map_value(&catalog->names, index);
}

static inline unsigned catalog_counter_flags(const struct catalog *catalog, size_t index)
{
    return *(const unsigned *)map_value(&catalog->counters, index);
}

/* NULL for an address outside any module. Valid until another profile is read. */
const struct module_identity *catalog_module_of(const struct catalog *catalog, uint32_t site);
const struct resolution *catalog_resolve(const struct catalog *catalog, struct symbols *symbols,
                                         uint32_t site);

#endif
