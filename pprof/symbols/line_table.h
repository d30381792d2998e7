/* One unit's map from addresses to files and lines. */
#ifndef PPROF_SYMBOLS_LINE_TABLE_H
#define PPROF_SYMBOLS_LINE_TABLE_H

#include "pprof/symbols/die.h"

struct source_position {
    uint64_t file; /* a number in the unit's line table */
    unsigned line; /* 0 if unknown */
};

struct source_path {
    const char *text; /* may be NULL */
    bool is_tidied;
};

struct line_table {
    struct pool *pool; /* holds the paths */
    LIST(struct source_path) files;
    LIST(struct source_position) positions;
    struct range_map by_address;
};

/* Leaves the table empty if the unit has none. */
void line_table_read(struct line_table *table, Dwarf_Die unit_root, const struct elf_file *file,
                     struct pool *pool);
void line_table_free(struct line_table *table);

struct source_position line_table_find(const struct line_table *table, uint64_t address);

/* The full path, or NULL. */
const char *line_table_path(struct line_table *table, uint64_t file);

#endif
