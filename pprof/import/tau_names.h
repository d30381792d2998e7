/* The names of one rank's timers, spelt as profmpi spells them. */
#ifndef PPROF_IMPORT_TAU_NAMES_H
#define PPROF_IMPORT_TAU_NAMES_H

#include "lib/base/buffer.h"
#include "pprof/import/span.h"
#include "pprof/util/map.h"

#define TAU_ARROW "=>"

/* Every rank has these two. */
enum {
    TAU_NAME_ROOT,
    TAU_NAME_UNKNOWN_CALLERS
};

struct tau_name {
    const char *groups; /* NULL until a row has given them */
    bool is_mpi;
    bool repeats_time; /* a sample, call site or parameter: a timer has its time too */
    bool throttled;
    uint32_t total; /* its node among the current thread's totals; 0 for none, and for the root */
};

/* All zeros is empty. */
struct tau_names {
    struct map map; /* a text to a struct tau_name */
    struct map groups;
    struct buffer text;
};

void tau_names_reset(struct tau_names *names);
void tau_names_free(struct tau_names *names);

/* Each takes the text as TAU wrote it. The second gives NO_INDEX for a new name. */
uint32_t tau_names_add(struct tau_names *names, struct span text);
uint32_t tau_names_find(struct tau_names *names, struct span text);

/* The first groups that a name is given are kept. */
void tau_names_set_groups(struct tau_names *names, uint32_t index, struct span groups);

static inline struct tau_name *tau_name(const struct tau_names *names, uint32_t name)
{
    return map_value(&names->map, name);
}

static inline struct span tau_name_text(const struct tau_names *names, uint32_t name)
{
    const struct map_entry *entry = &names->map.entries[name];
    return (struct span){entry->key, entry->key + entry->size};
}

/* Appends the content of a section of names. */
void tau_names_encode(struct tau_names *names, struct buffer *out);

/* Takes a path's first timer, and the arrow after it. */
struct span tau_take_caller(struct span *path);

/* Appends a user event's name, with the timers in its path respelt. */
void tau_append_event_name(struct buffer *out, struct span text);

bool tau_groups_have(struct span groups, const char *wanted);

#endif
