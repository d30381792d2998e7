/* The program database of many translation units, merged. */
#ifndef PPROF_SOURCE_PROGRAM_H
#define PPROF_SOURCE_PROGRAM_H

#include "lib/format/decode.h"
#include "pprof/util/messages.h"

struct source_file {
    const char *path;
    uint64_t hash;     /* of the text that was compiled */
    bool has_versions; /* some unit was compiled from another text */
};

struct source_place {
    uint32_t file; /* or NO_INDEX */
    uint32_t line, column;
};

/* Also a timed loop or statement, and a callee that no unit defines. */
struct source_routine {
    const char *name, *kind;
    const char *untimed; /* why it has no timer; empty if it has one */
    struct source_place place;
    uint32_t end_line;
    uint32_t owner; /* its class, or NO_INDEX */
    uint64_t owner_key;
    bool is_defined, is_block, is_template, is_of_library;
    bool names_itself; /* so its timers' names may differ from `name` */
};

/* Also a base that no unit defines. */
struct source_class {
    const char *name, *kind;
    struct source_place place;
    bool is_defined, is_template;
};

/* From a caller to a callee, or from a base to a derived class. */
struct source_link {
    uint32_t from, to;
    const char *kind; /* of the call, or the access to the base */
    struct source_place place;
    uint64_t open_key; /* with the name, stands for the end that is NO_INDEX until all is read */
    const char *open_name;
    bool is_of_library;
};

struct source_instance {
    uint32_t routine, class; /* the template; at least one is NO_INDEX */
    uint64_t key;
    const char *name;
};

struct source_override {
    uint64_t method, overridden;
};

struct program {
    struct map files, routines, classes, calls, bases, instances; /* to the structs above */
    struct map overrides;                                         /* only keys */
    struct map routine_by_key, class_by_key;                      /* the first that has it */
    struct map units;                                             /* the hashes of those read */
    struct map texts;
};

void program_init(struct program *program);
void program_free(struct program *program);

/* Adds a unit's records. Returns how many of them are malformed. */
size_t program_add_unit(struct program *program, struct cursor records);

/* Once all units are there: gives each link both its ends. */
void program_link(struct program *program);

#define PROGRAM_ITEM(type, function, field)                                                        \
    static inline struct type *function(const struct program *program, size_t index)               \
    {                                                                                              \
        return map_value(&program->field, index);                                                  \
    }
PROGRAM_ITEM(source_file, program_file, files)
PROGRAM_ITEM(source_routine, program_routine, routines)
PROGRAM_ITEM(source_class, program_class, classes)
PROGRAM_ITEM(source_link, program_call, calls)
PROGRAM_ITEM(source_link, program_base, bases)
PROGRAM_ITEM(source_instance, program_instance, instances)
#undef PROGRAM_ITEM

#define NO_PLACE ((struct source_place){.file = NO_INDEX})

/* For maps whose values are indices. The first value stays. */
void index_remember(struct map *map, uint64_t key, uint32_t index);
uint32_t index_recall(const struct map *map, uint64_t key);

#endif
