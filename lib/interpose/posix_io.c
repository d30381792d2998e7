/* Times the calls on file descriptors, and follows what becomes of the descriptors. */
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/interpose/descriptors.h"
#include "lib/interpose/file_call.h"
#include "lib/interpose/interpose.h"

static bool makes_nameless_file(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

/* NULL where the path alone does not say which file is meant. */
static const char *telling_path(int folder, const char *path, int flags)
{
    return !makes_nameless_file(flags) && (folder == AT_FDCWD || path[0] == '/') ? path : NULL;
}

#define TAKE_MODE(mode, flags)                                                                     \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = ((flags)&O_CREAT) || makes_nameless_file(flags) ? va_arg(rest, mode_t) : 0;      \
    va_end(rest)

/* `path` is read only once the system has accepted it. */
#define RETURN_OPENED(name, path, opening)                                                         \
    struct file_call call;                                                                         \
    file_call_begin_opening(&call, name, CALLER);                                                  \
    int opened = opening;                                                                          \
    file_call_end_opening(&call, opened, opened < 0 ? NULL : (path));                              \
    return opened

/* `bits` is empty or 64. The symbols with underscores are those of _FORTIFY_SOURCE. */
#define INTERPOSE_OPENING(bits)                                                                    \
    INTERPOSE(int, open##bits, const char *path, int flags, ...)                                   \
    {                                                                                              \
        TAKE_MODE(mode, flags);                                                                    \
        RETURN_OPENED("open", telling_path(AT_FDCWD, path, flags),                                 \
                      NEXT(open##bits)(path, flags, mode));                                        \
    }                                                                                              \
    INTERPOSE(int, __open##bits##_2, const char *path, int flags)                                  \
    {                                                                                              \
        RETURN_OPENED("open", path, NEXT(__open##bits##_2)(path, flags));                          \
    }                                                                                              \
    INTERPOSE(int, openat##bits, int folder, const char *path, int flags, ...)                     \
    {                                                                                              \
        TAKE_MODE(mode, flags);                                                                    \
        RETURN_OPENED("openat", telling_path(folder, path, flags),                                 \
                      NEXT(openat##bits)(folder, path, flags, mode));                              \
    }                                                                                              \
    INTERPOSE(int, __openat##bits##_2, int folder, const char *path, int flags)                    \
    {                                                                                              \
        RETURN_OPENED("openat", telling_path(folder, path, flags),                                 \
                      NEXT(__openat##bits##_2)(folder, path, flags));                              \
    }                                                                                              \
    INTERPOSE(int, creat##bits, const char *path, mode_t mode)                                     \
    {                                                                                              \
        RETURN_OPENED("creat", path, NEXT(creat##bits)(path, mode));                               \
    }                                                                                              \
    INTERPOSE(int, mkstemp##bits, char *pattern)                                                   \
    {                                                                                              \
        RETURN_OPENED("mkstemp", pattern, NEXT(mkstemp##bits)(pattern));                           \
    }                                                                                              \
    INTERPOSE(int, mkostemp##bits, char *pattern, int flags)                                       \
    {                                                                                              \
        RETURN_OPENED("mkostemp", pattern, NEXT(mkostemp##bits)(pattern, flags));                  \
    }

INTERPOSE_OPENING()
INTERPOSE_OPENING(64)

/* For a function that returns the bytes that it moved, or 0 or -1. */
#define RETURN_TIMED(name, symbol, descriptor, ...)                                                \
    struct file_call call;                                                                         \
    file_call_begin(&call, name, CALLER, descriptor);                                              \
    __auto_type result = NEXT(symbol)(descriptor, ##__VA_ARGS__);                                  \
    file_call_end(&call, result);                                                                  \
    return result

INTERPOSE(ssize_t, read, int descriptor, void *bytes, size_t size)
{
    RETURN_TIMED("read", read, descriptor, bytes, size);
}

INTERPOSE(ssize_t, __read_chk, int descriptor, void *bytes, size_t size, size_t room)
{
    RETURN_TIMED("read", __read_chk, descriptor, bytes, size, room);
}

INTERPOSE(ssize_t, write, int descriptor, const void *bytes, size_t size)
{
    RETURN_TIMED("write", write, descriptor, bytes, size);
}

INTERPOSE(ssize_t, readv, int descriptor, const struct iovec *parts, int count)
{
    RETURN_TIMED("readv", readv, descriptor, parts, count);
}

INTERPOSE(ssize_t, writev, int descriptor, const struct iovec *parts, int count)
{
    RETURN_TIMED("writev", writev, descriptor, parts, count);
}

#define INTERPOSE_POSITIONED(bits)                                                                 \
    INTERPOSE(ssize_t, pread##bits, int descriptor, void *bytes, size_t size, off##bits##_t at)    \
    {                                                                                              \
        RETURN_TIMED("pread", pread##bits, descriptor, bytes, size, at);                           \
    }                                                                                              \
    INTERPOSE(ssize_t, __pread##bits##_chk, int descriptor, void *bytes, size_t size,              \
              off##bits##_t at, size_t room)                                                       \
    {                                                                                              \
        RETURN_TIMED("pread", __pread##bits##_chk, descriptor, bytes, size, at, room);             \
    }                                                                                              \
    INTERPOSE(ssize_t, pwrite##bits, int descriptor, const void *bytes, size_t size,               \
              off##bits##_t at)                                                                    \
    {                                                                                              \
        RETURN_TIMED("pwrite", pwrite##bits, descriptor, bytes, size, at);                         \
    }                                                                                              \
    INTERPOSE(ssize_t, preadv##bits, int descriptor, const struct iovec *parts, int count,         \
              off##bits##_t at)                                                                    \
    {                                                                                              \
        RETURN_TIMED("preadv", preadv##bits, descriptor, parts, count, at);                        \
    }                                                                                              \
    INTERPOSE(ssize_t, pwritev##bits, int descriptor, const struct iovec *parts, int count,        \
              off##bits##_t at)                                                                    \
    {                                                                                              \
        RETURN_TIMED("pwritev", pwritev##bits, descriptor, parts, count, at);                      \
    }

INTERPOSE_POSITIONED()
INTERPOSE_POSITIONED(64)

INTERPOSE(int, fsync, int descriptor)
{
    RETURN_TIMED("fsync", fsync, descriptor);
}

INTERPOSE(int, fdatasync, int descriptor)
{
    RETURN_TIMED("fdatasync", fdatasync, descriptor);
}

INTERPOSE(int, close, int descriptor)
{
    struct file_call call;
    file_call_begin_closing(&call, "close", CALLER, descriptor);
    int result = NEXT(close)(descriptor);
    file_call_end(&call, 0);
    return result;
}

INTERPOSE(int, closedir, DIR *folder)
{
    if (folder)
        descriptor_forget(dirfd(folder));
    return NEXT(closedir)(folder);
}

#if __GLIBC_PREREQ(2, 34)
INTERPOSE(int, close_range, unsigned first, unsigned last, int flags)
{
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        descriptors_forget(first, last);
    return NEXT(close_range)(first, last, flags);
}

INTERPOSE(void, closefrom, int first)
{
    descriptors_forget(first > 0 ? (unsigned)first : 0, ~0U);
    NEXT(closefrom)(first);
}
#endif

static int copied(int original, int copy)
{
    descriptor_copied(original, copy);
    return copy;
}

INTERPOSE(int, dup, int original)
{
    return copied(original, NEXT(dup)(original));
}

INTERPOSE(int, dup2, int original, int copy)
{
    return copied(original, NEXT(dup2)(original, copy));
}

INTERPOSE(int, dup3, int original, int copy, int flags)
{
    return copied(original, NEXT(dup3)(original, copy, flags));
}
