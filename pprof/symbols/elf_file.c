#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/elf_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pprof/util/folder.h"

static void find_build_id(struct elf_file *file, Elf_Data *notes)
{
    GElf_Nhdr note;
    size_t next = 0, owner, content;
    while (notes && (next = gelf_getnote(notes, next, &note, &owner, &content)) > 0) {
        const unsigned char *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + owner, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            file->build_id = (struct cursor){bytes + content, bytes + content + note.n_descsz, 0};
    }
}

static void survey_sections(struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_NOTE)
            find_build_id(file, elf_getdata(section, NULL));
        if (header.sh_flags & SHF_EXECINSTR)
            range_map_add(&file->code, header.sh_addr, header.sh_addr + header.sh_size,
                          elf_ndxscn(section));
    }
    range_map_sort(&file->code);
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    int descriptor = open_regular_file(path, &status);
    if (descriptor < 0) {
        if (errno == EINVAL)
            errno = ENOEXEC;
        return NULL;
    }
    /* Read, not mapped: a build that overwrites the file must not raise SIGBUS here. */
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (!elf || elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        close(descriptor);
        errno = ENOEXEC;
        return NULL;
    }
    struct elf_file *file = allocate(1, sizeof *file);
    *file = (struct elf_file){.path = path, .descriptor = descriptor, .status = status, .elf = elf};
    survey_sections(file);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    range_map_free(&file->code);
    elf_end(file->elf);
    close(file->descriptor);
    free(file);
}

bool elf_file_has_build_id(const struct elf_file *file, struct cursor build_id)
{
    size_t size = cursor_left(&build_id);
    return size > 0 && size == cursor_left(&file->build_id) &&
           memcmp(file->build_id.at, build_id.at, size) == 0;
}

static Elf_Scn *find_section(const struct elf_file *file, const char *wanted)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        if (name && strcmp(name, wanted) == 0)
            return section;
    }
    return NULL;
}

static struct cursor section_content(Elf_Scn *section)
{
    static const unsigned char nothing[1];
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return (struct cursor){.at = nothing, .end = nothing};
    const unsigned char *bytes = data->d_buf;
    return (struct cursor){.at = bytes, .end = bytes + data->d_size};
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return find_section(file, ".debug_info") || find_section(file, ".zdebug_info");
}

struct cursor elf_file_debug_section(const struct elf_file *file, const char *name)
{
    /* Each call to uncompress fails harmlessly on a section that is plain by now. */
    char full_name[64];
    snprintf(full_name, sizeof full_name, ".debug_%s", name);
    Elf_Scn *section = find_section(file, full_name);
    if (section) {
        elf_compress(section, 0, 0);
    } else {
        snprintf(full_name, sizeof full_name, ".zdebug_%s", name);
        section = find_section(file, full_name);
        elf_compress_gnu(section, 0, 0);
    }
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_flags & SHF_COMPRESSED)
        return section_content(NULL);
    return section_content(section);
}

struct cursor section_from(struct cursor section, uint64_t offset)
{
    if (offset > cursor_left(&section))
        cursor_fail(&section);
    else
        section.at += offset;
    return section;
}

uint64_t section_number(struct cursor *section, size_t size)
{
    uint64_t number = 0;
    if (size > sizeof number || size > cursor_left(section)) {
        cursor_fail(section);
        return 0;
    }
    size_t lowest = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof number - size : 0;
    memcpy((char *)&number + lowest, section->at, size);
    section->at += size;
    return number;
}

bool elf_file_has_code_at(const struct elf_file *file, uint64_t address)
{
    return range_map_lowest(&file->code, address) != NULL;
}

uint32_t elf_file_crc(const struct elf_file *file)
{
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = (table[byte] >> 1) ^ (table[byte] & 1 ? UINT32_C(0xedb88320) : 0);
    }
    uint32_t crc = UINT32_MAX;
    unsigned char block[1 << 16];
    ssize_t got;
    for (off_t at = 0; (got = pread(file->descriptor, block, sizeof block, at)) > 0; at += got)
        for (ssize_t i = 0; i < got; i++)
            crc = table[(crc ^ block[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

const char *elf_file_link(const struct elf_file *file, const char *section, struct cursor *rest)
{
    struct cursor content = section_content(find_section(file, section));
    const unsigned char *terminator = memchr(content.at, '\0', cursor_left(&content));
    if (!terminator)
        return NULL;
    *rest = (struct cursor){.at = terminator + 1, .end = content.end};
    return (const char *)content.at;
}

static bool read_code(const struct elf_file *file, uint64_t address, void *bytes, size_t size)
{
    const struct address_range *range = range_map_lowest(&file->code, address);
    GElf_Shdr header;
    return range && gelf_getshdr(elf_getscn(file->elf, range->value), &header) &&
           header.sh_type == SHT_PROGBITS &&
           pread(file->descriptor, bytes, size,
                 (off_t)(header.sh_offset + address - header.sh_addr)) == (ssize_t)size;
}

uint64_t elf_file_call_target(const struct elf_file *file, uint64_t return_address)
{
    enum {
        X86_CALL_RELATIVE = 0xe8
    };
    GElf_Ehdr header;
    unsigned char call[5];
    if (!gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64 ||
        !read_code(file, return_address - sizeof call, call, sizeof call) ||
        call[0] != X86_CALL_RELATIVE)
        return 0;
    uint32_t distance = 0;
    for (size_t i = sizeof call - 1; i > 0; i--)
        distance = distance << 8 | call[i];
    return return_address + (uint64_t)(int32_t)distance;
}

#endif
