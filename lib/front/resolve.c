#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/loaded.h"
#include "lib/core/modules.h"
#include "lib/core/notes.h"
#include "lib/core/threads.h"
#include "lib/front/front.h"

/* MPI_ERR_OTHER in MPICH, and an error in any MPI. */
static _Atomic int unsupported_error = 15;

static int unsupported(void)
{
    return unsupported_error;
}

static int answer_no(int *flag)
{
    *flag = 0;
    return 0;
}

void *front_next_definition(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : loaded_symbol(name, front_names);
}

static int compare_names(const void *name, const void *wrapper)
{
    return strcmp(name, ((const struct wrapper *)wrapper)->name);
}

/* A program that looks functions up at run time finds ours even where its MPI has none. */
static any_function *stand_in_for(const char *name)
{
    if (strcmp(name, "MPI_Initialized") == 0 || strcmp(name, "MPI_Finalized") == 0)
        return (any_function *)answer_no;
    note("the program called %s, which no loaded MPI library has; it gets an error code", name);
    return (any_function *)unsupported;
}

static any_function *resolve(any_function *_Atomic *slot)
{
    const char *name = front_names + front_name_offsets[slot - front_slots];
    const struct wrapper_set *set = front_choose_set();
    if (set)
        unsupported_error = set->unsupported_error;
    any_function *next = (any_function *)front_next_definition(name);
    if (!next)
        return stand_in_for(name);

    const struct wrapper *wrapper =
        set ? bsearch(name, set->wrappers, set->count, sizeof *wrapper, compare_names) : NULL;
    if (wrapper) {
        /* It may be another PMPI tool, whose own calls are not the program's. */
        modules_set_role((const void *)next, MODULE_MPI_WHEN_NESTED);
        *wrapper->next = next;
        next = wrapper->function;
    }
    *slot = next;
    return next;
}

any_function *front_resolve(any_function *_Atomic *slot)
{
    struct aside aside = step_aside();
    any_function *target = resolve(slot);
    step_back(aside);
    return target;
}
