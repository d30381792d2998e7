/* The runtime's own reader of ELF symbols and DWARF lines. */
#include <stdlib.h>
#include <string.h>

#include "lib/features/functions/spelling.h"
#include "lib/features/functions/symbol_list.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *aligned = malloc(size + !size);
    struct elf_image image, debug = {0};
    if (aligned && size && elf_image_parse(&image, memcpy(aligned, data, size), size)) {
        struct symbol_list list;
        struct buffer name = {0};
        elf_image_build_id(&image);
        symbol_list_read(&list, &image, &debug);
        symbol_list_add_lines(&list, &image);
        for (size_t i = 0; i < list.count; i++) {
            REQUIRE(i == 0 || list.items[i - 1].address < list.items[i].address);
            REQUIRE(list.items[i].file < list.paths.size);
            spell_symbol(&name, list.items[i].name);
            REQUIRE(name.size <= strlen(list.items[i].name));
            spell_deleting_destructor(&name);
        }
        buffer_free(&name);
        symbol_list_free(&list);
    }
    free(aligned);
    return 0;
}
