#include "lib/features/functions/elf_image.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/base/files.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define BEST_COMPRESSION 1032 /* of zlib */

struct cursor take_bytes(struct cursor *in, uint64_t size)
{
    if (size > cursor_left(in)) {
        cursor_fail(in);
        return *in;
    }
    struct cursor part = {in->at, size ? in->at + size : in->at, in->failed};
    in->at = part.end;
    return part;
}

uint64_t take_number(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    struct cursor part = take_bytes(in, size);
    for (size_t i = cursor_left(&part); i-- > 0;)
        value = value << 8 | part.at[i];
    return value;
}

const char *take_text(struct cursor *in)
{
    const unsigned char *start = in->at;
    const unsigned char *end = cursor_left(in) ? memchr(start, '\0', cursor_left(in)) : NULL;
    if (!end) {
        cursor_fail(in);
        return "";
    }
    in->at = end + 1;
    return (const char *)start;
}

const char *text_at(struct cursor table, uint64_t offset)
{
    take_bytes(&table, offset);
    return take_text(&table);
}

static struct cursor part_of(struct cursor whole, uint64_t offset, uint64_t size)
{
    take_bytes(&whole, offset);
    return take_bytes(&whole, size);
}

bool elf_image_parse(struct elf_image *image, const void *bytes, size_t size)
{
    const ElfW(Ehdr) *header = bytes;
    *image = (struct elf_image){.bytes = {bytes, (const unsigned char *)bytes + size, false}};
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return false;
    struct cursor table =
        part_of(image->bytes, header->e_shoff, (uint64_t)header->e_shnum * sizeof(ElfW(Shdr)));
    if (table.failed || header->e_shoff % sizeof(void *) || header->e_shstrndx >= header->e_shnum)
        return true;
    image->sections = (const void *)table.at;
    image->section_count = header->e_shnum;
    image->section_names = elf_image_content(image, &image->sections[header->e_shstrndx], NULL);
    return true;
}

bool elf_image_open(struct elf_image *image, const char *path)
{
    struct stat status;
    void *bytes = MAP_FAILED;
    *image = (struct elf_image){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes != MAP_FAILED && elf_image_parse(image, bytes, (size_t)status.st_size))
        return true;
    elf_image_close(image);
    return false;
}

void elf_image_close(struct elf_image *image)
{
    if (image->bytes.at)
        munmap((void *)image->bytes.at, cursor_left(&image->bytes));
    *image = (struct elf_image){0};
}

const ElfW(Shdr) * elf_image_section(const struct elf_image *image, const char *name)
{
    for (size_t i = 0; i < image->section_count; i++)
        if (image->sections[i].sh_type != SHT_NOBITS &&
            strcmp(text_at(image->section_names, image->sections[i].sh_name), name) == 0)
            return &image->sections[i];
    return NULL;
}

static struct cursor unpacked(struct cursor packed, struct buffer *space)
{
    typedef int unpacker(void *to, unsigned long *size, const void *from, unsigned long from_size);
    ElfW(Chdr) header;
    struct cursor start = take_bytes(&packed, sizeof header);
    if (start.failed || !space)
        return (struct cursor){0};
    memcpy(&header, start.at, sizeof header);
    if (header.ch_type != ELFCOMPRESS_ZLIB ||
        header.ch_size / BEST_COMPRESSION > cursor_left(&packed))
        return (struct cursor){0};
    void *library = dlopen("libz.so.1", RTLD_LAZY | RTLD_LOCAL);
    unpacker *uncompress = library ? (unpacker *)dlsym(library, "uncompress") : NULL;
    unsigned long size = header.ch_size;
    unsigned char *bytes = uncompress ? buffer_extend(space, size) : NULL;
    if (!bytes || uncompress(bytes, &size, packed.at, cursor_left(&packed)) != 0)
        return (struct cursor){0};
    return (struct cursor){bytes, bytes + size, false};
}

struct cursor elf_image_content(const struct elf_image *image, const ElfW(Shdr) * section,
                                struct buffer *space)
{
    if (!section || section->sh_type == SHT_NOBITS)
        return (struct cursor){0};
    struct cursor content = part_of(image->bytes, section->sh_offset, section->sh_size);
    return section->sh_flags & SHF_COMPRESSED ? unpacked(content, space) : content;
}

struct cursor elf_image_build_id(const struct elf_image *image)
{
    struct cursor note =
        elf_image_content(image, elf_image_section(image, ".note.gnu.build-id"), NULL);
    take_number(&note, 4);
    uint64_t size = take_number(&note, 4);
    take_bytes(&note, 4 + sizeof "GNU");
    return take_bytes(&note, size);
}

static uint32_t checksum_of(struct cursor bytes)
{
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t i = 0; i < LENGTH_OF(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (; bytes.at < bytes.end; bytes.at++)
        sum = table[(sum ^ *bytes.at) & 0xff] ^ sum >> 8;
    return ~sum;
}

/* A debug file of another build would give wrong names. */
static bool open_if_matching(struct elf_image *debug, const char *path, struct cursor build_id,
                             uint64_t checksum)
{
    if (!elf_image_open(debug, path))
        return false;
    struct cursor own = elf_image_build_id(debug);
    size_t size = cursor_left(&build_id);
    if (size ? cursor_left(&own) == size && memcmp(own.at, build_id.at, size) == 0
             : checksum_of(debug->bytes) == checksum)
        return true;
    elf_image_close(debug);
    return false;
}

bool elf_image_open_debug_file(struct elf_image *debug, const struct elf_image *image,
                               const char *path)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    struct cursor build_id = elf_image_build_id(image);
    struct buffer name = PAGED_BUFFER;
    buffer_append_text(&name, DEBUG_FOLDER "/.build-id/");
    for (size_t i = 0; i < cursor_left(&build_id) && i < NAME_MAX; i++)
        buffer_printf(&name, "%02x%s", build_id.at[i], i ? "" : "/");
    buffer_append_text(&name, ".debug");
    bool found = cursor_left(&build_id) && open_if_matching(debug, buffer_text(&name), build_id, 0);

    struct cursor link = elf_image_content(image, elf_image_section(image, ".gnu_debuglink"), NULL);
    const char *linked = take_text(&link);
    take_bytes(&link, -(strlen(linked) + 1) % 4);
    uint64_t checksum = take_number(&link, 4);
    for (size_t i = 0; !found && *linked && i < LENGTH_OF(places); i++) {
        buffer_clear(&name);
        buffer_printf(&name, "%s%.*s%s%s", places[i].before, (int)(base_name(path) - path), path,
                      places[i].after, linked);
        found = strcmp(buffer_text(&name), path) != 0 &&
                open_if_matching(debug, buffer_text(&name), build_id, checksum);
    }
    buffer_free(&name);
    return found;
}
