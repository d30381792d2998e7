/* Preloaded, it kills the process just after the call that KILL_AFTER names has begun or finished a
 * run's folder. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/format/format.h"

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int after(const char *call, const char *path, int result)
{
    const char *fatal = getenv("KILL_AFTER");
    if (fatal && strcmp(fatal, call) == 0 && strstr(path, RUN_FOLDER_SUFFIX))
        raise(SIGKILL);
    return result;
}

int mkdir(const char *path, mode_t mode)
{
    return after("mkdir", path, NEXT(mkdir)(path, mode));
}

int rename(const char *old, const char *new)
{
    return after("rename", new, NEXT(rename)(old, new));
}
