#include "pprof/source/blocks.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "pprof/source/format.h"
#include "pprof/source/program.h"
#include "pprof/symbols/paths.h"
#include "pprof/util/folder.h"

#define NATIVE_CLASS (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32)

struct scan {
    struct source_blocks *blocks;
    long intact;
    bool has_bad_block, has_stray_bytes, has_newer_block;
};

static bool starts_with(struct cursor bytes, const char *text)
{
    return cursor_left(&bytes) >= strlen(text) && memcmp(bytes.at, text, strlen(text)) == 0;
}

static bool take_hex(struct cursor *in, size_t digits, char after, uint64_t *number)
{
    char text[20] = "";
    if (cursor_left(in) <= digits || in->at[digits] != (unsigned char)after)
        return false;
    memcpy(text, in->at, digits);
    in->at += digits + 1;
    *number = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdef") == digits;
}

/* False, with the cursor where it was, unless an intact block starts there. */
static bool take_block(struct scan *scan, struct cursor *in)
{
    bool is_text = starts_with(*in, SOURCE_TEXT_MAGIC);
    if (!is_text && !starts_with(*in, SOURCE_MAGIC))
        return false;
    struct cursor rest = {.at = in->at + strlen(is_text ? SOURCE_TEXT_MAGIC : SOURCE_MAGIC),
                          .end = in->end};
    uint64_t version, size, hash;
    if (!take_hex(&rest, 2, ' ', &version) || !take_hex(&rest, 8, ' ', &size) ||
        !take_hex(&rest, 16, '\n', &hash))
        return false;
    if (size > cursor_left(&rest) || hash_bytes(rest.at, size) != hash) {
        scan->has_bad_block = true;
        return false;
    }
    in->at = rest.at + size;
    if (version != SOURCE_VERSION) {
        scan->has_newer_block = true;
    } else if (is_text) {
        source_blocks_add_text(scan->blocks, rest.at, size);
    } else {
        map_index(&scan->blocks->units, rest.at, size);
        scan->intact++;
    }
    return true;
}

static void scan_blocks(struct scan *scan, struct cursor in)
{
    while (cursor_left(&in)) {
        if (take_block(scan, &in))
            continue;
        /* Linkers may pad with zeros. */
        if (!*in.at++)
            continue;
        scan->has_stray_bytes = true;
        const unsigned char *next = memchr(in.at, SOURCE_MAGIC[0], cursor_left(&in));
        in.at = next ? next : in.end;
    }
}

static bool cut(struct cursor whole, uint64_t offset, uint64_t size, struct cursor *part)
{
    if (offset > cursor_left(&whole) || size > cursor_left(&whole) - offset)
        return false;
    *part = (struct cursor){.at = whole.at + offset, .end = whole.at + offset + size};
    return true;
}

static bool section_at(struct cursor table, uint64_t index, ElfW(Shdr) * section)
{
    struct cursor bytes;
    return cut(table, index * sizeof *section, sizeof *section, &bytes) &&
           memcpy(section, bytes.at, sizeof *section);
}

/* False unless the file is ELF of this machine's kind, with a sound table. A section that is not
 * there is empty. */
static bool find_section(struct cursor file, const char *name, struct cursor *content)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    struct cursor table, names, candidate;
    *content = (struct cursor){.at = file.at, .end = file.at};
    if (cursor_left(&file) < sizeof header || !starts_with(file, ELFMAG))
        return false;
    memcpy(&header, file.at, sizeof header);
    if (header.e_ident[EI_CLASS] != NATIVE_CLASS ||
        !cut(file, header.e_shoff, header.e_shnum * sizeof section, &table) ||
        !section_at(table, header.e_shstrndx, &section) ||
        !cut(file, section.sh_offset, section.sh_size, &names))
        return false;
    for (size_t i = 0; section_at(table, i, &section); i++)
        if (section.sh_type != SHT_NOBITS &&
            cut(names, section.sh_name, strlen(name) + 1, &candidate) &&
            memcmp(candidate.at, name, strlen(name) + 1) == 0)
            return cut(file, section.sh_offset, section.sh_size, content);
    return true;
}

static bool is_build_of(struct cursor file, const struct stat *status,
                        const struct module_identity *module)
{
    struct cursor note;
    if (!module->build_id_size)
        return module->file_size == (uint64_t)status->st_size &&
               module->modified_ns == modified_ns(status);
    return find_section(file, ".note.gnu.build-id", &note) &&
           memmem(note.at, cursor_left(&note), module->build_id, module->build_id_size);
}

static long read_bytes(struct source_blocks *blocks, const char *path, struct cursor file,
                       struct messages *messages)
{
    struct scan scan = {.blocks = blocks};
    struct cursor section;
    /* Anything else, such as an archive, is searched, and has other bytes between the blocks. */
    bool has_table = find_section(file, SOURCE_SECTION, &section);
    bool is_only_blocks = has_table || has_suffix(path, SOURCE_FILE_SUFFIX);
    scan_blocks(&scan, has_table ? section : file);
    if (scan.has_bad_block || (is_only_blocks && scan.has_stray_bytes))
        messages_add(messages, SEVERITY_DAMAGE,
                     "the program database in %s is damaged, so some source files may be missing",
                     path);
    if (scan.has_newer_block)
        messages_add(messages, SEVERITY_DAMAGE,
                     "part of the program database in %s needs a newer pprof", path);
    return scan.intact;
}

long source_blocks_read(struct source_blocks *blocks, const char *path,
                        const struct module_identity *module, struct messages *messages)
{
    struct stat status;
    int descriptor = open_regular_file(path, &status);
    if (descriptor < 0)
        return -1;
    size_t size = (size_t)status.st_size;
    /* A mapping cannot be empty. */
    unsigned char *bytes = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return -1;
    struct cursor file = {.at = bytes, .end = bytes + size};
    bool is_wanted = !module || is_build_of(file, &status, module);
    long found = is_wanted ? read_bytes(blocks, path, file, messages) : -1;
    munmap(bytes, size + 1);
    errno = is_wanted ? 0 : ESTALE;
    return found;
}

void source_blocks_add_text(struct source_blocks *blocks, const void *text, size_t size)
{
    index_remember(&blocks->text_by_hash, hash_bytes(text, size),
                   map_index(&blocks->texts, text, size));
}

static void encode_all(const struct map *contents, const char *magic, struct buffer *out)
{
    for (size_t i = 0; i < contents->count; i++) {
        const struct map_entry *content = &contents->entries[i];
        buffer_printf(out, "%s" SOURCE_HEAD_FORMAT, magic, SOURCE_VERSION, content->size,
                      hash_bytes(content->key, content->size));
        buffer_append(out, content->key, content->size);
    }
}

void source_blocks_encode(const struct source_blocks *blocks, struct buffer *out)
{
    encode_all(&blocks->units, SOURCE_MAGIC, out);
    encode_all(&blocks->texts, SOURCE_TEXT_MAGIC, out);
}

void source_blocks_free(struct source_blocks *blocks)
{
    map_clear(&blocks->units);
    map_clear(&blocks->texts);
    map_clear(&blocks->text_by_hash);
}
