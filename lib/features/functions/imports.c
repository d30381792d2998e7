#include "lib/features/functions/imports.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/loaded.h"

static bool is_import(uint64_t type)
{
#if defined(__x86_64__)
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    (void)type;
    return false;
#endif
}

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *module, uint32_t type)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

/* The next entry with this tag after `entry`, or the first if that is NULL. */
static const ElfW(Dyn) *
    next_entry(const struct dl_phdr_info *module, const ElfW(Dyn) * entry, int64_t tag)
{
    const ElfW(Phdr) *segment = segment_of(module, PT_DYNAMIC);
    if (!segment)
        return NULL;
    entry = entry ? entry + 1 : loaded_address(module, segment->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry : NULL;
}

static uintptr_t value_of(const struct dl_phdr_info *module, int64_t tag)
{
    const ElfW(Dyn) *entry = next_entry(module, NULL, tag);
    return entry ? entry->d_un.d_val : 0;
}

static const void *table_of(const struct dl_phdr_info *module, int64_t tag)
{
    /* The loader relocates these in place where it can write. */
    uintptr_t value = value_of(module, tag);
    if (value >= module->dlpi_addr)
        value -= module->dlpi_addr;
    return value ? loaded_address(module, value) : NULL;
}

void imports_visit(const struct dl_phdr_info *module, import_visitor *visit, void *context)
{
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *names = table_of(module, DT_STRTAB);
    const struct {
        const ElfW(Rela) * rows;
        size_t first, size;
    } tables[] = {
        {table_of(module, DT_JMPREL), 0, value_of(module, DT_PLTRELSZ)},
        {table_of(module, DT_RELA), value_of(module, DT_RELACOUNT), value_of(module, DT_RELASZ)}};
    for (size_t t = 0; symbols && names && t < LENGTH_OF(tables); t++) {
        const ElfW(Rela) *rows = tables[t].rows;
        for (size_t i = tables[t].first; rows && i < tables[t].size / sizeof *rows; i++) {
            if (!is_import(ELF64_R_TYPE(rows[i].r_info)))
                continue;
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM((uint64_t)rows[i].r_info)];
            if (symbol->st_shndx == SHN_UNDEF)
                visit(context, names + symbol->st_name,
                      (void **)loaded_address(module, rows[i].r_offset));
        }
    }
}

bool imports_need(const struct dl_phdr_info *module, const char *library)
{
    const char *names = table_of(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = NULL; names && (entry = next_entry(module, entry, DT_NEEDED));)
        if (strcmp(basename(names + entry->d_un.d_val), library) == 0)
            return true;
    return false;
}

/* The loader has made the whole pages of the RELRO segment read-only. */
static void overwrite(const struct dl_phdr_info *module, void **slot, void *value)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uintptr_t size = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -size;
    const ElfW(Phdr) *segment = segment_of(module, PT_GNU_RELRO);
    uintptr_t start = segment ? module->dlpi_addr + segment->p_vaddr : 0;
    bool is_protected =
        segment && page >= (start & -size) && page < ((start + segment->p_memsz) & -size);
    pthread_mutex_lock(&lock);
    if (!is_protected || mprotect((void *)page, size, PROT_READ | PROT_WRITE) == 0) {
        __atomic_store_n(slot, value, __ATOMIC_RELEASE);
        if (is_protected)
            mprotect((void *)page, size, PROT_READ);
    }
    pthread_mutex_unlock(&lock);
}

struct request {
    const struct dl_phdr_info *module;
    const struct redirection *redirections;
    size_t count;
};

/* What an executable offers may be its own stub, which leads through the slot back to us. */
static void *definition_of(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    struct link_map *map = NULL;
    if (!address)
        dlerror();
    else if (dladdr1(address, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0])
        return address;
    return NULL;
}

static void redirect_if_named(void *context, const char *name, void **slot)
{
    const struct request *request = context;
    for (size_t i = 0; i < request->count; i++) {
        const struct redirection *redirection = &request->redirections[i];
        if (*name != *redirection->name || strcmp(name, redirection->name) != 0)
            continue;
        if (!*redirection->original)
            *redirection->original = definition_of(name);
        /* A slot that is bound to another definition must keep it. */
        if (*redirection->original &&
            (*slot == *redirection->original || loaded_holds(request->module, (uintptr_t)*slot)))
            overwrite(request->module, slot, redirection->replacement);
    }
}

void imports_redirect(const struct dl_phdr_info *module, const struct redirection *redirections,
                      size_t count)
{
    imports_visit(module, redirect_if_named, &(struct request){module, redirections, count});
}
