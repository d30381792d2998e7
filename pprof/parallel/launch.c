#include "pprof/parallel/launch.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "lib/base/buffer.h"
#include "lib/base/launcher.h"
#include "lib/base/version.h"

#define LARGEST_PROC_FILE ((size_t)16 << 20)

#ifndef MPI_SET_ROWS
#define MPI_SET_ROWS
#endif

static const struct built_set {
    const char *name, *abi, *library;
} built_sets[] = {MPI_SET_ROWS{0}};

/* An mpiexec inside a Slurm job sees both its own variables and Slurm's, so those come late. */
static const struct launcher_kind {
    const char *rank;
    const char *channel; /* the variable that tells MPI how to reach the launcher */
    const char *abi;
    bool fakes_terminal;
} kinds[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "openmpi", true},
    {"PMI_RANK", "PMI_FD", "mpich", false},
    {.rank = "PMI_ID"},
    {.rank = "PMIX_RANK"},
    {.rank = "PALS_RANKID"},
    {.rank = "ALPS_APP_PE"},
    {.rank = "SLURM_PROCID"},
};

static bool read_about(pid_t process, const char *file, struct buffer *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)process, file);
    buffer_clear(content);
    return buffer_append_file(content, path, LARGEST_PROC_FILE);
}

static bool shares_variable(pid_t process, const char *variable, const char *value,
                            struct buffer *scratch)
{
    size_t length = strlen(variable);
    if (!read_about(process, "environ", scratch))
        return false;
    const char *end = buffer_text(scratch) + scratch->size;
    for (const char *entry = buffer_text(scratch); entry < end; entry += strlen(entry) + 1)
        if (strncmp(entry, variable, length) == 0 && entry[length] == '=')
            return strcmp(entry + length + 1, value) == 0;
    return false;
}

/* As `time` or `strace` does, whose own arguments end with the command. */
static bool merely_wraps(pid_t process, const struct buffer *command, struct buffer *scratch)
{
    return read_about(process, "cmdline", scratch) && scratch->size > command->size &&
           memcmp(scratch->bytes + scratch->size - command->size, buffer_text(command),
                  command->size) == 0;
}

static pid_t parent_of(pid_t process, struct buffer *scratch)
{
    static const char label[] = "\nPPid:";
    const char *line =
        read_about(process, "status", scratch) ? strstr(buffer_text(scratch), label) : NULL;
    return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : 0;
}

/* The launcher is the nearest ancestor that lacks the rank. A script below it may run pprof on one
 * rank only, or twice, and a program may have used up the launcher's channel itself. */
static bool is_direct(const char *variable, const char *value, int argc, char **argv)
{
    struct buffer command = {0}, scratch = {0};
    const char *slash = argc ? strrchr(argv[0], '/') : NULL;
    for (int i = 0; i < argc; i++) {
        const char *word = i == 0 && slash ? slash + 1 : argv[i];
        buffer_append(&command, word, strlen(word) + 1);
    }
    bool direct = true;
    for (pid_t ancestor = getppid();
         direct && ancestor > 0 && shares_variable(ancestor, variable, value, &scratch);
         ancestor = parent_of(ancestor, &scratch))
        direct = merely_wraps(ancestor, &command, &scratch);
    buffer_free(&command);
    buffer_free(&scratch);
    return direct;
}

struct launch launch_inspect(int argc, char **argv)
{
    for (const struct launcher_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const char *value = getenv(kind->rank);
        char *end;
        long rank = value ? strtol(value, &end, 10) : -1;
        if (rank < 0 || rank > INT_MAX || end == value || *end)
            continue;
        return (struct launch){
            .process = (int)rank,
            .processes = launcher()->rank == rank ? launcher()->ranks : 1,
            .direct = is_direct(kind->rank, value, argc, argv),
            .abi = kind->channel && getenv(kind->channel) ? kind->abi : NULL,
            .fakes_terminal = kind->fakes_terminal,
        };
    }
    return (struct launch){.processes = 1};
}

/* The plug-ins are in ../lib/profmpi from the program, wherever the tree has been moved. */
static const char *plug_in_of(const struct built_set *set, struct pool *pool)
{
    char path[PATH_MAX], *slash;
    if (!realpath("/proc/self/exe", path))
        *path = '\0';
    for (int level = 0; level < 2 && (slash = strrchr(path, '/')); level++)
        *slash = '\0';
    return pool_printf(pool, "%s/lib/profmpi/pprof-%s.so", path, set->name);
}

const struct link *launch_load_link(const struct launch *launch, const char **problem,
                                    struct pool *pool)
{
    const struct built_set *set = built_sets;
    while (set->name && strcmp(set->abi, launch->abi) != 0)
        set++;
    if (!set->name) {
        *problem = pool_printf(pool, "profmpi was built without %s", launch->abi);
        return NULL;
    }
    const char *path = plug_in_of(set, pool);
    void *plug_in = dlopen(set->library, RTLD_LAZY | RTLD_GLOBAL) ? dlopen(path, RTLD_NOW) : NULL;
    const struct link *link = plug_in ? dlsym(plug_in, LINK_SYMBOL) : NULL;
    if (link && strcmp(link->version, PROFMPI_VERSION) == 0 &&
        link->is_for_open_mpi == (strcmp(set->abi, "openmpi") == 0))
        return link;
    *problem = link ? pool_printf(pool, "%s is for another MPI, or of another version", path)
                    : pool_printf(pool, "%s", dlerror());
    return NULL;
}
