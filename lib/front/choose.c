/* Picks the wrapper set by the ABI of the MPI that is loaded. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/loaded.h"
#include "lib/base/message.h"
#include "lib/base/version.h"
#include "lib/core/process.h"
#include "lib/front/front.h"

static const struct built_set {
    const char *name;
    const char *abi;
    const char *library;
} built_sets[] = {MPI_SET_ROWS};

/* Each ABI's mpi.h makes programs refer to one of these, so every library with that ABI has it. */
static const char *abi_of(void *library)
{
    if (dlsym(library, "ompi_mpi_comm_world"))
        return "openmpi";
    return dlsym(library, "MPIR_Dup_fn") ? "mpich" : "other";
}

static const struct built_set *set_for(const char *abi, const char *path)
{
    char real_path[PATH_MAX];
    if (!realpath(path, real_path))
        real_path[0] = '\0';
    const struct built_set *compatible = NULL;
    for (const struct built_set *set = built_sets; set < built_sets + LENGTH_OF(built_sets);
         set++) {
        if (strcmp(set->library, real_path) == 0)
            return set;
        if (!compatible && strcmp(set->abi, abi) == 0 && strcmp(abi, "other") != 0)
            compatible = set;
    }
    return compatible;
}

static char our_folder[PATH_MAX];

/* Early, since the loader's name for us may be relative and the program may change folder. */
__attribute__((constructor)) static void find_our_folder(void)
{
    int saved_errno = errno;
    if (!our_folder[0] && realpath(loaded_path(front_names), our_folder))
        our_folder[base_name(our_folder) - our_folder] = '\0';
    errno = saved_errno;
}

static const struct wrapper_set *load(const struct built_set *built, const char **problem)
{
    char path[2 * PATH_MAX];
    find_our_folder();
    snprintf(path, sizeof path, "%sprofmpi/libprofmpi-%s.so", our_folder, built->name);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const struct wrapper_set *set = library ? dlsym(library, WRAPPER_SET_SYMBOL) : NULL;
    *problem = set ? "they are of another version" : dlerror();
    return set && strcmp(set->version, PROFMPI_VERSION) == 0 ? set : NULL;
}

static const struct wrapper_set *choose_for(const char *path, bool speak)
{
    /* A set names no MPI library, so that it serves any with its ABI. It finds this one's functions
     * because the library is made global here, if dlopen kept it private. We go first, to stay in
     * front of it. */
    dlopen(loaded_path(front_names), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    const struct built_set *built = set_for(abi_of(library ? library : RTLD_DEFAULT), path);
    const char *problem = NULL;
    const struct wrapper_set *set = built ? load(built, &problem) : NULL;
    if (!built && speak)
        message("there are no wrappers for the MPI in %s, so the program runs unprofiled; build "
                "them with ./configure --with-mpi=MPICC, naming that MPI's compiler wrapper",
                path);
    else if (!set && speak)
        message("the wrappers for %s cannot be loaded (%s), so the program runs unprofiled; "
                "install profmpi again",
                path, problem ? problem : "no reason given");
    return set;
}

const struct wrapper_set *front_choose_set(void)
{
    /* No lock, as the loader has its own and may be calling us. Threads that race reach the same
     * answer. */
    static const struct wrapper_set *_Atomic chosen;
    static _Atomic bool tried, given_up;
    if (chosen || given_up)
        return chosen;
    const char *path = loaded_path(front_next_definition("PMPI_Init"));
    /* A library of serial stubs has no profiling interface. */
    if (!path)
        path = loaded_path(front_next_definition("MPI_Init"));
    if (!path)
        return NULL;

    bool first = !atomic_exchange(&tried, true);
    chosen = choose_for(path, first && launcher()->rank == 0);
    if (!chosen) {
        given_up = true;
        process_give_up();
    }
    dlerror();
    return chosen;
}
