/* MPI calls that never reach us must not go unmentioned. */
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdint.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/loaded.h"
#include "lib/core/notes.h"
#include "lib/front/front.h"
#include "lib/output/lineage.h"
#include "lib/output/run.h"

static bool is_ours(const void *function)
{
    return (uintptr_t)function >= (uintptr_t)front_code_start &&
           (uintptr_t)function < (uintptr_t)front_code_end;
}

/* The module that defines the name in front of us, or NULL. */
static const char *hider_of(const char *name)
{
    Dl_info module;
    const Elf64_Sym *symbol = NULL;
    void *first = dlsym(RTLD_DEFAULT, name);
    if (!first || is_ours(first) || !dladdr1(first, &module, (void **)&symbol, RTLD_DL_SYMENT))
        return NULL;
    /* An executable that takes a function's address has a stub for it, which leads to us. */
    return symbol && symbol->st_shndx != SHN_UNDEF ? module.dli_fname : NULL;
}

static bool warn_if_mpi_comes_first(void)
{
    const char *hider = hider_of("MPI_Init");
    if (!hider || hider != loaded_path(dlsym(RTLD_DEFAULT, "PMPI_Init")))
        return false;
    note("MPI calls are not measured, because %s is loaded before libprofmpi; put -lprofmpi "
         "before it on the program's link line, or use profrun",
         base_name(hider));
    return true;
}

static bool warn_of_other_tool(void)
{
    for (unsigned slot = 0; slot < front_slot_count; slot++) {
        const char *name = front_names + front_name_offsets[slot];
        const char *hider = name[0] == 'M' ? hider_of(name) : NULL;
        if (hider) {
            note("%s defines %s itself, as a PMPI tool does, so calls to the functions that it "
                 "defines are not measured; load it after libprofmpi",
                 base_name(hider), name);
            return true;
        }
    }
    return false;
}

static bool mpi_was_started(void)
{
    int (*initialized)(int *) = (int (*)(int *))front_next_definition("PMPI_Initialized");
    int flag = 0;
    return initialized && initialized(&flag) == 0 && flag;
}

/* Returns whether there is something to report. */
static bool check(bool saw_mpi_start)
{
    /* A static copy of the profiler in the program has done the work. */
    if (!saw_mpi_start && !run_folder()[0] && lineage_has_run())
        return false;
    if (!saw_mpi_start && !mpi_was_started())
        return false;
    if (!warn_if_mpi_comes_first() && !warn_of_other_tool() && !saw_mpi_start)
        note("MPI was started behind the profiler's back, by PMPI_Init or through dlsym on the MPI "
             "library itself; calls made that way are not measured");
    return true;
}

__attribute__((constructor)) static void at_load(void)
{
    int saved_errno = errno;
    run_check_at_exit(check);
    /* Nothing will be measured, which is better learnt now than after the job. */
    if (lineage() == LINEAGE_NO_PROFRUN && warn_if_mpi_comes_first())
        notes_release(NULL, launcher()->rank, launcher()->ranks);
    dlerror();
    errno = saved_errno;
}
