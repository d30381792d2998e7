#include "bin/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_HEAD_BYTES ((size_t)4 << 20)

/* The names of what a program imports lie in its first segment. */
static bool imports_from_libgomp(int file, const Elf64_Phdr *first)
{
    static const char function[] = "GOMP_parallel", library[] = "libgomp.so";
    size_t size = first->p_filesz < MOST_HEAD_BYTES ? first->p_filesz : MOST_HEAD_BYTES;
    char *head = malloc(size + 1);
    bool found = head && pread(file, head, size, (off_t)first->p_offset) == (ssize_t)size &&
                 memmem(head, size, function, strlen(function)) &&
                 memmem(head, size, library, strlen(library));
    free(head);
    return found;
}

static struct executable inspect_file(const char *path)
{
    struct executable found = {0};
    Elf64_Ehdr header;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return found;
    bool is_elf = pread(file, &header, sizeof header, 0) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  header.e_ident[EI_CLASS] == ELFCLASS64;
    found.is_static = is_elf;
    for (size_t i = 0, loads = 0; is_elf && i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment)
            break;
        found.is_static &= segment.p_type != PT_INTERP;
        if (segment.p_type == PT_LOAD && loads++ == 0)
            found.uses_libgomp = imports_from_libgomp(file, &segment);
    }
    close(file);
    return found;
}

struct executable executable_inspect(const char *program)
{
    const char *search = strchr(program, '/') ? NULL : getenv("PATH");
    for (; search && *search; search += *search == ':') {
        char path[PATH_MAX];
        int length = (int)strcspn(search, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, search, program);
        if (access(path, X_OK) == 0)
            return inspect_file(path);
        search += length;
    }
    return inspect_file(program);
}
