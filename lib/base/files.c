#include "lib/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"

#define FIRST_DESCRIPTOR_ASIDE 201
#define DELETED_MARK " (deleted)"

static int write_until_done(int file, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written < 0 ? errno : EIO;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

static sigset_t fatal_signals(void)
{
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    return fatal;
}

static bool finish_write(int error, const sigset_t *before)
{
    sigset_t fatal = fatal_signals();
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, before, NULL);
    errno = error;
    return !error;
}

bool write_all(int file, const void *bytes, size_t size)
{
    sigset_t fatal = fatal_signals(), before;
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    return finish_write(write_until_done(file, bytes, size), &before);
}

bool write_at_once(int file, const struct iovec *parts, int count)
{
    sigset_t fatal = fatal_signals(), before;
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    ssize_t written = writev(file, parts, count);
    return finish_write(written < 0 ? errno : (size_t)written < size ? ENOSPC : 0, &before);
}

bool write_file_at(const char *path, int flags, off_t offset, const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0)
        return false;
    bool written = lseek(file, offset, SEEK_SET) >= 0 && write_all(file, bytes, size);
    int write_error = errno;
    /* A network file system may report a full disk only here. */
    bool closed = close(file) == 0;
    if (!written)
        errno = write_error;
    return written && closed;
}

void read_start_of_file(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

int set_descriptor_aside(int file)
{
    int moved = file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR_ASIDE);
    if (moved < 0)
        return file;
    close(file);
    return moved;
}

bool make_folders(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    char parent[PATH_MAX];
    if (errno != ENOENT || snprintf(parent, sizeof parent, "%s", path) >= PATH_MAX)
        return false;
    char *slash = strrchr(parent, '/');
    if (!slash || slash == parent)
        return false;
    *slash = '\0';
    return make_folders(parent) && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

bool join_path(char path[PATH_MAX], const char *folder, const char *name)
{
    int length;
    if (name[0] == '/')
        length = snprintf(path, PATH_MAX, "%s", name);
    else if (strcmp(name, ".") == 0)
        length = snprintf(path, PATH_MAX, "%s", folder);
    else
        length = snprintf(path, PATH_MAX, "%s/%s", folder, name);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

struct file_stamp stamp_of_mapped_file(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return (struct file_stamp){(uint64_t)status.st_size, nanoseconds_in(status.st_mtim)};
    size_t length = strlen(path), mark = strlen(DELETED_MARK);
    if (length > mark && strcmp(path + length - mark, DELETED_MARK) == 0)
        path[length - mark] = '\0';
    return (struct file_stamp){0};
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
