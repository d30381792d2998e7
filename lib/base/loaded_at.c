#include "lib/base/loaded_at.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef DLFO_STRUCT_HAS_EH_DBASE
#define SMALLEST_PAGE 4096

/* False unless the headers are where linkers put them, and are this module's. */
static bool find_headers(const struct dl_find_object *found, struct dl_phdr_info *module)
{
    const ElfW(Ehdr) *file = found->dlfo_map_start;
    if (!*module->dlpi_name) {
        module->dlpi_phdr = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        module->dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
    } else if ((uintptr_t)file == module->dlpi_addr &&
               memcmp(file->e_ident, ELFMAG, SELFMAG) == 0 &&
               file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) <= SMALLEST_PAGE) {
        module->dlpi_phdr = loaded_address(module, file->e_phoff);
        module->dlpi_phnum = file->e_phnum;
    }
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return loaded_address(module, module->dlpi_phdr[i].p_vaddr) ==
                   found->dlfo_link_map->l_ld;
    return false;
}
#endif

int loaded_visit_at(uintptr_t address, int (*visit)(struct dl_phdr_info *, size_t, void *),
                    void *context)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return 0;
    struct dl_phdr_info module = {.dlpi_addr = found.dlfo_link_map->l_addr,
                                  .dlpi_name = found.dlfo_link_map->l_name};
    if (find_headers(&found, &module))
        return visit(&module, sizeof module, context);
#endif
    (void)address;
    return dl_iterate_phdr(visit, context);
}
