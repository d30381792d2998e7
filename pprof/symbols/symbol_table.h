/* The functions and variables in .symtab and .dynsym. */
#ifndef PPROF_SYMBOLS_SYMBOL_TABLE_H
#define PPROF_SYMBOLS_SYMBOL_TABLE_H

#include "pprof/symbols/elf_file.h"
#include "pprof/symbols/symbols.h"

struct function_symbol {
    const char *name; /* lives as long as its file is open */
    uint64_t address;
    uint64_t size;
    bool is_local;
    bool is_imported;
};

struct symbol_table {
    LIST(struct function_symbol) symbols; /* by name */
    struct range_map by_address;
    LIST(struct static_variable) variables;
    struct range_map variables_by_address;
};

/* Either file may be NULL. */
void symbol_table_read(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug_file);
void symbol_table_free(struct symbol_table *table);

/* The symbol whose size covers the address, or NULL. */
const struct function_symbol *symbol_at(const struct symbol_table *table, uint64_t address);
const struct static_variable *variable_at(const struct symbol_table *table, uint64_t address);

/* The definition that a call from another unit reaches; NULL if there is none here, or several. */
const struct function_symbol *symbol_named(const struct symbol_table *table, const char *name);

#endif
