/* Preloaded, it kills the process at the write, sync or unlink that KILL_AT_CALL counts to. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void *count_call(const char *name)
{
    static long calls;
    const char *fatal = getenv("KILL_AT_CALL");
    if (fatal && ++calls == strtol(fatal, NULL, 10))
        raise(SIGKILL);
    return dlsym(RTLD_NEXT, name);
}

#define NEXT(name) ((__typeof__(name) *)count_call(#name))

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return NEXT(pwrite64)(fd, buf, n, offset);
}

int fdatasync(int fildes)
{
    return NEXT(fdatasync)(fildes);
}

int unlink(const char *name)
{
    return NEXT(unlink)(name);
}
