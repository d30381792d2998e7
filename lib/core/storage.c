#include "lib/core/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/signal_mask.h"
#include "lib/core/root.h"

#define CACHE_LINE 64
#define SMALLEST_SEGMENT ((size_t)1024 * 1024)
#define RESERVATION_STEP ((size_t)64 * 1024)
/* MPI needs the same storage, and dies without it. */
#define LEFT_FREE ((uint64_t)16 * 1024 * 1024)
#define LEFT_FREE_FOR_EACH_BYTE 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct database *root;

/* The newest segment. Touching a mapped page that has no room in the file would raise SIGBUS. */
static struct {
    char *start;
    size_t size, used, reserved;
    size_t offset; /* in the image */
} newest;

static struct {
    char path[PATH_MAX]; /* empty unless the newest segment is in the file */
    bool is_nameless;    /* the path is that of the descriptor */
    int descriptor;      /* kept, since the program may run out of them; or 0 */
    dev_t device;
    ino_t inode;
    size_t reserved[MOST_SEGMENTS]; /* of each segment that maps it */
    _Atomic int failure;
} image;

static char *map(size_t size, int file, size_t offset)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static void make_root(void)
{
    static struct database without_memory;
    int saved_errno = errno;
    char *memory = map(SMALLEST_SEGMENT, -1, 0);
    errno = saved_errno;
    root = memory ? (struct database *)memory : &without_memory;
    if (!memory)
        return;
    newest.start = memory;
    newest.size = newest.reserved = SMALLEST_SEGMENT;
    newest.used = round_up(sizeof *root, CACHE_LINE);
    root->segments[root->segment_count++] = (struct segment){(uintptr_t)memory, newest.size};
}

struct database *database(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_root);
    return root;
}

/* Returns an errno, or 0. */
static int reserve(int file, size_t offset, size_t size)
{
    struct rlimit limit;
    struct statvfs disk;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return EFBIG;
    if (fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize <
            LEFT_FREE + LEFT_FREE_FOR_EACH_BYTE * (offset + size))
        return ENOSPC;
    return posix_fallocate(file, (off_t)offset, (off_t)size);
}

static bool is_the_image(const struct stat *status)
{
    return status->st_ino == image.inode && status->st_dev == image.device;
}

static bool path_is_still_ours(void)
{
    struct stat status;
    bool is_ours = stat(image.path, &status) == 0 && is_the_image(&status);
    errno = ENOENT;
    return is_ours;
}

/* The program may have closed it and reused its number. */
static bool has_descriptor(void)
{
    struct stat status;
    if (image.descriptor && !(fstat(image.descriptor, &status) == 0 && is_the_image(&status)))
        image.descriptor = 0;
    return image.descriptor != 0;
}

static void close_descriptor(void)
{
    if (has_descriptor())
        close(image.descriptor);
    image.descriptor = 0;
}

/* An image that lacks some of the database would be a wrong one. */
static void give_up_file(int error)
{
    if (!image.path[0])
        return;
    if (!image.is_nameless && path_is_still_ours())
        unlink(image.path);
    image.failure = error == ENOENT ? 0 : error;
    image.path[0] = '\0';
    newest.size = newest.reserved;
}

static bool add_segment(size_t needed, int file)
{
    size_t offset = newest.offset + newest.size;
    size_t size = round_up(needed > offset / 2 ? needed : offset / 2, SMALLEST_SEGMENT);
    char *memory = map(size, file, offset);
    if (!memory)
        return false;
    newest.start = memory;
    newest.size = size;
    newest.used = 0;
    newest.reserved = file < 0 ? size : 0;
    newest.offset = offset;
    if (root->segment_count < MOST_SEGMENTS) {
        root->segments[root->segment_count] = (struct segment){(uintptr_t)memory, size};
        root->segment_count++;
    }
    return true;
}

static int grow_file(size_t needed, int file)
{
    if (newest.size - newest.used < needed) {
        if (root->segment_count == MOST_SEGMENTS || !add_segment(needed, file))
            return ENOMEM;
    }
    size_t reserved = round_up(newest.used + needed, RESERVATION_STEP);
    int error = reserve(file, newest.offset + newest.reserved, reserved - newest.reserved);
    if (!error)
        image.reserved[root->segment_count - 1] = newest.reserved = reserved;
    return error;
}

static bool make_room(size_t needed)
{
    if (newest.reserved - newest.used >= needed)
        return true;
    if (image.path[0]) {
        bool exists = path_is_still_ours();
        if (exists && !has_descriptor()) {
            int file = set_descriptor_aside(open(image.path, O_RDWR | O_CLOEXEC));
            image.descriptor = file > 0 ? file : 0;
            if (file == 0)
                close(file);
        }
        int error = !exists            ? ENOENT
                    : image.descriptor ? grow_file(needed, image.descriptor)
                                       : EMFILE;
        if (!error)
            return true;
        /* Anonymous memory would be refused too, and the image is still whole. */
        if (error == ENOMEM && root->segment_count < MOST_SEGMENTS)
            return false;
        give_up_file(error);
    }
    return add_segment(needed, -1);
}

