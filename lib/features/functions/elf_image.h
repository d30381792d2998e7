/* An ELF file of this machine's kind, read in place. Nothing in it is trusted. */
#ifndef FUNCTIONS_ELF_IMAGE_H
#define FUNCTIONS_ELF_IMAGE_H

#include <link.h>

#include "lib/base/buffer.h"
#include "lib/format/decode.h"

struct elf_image {
    struct cursor bytes;
    const ElfW(Shdr) * sections;
    size_t section_count;
    struct cursor section_names;
};

/* `bytes` must be aligned. */
bool elf_image_parse(struct elf_image *image, const void *bytes, size_t size);
bool elf_image_open(struct elf_image *image, const char *path);
void elf_image_close(struct elf_image *image);

/* NULL if it is absent or has no content. */
const ElfW(Shdr) * elf_image_section(const struct elf_image *image, const char *name);

/* Empty for NULL. A compressed section is unpacked into `space`, or is empty if that is NULL. */
struct cursor elf_image_content(const struct elf_image *image, const ElfW(Shdr) * section,
                                struct buffer *space);

struct cursor elf_image_build_id(const struct elf_image *image);

/* Opens the separate debug file of the image at `path`, by build id or by debug link. */
bool elf_image_open_debug_file(struct elf_image *debug, const struct elf_image *image,
                               const char *path);

/* The text at an offset in a table of texts; "" if there is none. */
const char *text_at(struct cursor table, uint64_t offset);

/* A little-endian number of up to 8 bytes. */
uint64_t take_number(struct cursor *in, size_t size);
struct cursor take_bytes(struct cursor *in, uint64_t size);
const char *take_text(struct cursor *in);

#endif
