#include "lib/features/functions/symbol_list.h"

#include <stdlib.h>
#include <string.h>

/* Of several names for one function: a global one, with the fewest leading underscores. */
static int by_address_and_merit(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if ((a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
        return a->binding == STB_LOCAL ? 1 : -1;
    int underscores = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    return underscores ? underscores : strcmp(a->name, b->name);
}

static bool read_table(struct symbol_list *list, const struct elf_image *image, const char *name)
{
    const ElfW(Shdr) *section = elf_image_section(image, name);
    if (!section || section->sh_link >= image->section_count)
        return false;
    struct cursor table = elf_image_content(image, section, NULL);
    struct cursor names = elf_image_content(image, &image->sections[section->sh_link], NULL);
    const char *unit = "";
    for (ElfW(Sym) entry; cursor_left(&table) >= sizeof entry; table.at += sizeof entry) {
        memcpy(&entry, table.at, sizeof entry);
        unsigned type = ELF64_ST_TYPE(entry.st_info), binding = ELF64_ST_BIND(entry.st_info);
        if (type == STT_FILE)
            unit = text_at(names, entry.st_name);
        if (type != STT_FUNC || !entry.st_value)
            continue;
        struct symbol symbol = {.address = entry.st_value,
                                .size = entry.st_shndx == SHN_UNDEF ? 0 : entry.st_size,
                                .name = text_at(names, entry.st_name),
                                .unit = binding == STB_LOCAL ? unit : "",
                                .binding = (unsigned char)binding};
        if (*symbol.name)
            buffer_append(&list->memory, &symbol, sizeof symbol);
    }
    return list->memory.size > 0;
}

void symbol_list_read(struct symbol_list *list, const struct elf_image *image,
                      const struct elf_image *debug)
{
    *list = (struct symbol_list){.memory = PAGED_BUFFER, .paths = PAGED_BUFFER};
    buffer_append(&list->paths, "", 1);
    if (!read_table(list, image, ".symtab") && !read_table(list, debug, ".symtab") &&
        !read_table(list, image, ".dynsym"))
        return;
    struct symbol *items = list->items = (struct symbol *)list->memory.bytes;
    size_t count = list->memory.size / sizeof *items;
    qsort(items, count, sizeof *items, by_address_and_merit);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || items[i].address != items[list->count - 1].address)
            items[list->count++] = items[i];
}

void symbol_list_free(struct symbol_list *list)
{
    buffer_free(&list->memory);
    buffer_free(&list->paths);
    *list = (struct symbol_list){0};
}

struct symbol *symbol_list_from(const struct symbol_list *list, uint64_t address)
{
    size_t first = 0, end = list->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (list->items[middle].address < address)
            first = middle + 1;
        else
            end = middle;
    }
    return list->items + first;
}
