#include "bin/preload.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config.h"
#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/base/settings.h"

#ifdef MPI_SET_ROWS
#define LIBRARY "libprofmpi.so.1"
#else
#define LIBRARY "libprof.so.1"
#endif

/* Above the numbers that shells and programs assume to be theirs. */
#define STARTED_FILE_NUMBER 200

static void prepend(const char *variable, const char *entry)
{
    const char *existing = getenv(variable);
    struct buffer list = {0};
    buffer_printf(&list, "%s%s%s", entry, existing && *existing ? ":" : "",
                  existing ? existing : "");
    setenv(variable, buffer_text(&list), 1);
    buffer_free(&list);
}

/* The libraries are in ../lib from here, wherever the tree has been moved. */
static bool find_library_folder(char folder[PATH_MAX])
{
    char path[PATH_MAX], *slash = NULL;
    if (!realpath("/proc/self/exe", path))
        return false;
    for (int level = 0; level < 2 && (slash = strrchr(path, '/')); level++)
        *slash = '\0';
    return join_path(folder, path, "lib");
}

static bool is_statically_linked(const char *program)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    int file = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_static = pread(file, &header, sizeof header, 0) == sizeof header &&
                     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                     header.e_ident[EI_CLASS] == ELFCLASS64;
    for (size_t i = 0; is_static && i < header.e_phnum; i++)
        is_static = pread(file, &segment, sizeof segment,
                          (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
                    segment.p_type != PT_INTERP;
    if (file >= 0)
        close(file);
    return is_static;
}

static bool will_be_static(const char *program)
{
    const char *search = strchr(program, '/') ? NULL : getenv("PATH");
    for (; search && *search; search += *search == ':') {
        char path[PATH_MAX];
        int length = (int)strcspn(search, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, search, program);
        if (access(path, X_OK) == 0)
            return is_statically_linked(path);
        search += length;
    }
    return is_statically_linked(program);
}

static void mark_as_started(void)
{
    int file = memfd_create(STARTED_FILE_NAME, MFD_CLOEXEC);
    char mark[32];
    snprintf(mark, sizeof mark, "%d:%d", (int)getpid(), fcntl(file, F_DUPFD, STARTED_FILE_NUMBER));
    setenv(STARTED_VARIABLE, mark, 1);
}

void preload_prepare(const char *program)
{
    char folder[PATH_MAX] = "../lib", library[PATH_MAX];
    if (!find_library_folder(folder) || !join_path(library, folder, LIBRARY) ||
        access(library, R_OK) != 0 || strchr(folder, ':')) {
        if (launcher()->rank == 0)
            message("cannot preload %s/" LIBRARY ", so the program runs unprofiled; install "
                    "profmpi again, under a path without a colon",
                    folder);
        return;
    }
    if (launcher()->rank == 0 && will_be_static(program))
        message("%s is linked statically, so profrun cannot add the profiler; it is measured only "
                "if it was linked with libprofmpi.a",
                program);

    /* LD_PRELOAD splits at spaces and has no way to quote them. */
    if (strchr(folder, ' '))
        prepend("LD_LIBRARY_PATH", folder);
    prepend("LD_PRELOAD", strchr(folder, ' ') ? LIBRARY : library);
    /* AddressSanitizer refuses to start behind another library. We replace none of its functions.
     */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    mark_as_started();
}
