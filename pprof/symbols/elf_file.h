/* An open ELF file: what identifies it, its sections and its code. */
#ifndef PPROF_SYMBOLS_ELF_FILE_H
#define PPROF_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "lib/format/decode.h"
#include "pprof/symbols/range_map.h"

struct elf_file {
    const char *path;
    int descriptor;
    struct stat status;
    Elf *elf;
    struct cursor build_id; /* may be empty */
    struct range_map code;  /* executable sections, by index */
};

/* NULL with errno set: to ENOEXEC for anything but a regular ELF file. The path must last. */
struct elf_file *elf_file_open(const char *path);
void elf_file_close(struct elf_file *file);

bool elf_file_has_build_id(const struct elf_file *file, struct cursor build_id);
bool elf_file_has_dwarf(const struct elf_file *file);
bool elf_file_has_code_at(const struct elf_file *file, uint64_t address);

/* The checksum that .gnu_debuglink records. */
uint32_t elf_file_crc(const struct elf_file *file);

/* The content of ".debug_NAME", uncompressed; empty if there is none. */
struct cursor elf_file_debug_section(const struct elf_file *file, const char *name);

/* The part of a section from `offset` on. */
struct cursor section_from(struct cursor section, uint64_t offset);

/* Reads a number of 1, 2, 4 or 8 bytes in this machine's byte order. */
uint64_t section_number(struct cursor *section, size_t size);

/* A section that names another file: returns the name or NULL, and the bytes after it. */
const char *elf_file_link(const struct elf_file *file, const char *section, struct cursor *rest);

/* Where the instruction before a return address goes, if it is a direct call; or 0. */
uint64_t elf_file_call_target(const struct elf_file *file, uint64_t return_address);

#endif
