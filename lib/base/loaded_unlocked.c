#include "lib/base/loaded_unlocked.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lib/base/pages.h"

#define MOST_MODULES 4096
#define LARGEST_BUILD_ID 64

static bool is_readable(const void *start, size_t size)
{
    uintptr_t first = (uintptr_t)start, last = (first + size - 1) & -sizeof first;
    return word_is_readable(first & -sizeof first) &&
           (first / SMALLEST_PAGE == last / SMALLEST_PAGE || word_is_readable(last));
}

/* False unless the headers are where linkers put them, and are this module's. */
static bool find_headers(const struct link_map *map, struct dl_phdr_info *module)
{
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)map->l_addr;
    *module = (struct dl_phdr_info){.dlpi_addr = map->l_addr, .dlpi_name = map->l_name};
    if (!*module->dlpi_name) {
        module->dlpi_phdr = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        module->dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
    } else if (map->l_addr % SMALLEST_PAGE == 0 && is_readable(file, sizeof *file) &&
               memcmp(file->e_ident, ELFMAG, SELFMAG) == 0 && file->e_phoff < SMALLEST_PAGE &&
               file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) <= SMALLEST_PAGE) {
        module->dlpi_phdr = loaded_address(module, file->e_phoff);
        module->dlpi_phnum = file->e_phnum;
    }
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return loaded_address(module, module->dlpi_phdr[i].p_vaddr) == map->l_ld;
    return module->dlpi_phnum > 0 && !map->l_ld;
}

bool loaded_find_in_list(uintptr_t address, struct dl_phdr_info *module)
{
    const struct link_map *nearest = NULL, *map = _r_debug.r_map;
    /* Another thread may have freed an entry since we read the pointer to it. */
    for (size_t left = MOST_MODULES; left > 0 && is_readable(map, sizeof *map);
         left--, map = map->l_next)
        if (map->l_addr <= address && (!nearest || map->l_addr > nearest->l_addr))
            nearest = map;
    return nearest && is_readable(nearest->l_name, 1) && find_headers(nearest, module) &&
           loaded_holds(module, address);
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE
bool loaded_find(uintptr_t address, struct dl_phdr_info *module)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 &&
           find_headers(found.dlfo_link_map, module);
}

bool loaded_may_hold(uintptr_t address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0;
}
#else
bool loaded_find(uintptr_t address, struct dl_phdr_info *module)
{
    return loaded_find_in_list(address, module);
}

bool loaded_may_hold(uintptr_t address)
{
    (void)address;
    return true;
}
#endif

struct loaded_extent loaded_extent(const struct dl_phdr_info *module)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            start = segment->p_vaddr < start ? segment->p_vaddr : start;
            end = segment->p_vaddr + segment->p_memsz;
        }
    }
    return (struct loaded_extent){module->dlpi_addr + start, end > start ? end - start : 0};
}

const unsigned char *loaded_build_id(const struct dl_phdr_info *module, size_t *size)
{
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        if (segment->p_type != PT_NOTE ||
            !loaded_holds(module, module->dlpi_addr + segment->p_vaddr))
            continue;
        const unsigned char *notes = loaded_address(module, segment->p_vaddr);
        size_t padding = segment->p_align == 8 ? 7 : 3;
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            size_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
            at = (content + note->n_descsz + padding) & ~padding;
            if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                memcmp(note + 1, "GNU", 4) == 0 && note->n_descsz <= LARGEST_BUILD_ID) {
                *size = note->n_descsz;
                return notes + content;
            }
        }
    }
    *size = 0;
    return (const unsigned char *)"";
}

static char *put_hex(char *at, uintptr_t number)
{
    for (int digit = number ? (63 - __builtin_clzll(number)) / 4 : 0; digit >= 0; digit--)
        *at++ = "0123456789abcdef"[number >> 4 * digit & 15];
    return at;
}

/* The link is a hundred times quicker than the list of mappings, but needs an exact range. */
bool loaded_mapped_file(const struct dl_phdr_info *module, char path[PATH_MAX])
{
    const ElfW(Phdr) *segment = module->dlpi_phdr;
    while (segment->p_type != PT_LOAD)
        segment++;
    uintptr_t page = (uintptr_t)getpagesize(), start = module->dlpi_addr + segment->p_vaddr;
    char link[64] = "/proc/self/map_files/";
    char *at = put_hex(link + strlen(link), start & -page);
    *at++ = '-';
    put_hex(at, (start + segment->p_filesz + page - 1) & -page);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size > 0 ? size : 0] = '\0';
    return path[0] == '/';
}
