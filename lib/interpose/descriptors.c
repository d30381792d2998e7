#include "lib/interpose/descriptors.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/interpose/origin.h"

/* Linux's default ceiling. Only the pages in use take memory. */
#define MOST_DESCRIPTORS (1 << 20)

/* An entry is NULL while unknown, else a struct file or the address of `not_regular`. A child of
 * vfork shares the table but not the descriptors, so only the measured process changes it. */
static void *_Atomic entries[MOST_DESCRIPTORS];
static _Atomic unsigned used_entries;
static char not_regular;

static bool has_entry(int descriptor)
{
    return descriptor >= 0 && descriptor < MOST_DESCRIPTORS;
}

static void *entry_of(int descriptor)
{
    return has_entry(descriptor) ? entries[descriptor] : NULL;
}

/* If another thread was quicker, its entry is at least as recent as ours. */
static void fill_entry(int descriptor, void *entry)
{
    unsigned used = used_entries;
    while (used <= (unsigned)descriptor &&
           !atomic_compare_exchange_weak(&used_entries, &used, (unsigned)descriptor + 1))
        continue;
    void *unknown = NULL;
    atomic_compare_exchange_strong(&entries[descriptor], &unknown, entry);
}

/* Out of line, so that only this rare case needs the stack for a path. */
OUT_OF_LINE static struct file *file_named_by_kernel(int descriptor)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (length <= 0)
        return file_named("(unknown)");
    path[length] = '\0';
    return file_named(path);
}

static void identify(int descriptor, const char *path)
{
    int saved_errno = errno;
    struct stat status;
    if (in_measured_process() && fstat(descriptor, &status) == 0) {
        if (S_ISREG(status.st_mode))
            fill_entry(descriptor, path ? file_named(path) : file_named_by_kernel(descriptor));
        else
            fill_entry(descriptor, &not_regular);
    }
    errno = saved_errno;
}

struct file *descriptor_known_file(int descriptor)
{
    void *entry = entry_of(descriptor);
    return entry == &not_regular ? NULL : entry;
}

struct file *descriptor_file(int descriptor, const char *path)
{
    if (has_entry(descriptor) && !entries[descriptor])
        identify(descriptor, path);
    return descriptor_known_file(descriptor);
}

void descriptor_forget(int descriptor)
{
    if (entry_of(descriptor) && in_measured_process())
        entries[descriptor] = NULL;
}

void descriptors_forget(unsigned first, unsigned last)
{
    for (unsigned descriptor = first; descriptor <= last && descriptor < used_entries; descriptor++)
        descriptor_forget((int)descriptor);
}

void descriptor_copied(int original, int copy)
{
    void *entry = entry_of(original);
    descriptor_forget(copy);
    if (entry && has_entry(copy) && in_measured_process())
        fill_entry(copy, entry);
}
