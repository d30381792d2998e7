/* The functions that an ELF file names, with the file and line where each starts. */
#ifndef FUNCTIONS_SYMBOL_LIST_H
#define FUNCTIONS_SYMBOL_LIST_H

#include "lib/features/functions/elf_image.h"

struct symbol {
    uint64_t address, size; /* an imported function's address is its stub's, and its size 0 */
    const char *name;
    const char *unit; /* the source file of a local one, without folders; or "" */
    size_t file;      /* an offset in `paths`; 0 without debug information */
    unsigned line;
    unsigned char binding;
};

/* Sorted by address, with one name for each. It points into the images. */
struct symbol_list {
    struct symbol *items;
    size_t count;
    struct buffer memory, paths;
};

/* From the full table of either image, or else the dynamic one. `debug` may be all zeros. */
void symbol_list_read(struct symbol_list *list, const struct elf_image *image,
                      const struct elf_image *debug);
void symbol_list_add_lines(struct symbol_list *list, const struct elf_image *image);
void symbol_list_free(struct symbol_list *list);

/* The first at or after the address; it may be just past the last. */
struct symbol *symbol_list_from(const struct symbol_list *list, uint64_t address);

#endif
