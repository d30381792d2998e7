/* A real MPI program. Its arguments are plug-ins, each loaded, called and unloaded in turn. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static inline __attribute__((always_inline)) void share(int *value)
{
    MPI_Bcast(value, 1, MPI_INT, 0, MPI_COMM_WORLD); /* @bcast */
}

__attribute__((noinline)) void settle(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* @barrier */
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments); /* @init */
    share(&count);                /* @share */
    settle();                     /* @settle */
    for (int i = 1; i < count; i++) {
        void *plugin = dlopen(arguments[i], RTLD_NOW);
        int (**entry)(void) = plugin ? dlsym(plugin, "entry") : NULL;
        if (!entry)
            return 1;
        printf("%p\n", (void *)entry);
        for (int call = 0; call < i; call++)
            (*entry)();
        dlclose(plugin);
    }
    MPI_Finalize();
    return 0;
}
