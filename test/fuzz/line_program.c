/* The decoder of DWARF's line number programs. The input is a section .debug_line. */
#include "config.h"
#include "test/fuzz/support/fuzz.h"

#ifdef HAVE_LIBDWARF
#include <stdlib.h>

#include "pprof/symbols/line_program.h"

#define NAME_TABLE "\0.shstrtab\0.debug_line"

struct image {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    char names[32];
    uint8_t lines[];
};

static struct image *image_with(const uint8_t *data, size_t size)
{
    struct image *image = allocate(1, sizeof *image + size);
    image->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB,
                    EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct image, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = COUNT_OF(image->sections),
        .e_shstrndx = 1,
    };
    image->sections[1] = (Elf64_Shdr){.sh_name = 1,
                                      .sh_type = SHT_STRTAB,
                                      .sh_offset = offsetof(struct image, names),
                                      .sh_size = sizeof NAME_TABLE};
    image->sections[2] = (Elf64_Shdr){.sh_name = 1 + sizeof ".shstrtab",
                                      .sh_type = SHT_PROGBITS,
                                      .sh_offset = offsetof(struct image, lines),
                                      .sh_size = size};
    memcpy(image->names, NAME_TABLE, sizeof NAME_TABLE);
    memcpy(image->lines, data, size);
    return image;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image *image = image_with(data, size);
    elf_version(EV_CURRENT);
    struct elf_file file = {.elf = elf_memory((char *)image, sizeof *image + size)};
    range_map_add(&file.code, 1, UINT32_MAX, 0);
    range_map_sort(&file.code);
    struct cursor section = elf_file_debug_section(&file, "line");
    REQUIRE(cursor_left(&section) == size);

    struct line_table table = {0};
    line_program_run(&table, &file, 0);
    REQUIRE(table.positions.count <= size);
    for (uint64_t address = 1; address; address <<= 1)
        line_table_find(&table, address);
    line_table_free(&table);
    range_map_free(&file.code);
    elf_end(file.elf);
    free(image);
    return 0;
}

#else

/* This build has no such decoder. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    return 0;
}

#endif
