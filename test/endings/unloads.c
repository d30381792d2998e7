/* Uses a plug-in, unloads it, and lives on for some heartbeats. */
#include <dlfcn.h>

#include "test/support/program.h"

int main(int argc, char **argv)
{
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, "work"))();
    dlclose(plugin);
    pause_for(0.1);
    return 0;
}
