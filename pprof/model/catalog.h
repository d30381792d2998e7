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
    bool is_automatic;
    bool is_phase, is_openmp, is_wait;
    bool starts_or_ends_mpi;
    uint32_t hash; /* the same in every catalog */
};

/* A return address. */
struct site {
    uint64_t address;
    uint32_t module; /* or NO_INDEX */
    uint32_t callee; /* the name of the MPI routine that it called, or else NO_INDEX */
};

/* Says where in the source a site is, for the names of timers that have one. */
struct site_locator {
    const char *(*locate)(void *context, uint32_t site, struct pool *pool);
    void *context;
};

/* Set `name_style` and `locator` before a profile is read. */
struct catalog {
    enum name_style name_style;
    struct site_locator locator;
    struct map placed_names; /* a name and a site, to the name that stands for both */
    struct map names;        /* to struct name */
    struct map modules;      /* to struct module_identity */
    struct map sites;        /* struct site as the key */
    struct map counters;     /* name to enum counter_flag, of all ranks together */
    struct map hosts;
    struct map functions;      /* a name's text, to a struct function_info */
    uint64_t latest_functions; /* the hash of the section that was read last */
    struct buffer key;
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

struct cursor text_cursor(const char *text);

const char *catalog_shown_name(const struct catalog *catalog, const char *text, struct pool *pool);

/* The text is put into the catalog's style. */
uint32_t catalog_add_name(struct catalog *catalog, struct cursor text, struct cursor group);

/* A name as another catalog's map has it. */
uint32_t catalog_add_key(struct catalog *catalog, struct cursor key);

/* Another name in the same groups, with `suffix` after its text. */
uint32_t catalog_extend_name(struct catalog *catalog, uint32_t name, const char *suffix);

/* As in "omp parallel at solver.c:42". */
uint32_t catalog_place_name(struct catalog *catalog, uint32_t name, uint32_t site);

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

/* As in another tool's trace, which has no call sites. */
static inline bool site_is_unknown(const struct catalog *catalog, uint32_t site)
{
    const struct site *key = map_key(&catalog->sites, site);
    return key->module == NO_INDEX && key->address == 0;
}

/* NULL for an address outside any module. Valid until another profile is read. */
const struct module_identity *catalog_module_of(const struct catalog *catalog, uint32_t site);
const struct resolution *catalog_resolve(const struct catalog *catalog, struct symbols *symbols,
                                         uint32_t site);

#endif
