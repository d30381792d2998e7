#include "lib/features/functions/module_functions.h"

#include <string.h>

#include "lib/base/loaded_at.h"
#include "lib/base/loaded_unlocked.h"
#include "lib/core/modules.h"
#include "lib/features/functions/spelling.h"
#include "lib/features/functions/symbol_list.h"

static int copy_if_holding(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct loaded_module *module = context;
    if (!loaded_holds(info, module->start))
        return 0;
    module->info = (struct dl_phdr_info){.dlpi_addr = info->dlpi_addr,
                                         .dlpi_name = info->dlpi_name,
                                         .dlpi_phdr = info->dlpi_phdr,
                                         .dlpi_phnum = info->dlpi_phnum};
    struct loaded_extent extent = loaded_extent(info);
    module->start = extent.start;
    module->end = extent.start + extent.size;
    return 1;
}

bool loaded_module_at(struct loaded_module *module, uintptr_t address)
{
    *module = (struct loaded_module){.start = address};
    if (!loaded_visit_at(address, copy_if_holding, module))
        return false;
    const struct module *known = modules_locate((const void *)module->start).module;
    if (!known)
        return false;
    module->path = known->path;
    module->is_executable = known->is_executable;
    module->is_permanent = known->permanent;
    return true;
}

static bool holds_bytes(const struct elf_image *image, uint64_t offset, const void *bytes,
                        size_t size)
{
    struct cursor in = image->bytes;
    take_bytes(&in, offset);
    struct cursor part = take_bytes(&in, size);
    return !part.failed && memcmp(part.at, bytes, size) == 0;
}

/* The file may have been rebuilt since it was loaded. Its notes hold the build id. */
static bool open_if_loaded(struct elf_image *image, const char *path,
                           const struct dl_phdr_info *info)
{
    if (!elf_image_open(image, path))
        return false;
    bool is_same = holds_bytes(image, ((const ElfW(Ehdr) *)image->bytes.at)->e_phoff,
                               info->dlpi_phdr, info->dlpi_phnum * sizeof *info->dlpi_phdr);
    for (size_t i = 0; is_same && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && loaded_holds(info, info->dlpi_addr + segment->p_vaddr))
            is_same = holds_bytes(image, segment->p_offset, loaded_address(info, segment->p_vaddr),
                                  segment->p_filesz);
    }
    if (!is_same)
        elf_image_close(image);
    return is_same;
}

struct function *function_if_selected(struct buffer *name, struct function_source source,
                                      const char *symbol)
{
    enum verdict verdict = VERDICT_UNMENTIONED;
    if (functions_are_filtered()) {
        spell_readably(name);
        verdict = function_judge(
            &(struct function_facts){buffer_text(name), symbol, source.file, source.library});
    }
    source.name = buffer_text(name);
    /* Even if it is excluded, so that its namesakes are called the same under any selection. */
    struct function *function = function_define(&source);
    return function && verdict != VERDICT_EXCLUDED ? function : &unselected_function;
}

/* The compiler's copy of a global function is a local symbol, yet no static function. */
static bool is_copy_of_global(const struct symbol_list *list, const struct symbol *symbol)
{
    const size_t reach = 256;
    size_t length = strcspn(symbol->name, "."), index = (size_t)(symbol - list->items);
    for (size_t i = index > reach ? index - reach : 0;
         symbol->name[length] && i < list->count && i < index + reach; i++)
        if (!*list->items[i].unit && strncmp(list->items[i].name, symbol->name, length) == 0 &&
            !list->items[i].name[length])
            return true;
    return false;
}

static const char *file_of(const struct symbol_list *list, const struct symbol *symbol)
{
    if (symbol->file)
        return buffer_text(&list->paths) + symbol->file;
    return is_copy_of_global(list, symbol) ? "" : symbol->unit;
}

size_t module_functions_visit(const struct loaded_module *module, function_visitor *visit,
                              void *context)
{
    struct elf_image image, debug = {0};
    if (!open_if_loaded(&image, module->path, &module->info) &&
        !(module->is_executable && open_if_loaded(&image, "/proc/self/exe", &module->info)))
        return 0;
    bool has_lines = elf_image_section(&image, ".debug_line") != NULL;
    if (!has_lines || !elf_image_section(&image, ".symtab"))
        elf_image_open_debug_file(&debug, &image, module->path);
    struct symbol_list list;
    symbol_list_read(&list, &image, &debug);
    symbol_list_add_lines(&list, has_lines ? &image : &debug);

    size_t written = 0;
    struct buffer name = PAGED_BUFFER;
    for (size_t i = 0; i < list.count; i++) {
        const struct symbol *symbol = &list.items[i];
        struct module_function found = {module->info.dlpi_addr + symbol->address, symbol->size,
                                        symbol->name, &unselected_function};
        if (!is_scaffolding(symbol->name)) {
            written += symbol->size > 0;
            spell_symbol(&name, symbol->name);
            spell_deleting_destructor(&name);
            struct function_source source = {
                .file = file_of(&list, symbol), .line = symbol->line, .library = module->path};
            found.function = function_if_selected(&name, source, symbol->name);
        }
        visit(context, &found);
    }
    buffer_free(&name);
    symbol_list_free(&list);
    elf_image_close(&debug);
    elf_image_close(&image);
    return written;
}
