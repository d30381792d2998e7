#include "lib/base/perf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/compiler.h"

/* Signals queue up while a thread blocks them with a system call of its own. */
#define MOST_UNACKNOWLEDGED 8
#define FIRST_DESCRIPTOR 200
/* Older headers lack the field, which is the 37th bit after `read_format`. */
#define REMOVE_ON_EXEC (UINT64_C(1) << 36)

static _Atomic unsigned open_count;

/* A forked child's copy of the descriptor would keep the event alive past our exec, and its signal
 * would end the new program. Linux 5.13 and later can prevent that. */
static int open_event(struct perf_event_attr *attributes, int thread, int leader)
{
    static _Atomic bool kernel_is_old;
    uint64_t *flags = (uint64_t *)((char *)&attributes->read_format + sizeof(uint64_t));
    for (bool is_plain = kernel_is_old;; is_plain = true) {
        uint64_t bits;
        __builtin_memcpy(&bits, flags, sizeof bits);
        bits = is_plain ? bits & ~REMOVE_ON_EXEC : bits | REMOVE_ON_EXEC;
        __builtin_memcpy(flags, &bits, sizeof bits);
        long file =
            syscall(SYS_perf_event_open, attributes, thread, -1, leader, PERF_FLAG_FD_CLOEXEC);
        if (file >= 0 && is_plain)
            kernel_is_old = true;
        if (file >= 0 || is_plain || errno != EINVAL)
            return (int)file;
    }
}

static bool happens_in_kernel(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_SOFTWARE &&
           (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* select() takes only low numbers, and programs assume that the lowest are theirs. */
static long first_descriptor(rlim_t limit)
{
    return limit >= (rlim_t)4 * FD_SETSIZE         ? FD_SETSIZE
           : limit >= (rlim_t)2 * FIRST_DESCRIPTOR ? FIRST_DESCRIPTOR
                                                   : (long)limit / 2;
}

/* The kernel enlarges the table before it finds that there is nothing to copy. */
void perf_enlarge_descriptor_table(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        syscall(SYS_dup3, -1, first_descriptor(limit.rlim_cur), 0);
}

/* Plain system calls, as the C library's are cancellation points and may be timed. */
int perf_open(struct perf_file *file, struct perf_event_attr attributes, int thread,
              const struct perf_file *leader, enum descriptor_share share)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || open_count >= limit.rlim_cur / share)
        return EMFILE;
    attributes.size = sizeof attributes;
    attributes.disabled = !leader;
    attributes.exclude_kernel = !happens_in_kernel(&attributes);
    attributes.exclude_hv = 1;
    int first = open_event(&attributes, thread, leader ? leader->descriptor : -1);
    if (first < 0)
        return errno;
    long moved = syscall(SYS_fcntl, first, F_DUPFD_CLOEXEC, first_descriptor(limit.rlim_cur));
    syscall(SYS_close, first);
    if (moved <= 0)
        return EMFILE;
    open_count++;
    *file = (struct perf_file){(int)moved, 0};
    perf_control(file, PERF_EVENT_IOC_ID, (uintptr_t)&file->id);
    return 0;
}

bool perf_control(const struct perf_file *file, unsigned long request, uintptr_t argument)
{
    return file->descriptor && syscall(SYS_ioctl, file->descriptor, request, argument) == 0;
}

bool perf_interrupt(const struct perf_file *file, int thread, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, thread};
    return syscall(SYS_fcntl, file->descriptor, F_SETOWN_EX, &owner) == 0 &&
           syscall(SYS_fcntl, file->descriptor, F_SETSIG, signal) == 0 &&
           syscall(SYS_fcntl, file->descriptor, F_SETFL, O_ASYNC) == 0 &&
           perf_control(file, PERF_EVENT_IOC_REFRESH, MOST_UNACKNOWLEDGED);
}

void perf_acknowledge(int descriptor)
{
    perf_control(&(struct perf_file){.descriptor = descriptor}, PERF_EVENT_IOC_REFRESH, 1);
}

bool perf_is_open(const struct perf_file *file)
{
    uint64_t id;
    return perf_control(file, PERF_EVENT_IOC_ID, (uintptr_t)&id) && id == file->id;
}

void perf_set_period(const struct perf_file *file, uint64_t period)
{
    perf_control(file, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
}

void perf_close(struct perf_file *file)
{
    if (perf_is_open(file))
        syscall(SYS_close, file->descriptor);
    open_count -= file->descriptor != 0;
    *file = (struct perf_file){0};
}
