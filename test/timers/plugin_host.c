/* Loads each library in turn, so that the next one lands on the same addresses. */
#include <dlfcn.h>

#include "test/support/program.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        CHECK(library);
        void (*work)(void) = (void (*)(void))dlsym(library, "work");
        work();
        work();
        dlclose(library);
    }
    return 0;
}
