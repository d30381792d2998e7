#include "lib/base/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

/* The symbol tables are read directly. dlopen would be simpler, but at exit it runs the
 * constructors of a library a second time. */
struct symbol_tables {
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
};

struct search {
    const char *name;
    uintptr_t except;
    void *found;
};

const void *loaded_address(const struct dl_phdr_info *module, uintptr_t offset)
{
    return (const void *)(module->dlpi_addr + offset);
}

bool loaded_holds(const struct dl_phdr_info *module, uintptr_t address)
{
    /* Modules are loaded downwards, so this settles it for most that a search passes. */
    if ((intptr_t)(address - module->dlpi_addr) < 0)
        return false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static struct symbol_tables tables_of(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = loaded_address(module, module->dlpi_phdr[i].p_vaddr);
    struct symbol_tables tables = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader relocates these in place where it can write. */
        uintptr_t value = entry->d_un.d_ptr;
        const void *table =
            loaded_address(module, value >= module->dlpi_addr ? value - module->dlpi_addr : value);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables.strings = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            tables.sysv_hash = table;
    }
    return tables;
}

static bool defines(const struct symbol_tables *tables, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(tables->strings + symbol->st_name, name) == 0;
}

/* The symbol's index, or 0. */
static uint32_t find_by_gnu_hash(const struct symbol_tables *tables, const char *name)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t bucket_count = tables->gnu_hash[0], first_hashed = tables->gnu_hash[1];
    size_t filter_words = tables->gnu_hash[2] * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
    const uint32_t *buckets = tables->gnu_hash + 4 + filter_words, *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        if (defines(tables, index, name))
            return index;
        if (chains[index - first_hashed] & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_scan(const struct symbol_tables *tables, const char *name)
{
    for (uint32_t index = 1; tables->sysv_hash && index < tables->sysv_hash[1]; index++)
        if (defines(tables, index, name))
            return index;
    return 0;
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct symbol_tables tables = tables_of(module);
    if (!*module->dlpi_name || !tables.symbols || !tables.strings ||
        loaded_holds(module, search->except))
        return 0;
    uint32_t index = (tables.gnu_hash ? find_by_gnu_hash : find_by_scan)(&tables, search->name);
    if (index)
        search->found = (void *)loaded_address(module, tables.symbols[index].st_value);
    return index != 0;
}

void *loaded_symbol(const char *name, const void *except)
{
    struct search search = {name, (uintptr_t)except, NULL};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

const char *loaded_path(const void *address)
{
    Dl_info module;
    return address && dladdr(address, &module) ? module.dli_fname : NULL;
}
