#include "bin/preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bin/executable.h"
#include "bin/java.h"
#include "bin/prefix.h"
#include "config.h"
#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/loaded.h"
#include "lib/base/message.h"
#include "lib/base/settings.h"
#include "lib/output/lineage.h"

#define CORE_LIBRARY "libprof.so.1"
#ifdef MPI_SET_ROWS
#define LIBRARY "libprofmpi.so.1"
#else
#define LIBRARY CORE_LIBRARY
#endif

/* Above the numbers that shells and programs assume to be theirs. */
#define STARTED_FILE_NUMBER 200

void prepend_to_variable(const char *variable, const char *entry, const char *separator)
{
    const char *existing = getenv(variable);
    struct buffer list = {0};
    buffer_printf(&list, "%s%s%s", entry, existing && *existing ? separator : "",
                  existing ? existing : "");
    setenv(variable, buffer_text(&list), 1);
    buffer_free(&list);
}

static void mark_as_started(void)
{
    int file = memfd_create(STARTED_FILE_NAME, MFD_CLOEXEC);
    char mark[64];
    snprintf(mark, sizeof mark, "%d:%d:" STARTED_OWNER_FORMAT, (int)getpid(),
             fcntl(file, F_DUPFD, STARTED_FILE_NUMBER), 0L);
    setenv(STARTED_VARIABLE, mark, 1);
}

/* LD_PRELOAD splits at spaces and has no way to quote them. */
static void preload(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(base_name(path) - path), path);
    if (strchr(folder, ' '))
        prepend_to_variable("LD_LIBRARY_PATH", folder, ":");
    prepend_to_variable("LD_PRELOAD", strchr(folder, ' ') ? base_name(path) : path, ":");
}

static void preload_part(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (join_path(path, folder, name))
        preload(path);
}

static void choose_openmp_runtime(const struct settings *settings, struct executable program)
{
    bool speaks = launcher()->rank == 0;
    if (!settings->llvm_openmp) {
        if (speaks && settings->openmp && program.uses_libgomp)
            message("gcc's OpenMP runtime cannot be measured; --llvm-openmp runs the program on "
                    "LLVM's, which can, and --no-openmp silences this");
        return;
    }
#ifdef HAVE_OMPT
    void *runtime = dlopen("libomp.so.5", RTLD_LAZY);
    const char *path = loaded_path(runtime ? dlsym(runtime, "GOMP_parallel") : NULL);
#else
    const char *path = NULL;
#endif
    if (path)
        preload(path);
    else if (speaks)
        message("OpenMP is not measured: LLVM's runtime was missing when profmpi was built, or is "
                "now; install libomp-dev and configure again");
}

char **preload_prepare(char **words, const struct settings *settings)
{
    const char *program = words[0];
    char prefix[PATH_MAX], folder[PATH_MAX] = "../lib", library[PATH_MAX];
    if (!find_prefix(prefix) || !join_path(folder, prefix, "lib") ||
        !join_path(library, folder, LIBRARY) || access(library, R_OK) != 0 || strchr(folder, ':')) {
        if (launcher()->rank == 0)
            message("cannot preload %s/" LIBRARY ", so the program runs unprofiled; install "
                    "profmpi again, under a path without a colon",
                    folder);
        return words;
    }
    struct executable executable = executable_inspect(program);
    if (launcher()->rank == 0 && executable.is_static)
        message("%s is linked statically, so profrun cannot add the profiler; it is measured only "
                "if it was linked with libprofmpi.a",
                program);

    choose_openmp_runtime(settings, executable);
    if (settings->threads)
        preload_part(folder, "profmpi/libprof-threads.so");
    if (settings->files)
        preload_part(folder, "profmpi/libprof-files.so");
    if (settings->heap || (settings->sample && settings->sample_data))
        preload_part(folder, "profmpi/libprof-heap.so");
    /* By its path too, or a program that is linked with another installation would mix the two. */
    if (strcmp(LIBRARY, CORE_LIBRARY) != 0)
        preload_part(folder, CORE_LIBRARY);
    preload(library);
    /* AddressSanitizer refuses to start behind another library. Its functions stay in use. */
    prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    mark_as_started();
    return java_add_agent(words, folder, settings);
}
