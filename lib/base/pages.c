#include "lib/base/pages.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *call_kernel(long number, void *pages, size_t size, long third, long fourth)
{
    int saved_errno = errno;
    long result = syscall(number, pages, size, third, fourth, -1L, 0L);
    errno = saved_errno;
    return result == -1 ? NULL : (void *)result;
}

void *pages_take(size_t size)
{
    return call_kernel(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
}

void *pages_take_now(size_t size)
{
    return call_kernel(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE);
}

void *pages_resize(void *pages, size_t size, size_t new_size)
{
    return pages ? call_kernel(SYS_mremap, pages, size, (long)new_size, MREMAP_MAYMOVE)
                 : pages_take(new_size);
}

void pages_return(void *pages, size_t size)
{
    if (pages)
        call_kernel(SYS_munmap, pages, size, 0, 0);
}

/* The kernel reads the set of signals before it finds fault with the command. */
bool word_is_readable(uintptr_t address)
{
    int saved_errno = errno;
    bool readable = address && address % sizeof address == 0 &&
                    syscall(SYS_rt_sigprocmask, -1, address, NULL, _NSIG / 8) != 0 &&
                    errno == EINVAL;
    errno = saved_errno;
    return readable;
}
