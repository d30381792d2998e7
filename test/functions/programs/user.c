/* Calls a library that it is linked with, or else those that its arguments name, one by one. */
#include <dlfcn.h>

__attribute__((weak)) void library_work(void);

int main(int argc, char **argv)
{
    if (library_work)
        library_work();
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "library_work"))();
        dlclose(library);
    }
    return 0;
}
