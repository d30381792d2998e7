#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/symbol_table.h"

#include <stdlib.h>
#include <string.h>

static void read_section(struct symbol_table *table, Elf *elf, Elf_Scn *section, size_t names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 1; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, names, entry.st_name);
        struct function_symbol symbol = {
            .name = name,
            .address = entry.st_value,
            .size = entry.st_size,
            .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
            .is_imported = entry.st_shndx == SHN_UNDEF,
        };
        if (name && name[0] && (symbol.is_imported || GELF_ST_TYPE(entry.st_info) == STT_FUNC))
            LIST_APPEND(table->symbols, symbol);
        else if (name && name[0] && GELF_ST_TYPE(entry.st_info) == STT_OBJECT) {
            range_map_add(&table->variables_by_address, symbol.address,
                          symbol.address + symbol.size, table->variables.count);
            LIST_APPEND(table->variables,
                        ((struct static_variable){name, symbol.address, symbol.size}));
        }
    }
}

static void read_file(struct symbol_table *table, const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            read_section(table, file->elf, section, header.sh_link);
}

static int by_name(const void *first, const void *second)
{
    const struct function_symbol *a = first, *b = second;
    return strcmp(a->name, b->name);
}

void symbol_table_read(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug_file)
{
    read_file(table, binary);
    read_file(table, debug_file);
    range_map_sort(&table->variables_by_address);
    size_t count = table->symbols.count;
    if (count == 0)
        return;
    qsort(table->symbols.items, count, sizeof *table->symbols.items, by_name);
    for (size_t i = 0; i < count; i++) {
        /* Of aliases the highest value wins: a global before a local, "read" before "__read". */
        const struct function_symbol *symbol = &table->symbols.items[i];
        if (!symbol->is_imported)
            range_map_add(&table->by_address, symbol->address, symbol->address + symbol->size,
                          symbol->is_local ? i : i + count);
    }
    range_map_sort(&table->by_address);
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols.items);
    range_map_free(&table->by_address);
    free(table->variables.items);
    range_map_free(&table->variables_by_address);
}

const struct static_variable *variable_at(const struct symbol_table *table, uint64_t address)
{
    const struct address_range *range = range_map_highest(&table->variables_by_address, address);
    return range ? &table->variables.items[range->value] : NULL;
}

const struct function_symbol *symbol_at(const struct symbol_table *table, uint64_t address)
{
    const struct address_range *range = range_map_highest(&table->by_address, address);
    return range ? &table->symbols.items[range->value % table->symbols.count] : NULL;
}

const struct function_symbol *symbol_named(const struct symbol_table *table, const char *name)
{
    if (table->symbols.count == 0)
        return NULL;
    const struct function_symbol *first = table->symbols.items, key = {.name = name};
    const struct function_symbol *symbol =
        bsearch(&key, first, table->symbols.count, sizeof key, by_name);
    if (!symbol)
        return NULL;
    while (symbol > first && by_name(symbol - 1, &key) == 0)
        symbol--;

    /* The linker makes hidden functions local, so a lone local one counts. */
    const struct function_symbol *local = symbol;
    for (; symbol < first + table->symbols.count && by_name(symbol, &key) == 0; symbol++) {
        if (!symbol->is_local)
            return symbol->is_imported ? NULL : symbol;
        if (local && local->address != symbol->address)
            local = NULL;
    }
    return local;
}

#endif