char *storage_take(size_t size)
{
    int saved_errno = errno, cancel_state;
    size = round_up(size, CACHE_LINE);
    database();
    sigset_t signals = block_signals();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    char *block = make_room(size) ? newest.start + newest.used : NULL;
    newest.used += block ? size : 0;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    restore_signals(&signals);
    errno = saved_errno;
    return block;
}

/* Puts `copy` in the place of the memory at `start`, with the same content. */
static bool replace(char *start, size_t size, size_t used, char *copy)
{
    if (!copy)
        return false;
    memcpy(copy, start, used);
    /* UCX patches the C library's mremap, and loses its last argument. */
    if (syscall(SYS_mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != -1)
        return true;
    munmap(copy, size);
    return false;
}

/* The mapping keeps the lock, which tells others that we live, for exactly as long as that is so.
 */
static int fill_file(int file)
{
    struct stat status;
    if (flock(file, LOCK_EX) != 0 || fstat(file, &status) != 0)
        return errno;
    size_t reserved = round_up(newest.used, RESERVATION_STEP);
    int error = reserve(file, 0, reserved);
    if (error)
        return error;
    if (!replace(newest.start, newest.size, newest.used, map(newest.size, file, 0)))
        return errno;
    image.reserved[0] = newest.reserved = reserved;
    image.device = status.st_dev;
    image.inode = status.st_ino;
    root->layout = IMAGE_LAYOUT;
    atomic_signal_fence(memory_order_release);
    memcpy(root->magic, IMAGE_MAGIC, sizeof root->magic);
    return 0;
}

static bool move_to(int file, const char *path, bool is_nameless)
{
    pthread_mutex_lock(&lock);
    int error = fill_file(file);
    if (!error) {
        snprintf(image.path, sizeof image.path, "%s", path);
        image.is_nameless = is_nameless;
        image.descriptor = file;
    }
    pthread_mutex_unlock(&lock);
    if (error && !is_nameless)
        unlink(path);
    if (error || file == 0)
        close(file);
    errno = error;
    return !error;
}

bool storage_move_to_file(const char *folder, const char *spare_path)
{
    errno = ENOMEM;
    if (database()->segment_count != 1 || newest.start != (char *)root)
        return false;
    int file = set_descriptor_aside(open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (file > 0 && access(path, F_OK) == 0)
        return move_to(file, path, true);
    if (file >= 0)
        close(file);
    file = set_descriptor_aside(open(spare_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    return file >= 0 && move_to(file, spare_path, false);
}

bool storage_name_file(const char *path)
{
    pthread_mutex_lock(&lock);
    if (image.is_nameless && path_is_still_ours() &&
        linkat(AT_FDCWD, image.path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) {
        snprintf(image.path, sizeof image.path, "%s", path);
        image.is_nameless = false;
    }
    bool is_named = !image.is_nameless;
    pthread_mutex_unlock(&lock);
    return is_named;
}

void storage_free_descriptor(void)
{
    pthread_mutex_lock(&lock);
    close_descriptor();
    pthread_mutex_unlock(&lock);
}

bool storage_has_file(void)
{
    pthread_mutex_lock(&lock);
    bool has_file = image.path[0] && !image.is_nameless && path_is_still_ours();
    pthread_mutex_unlock(&lock);
    return has_file;
}

void storage_remove_file(void)
{
    pthread_mutex_lock(&lock);
    give_up_file(ENOENT);
    pthread_mutex_unlock(&lock);
}

int storage_failure(void)
{
    return image.failure;
}

void storage_make_private(void)
{
    int saved_errno = errno;
    /* Opened anew, since the parent's descriptor and mappings hold the lock that says it lives. */
    int file = image.path[0] && path_is_still_ours() ? open(image.path, O_RDONLY | O_CLOEXEC) : -1;
    size_t offset = 0;
    for (size_t i = 0; i < MOST_SEGMENTS && image.reserved[i]; i++) {
        struct segment segment = root->segments[i];
        char *start = (char *)segment.address;
        if (file < 0 || mmap(start, segment.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                             file, (off_t)offset) == MAP_FAILED)
            replace(start, segment.size, image.reserved[i], map(segment.size, -1, 0));
        image.reserved[i] = 0;
        offset += segment.size;
    }
    if (file >= 0)
        close(file);
    close_descriptor();
    image.path[0] = '\0';
    errno = saved_errno;
}
