/* Looks MPI's functions up at run time. With a library's path it starts that MPI; with none it
 * checks what a program without MPI finds. */
#include <dlfcn.h>

#include "test/support/program.h"

int main(int argc, char **argv)
{
    void *library = dlopen(argc > 1 ? argv[1] : NULL, RTLD_NOW | RTLD_GLOBAL);
    CHECK(library);
    int (*init)(void *, void *) = (int (*)(void *, void *))dlsym(library, "MPI_Init");
    int (*initialized)(int *) = (int (*)(int *))dlsym(library, "MPI_Initialized");
    int (*finalize)(void) = (int (*)(void))dlsym(library, "MPI_Finalize");
    int flag = -1;
    CHECK(initialized(&flag) == 0 && flag == 0);
    if (argc > 1)
        return init(NULL, NULL) || finalize();
    CHECK(init(NULL, NULL) != 0);
    return 0;
}
