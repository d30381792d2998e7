#include "lib/image/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/machine.h"
#include "lib/format/format.h"
#include "lib/format/run_folder.h"
#include "lib/image/snapshot.h"

#define PREFIX "profmpi-"
#define SUFFIX ".live"
#define MOST_ATTEMPTS 4
#define DAYS_WITHOUT_A_RUN 7

bool image_path(char path[PATH_MAX], const char *folder, uint64_t pid, unsigned number)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, PREFIX "%08x-%" PRIu64 "-%" PRIu64 "-%u" SUFFIX,
             (uint32_t)(machine_identity() >> 32), pid, process_birth(pid), number);
    return join_path(path, folder, name);
}

static void unmap(struct image *image)
{
    if (image->bytes)
        munmap(image->bytes, image->size);
    image->bytes = NULL;
    image->view = (struct view){0};
}

/* An image never shrinks. Whether it has ended is asked first, so that the size is then final. */
static bool map(struct image *image)
{
    struct stat status;
    unmap(image);
    bool has_ended = flock(image->file, LOCK_SH | LOCK_NB) == 0;
    if (has_ended)
        flock(image->file, LOCK_UN);
    /* It says where to write, so nobody else's is trusted. */
    if (fstat(image->file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return false;
    image->size = (size_t)status.st_size;
    void *bytes = mmap(NULL, image->size, PROT_READ, MAP_SHARED, image->file, 0);
    image->bytes = bytes == MAP_FAILED ? NULL : bytes;
    if (image->bytes)
        view_of_image(&image->view, image->bytes, image->size);
    image->view.has_ended = has_ended;
    return image->bytes || image->size == 0;
}

bool image_open(struct image *image, const char *path)
{
    *image = (struct image){.file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)};
    snprintf(image->path, sizeof image->path, "%s", path);
    if (image->file >= 0 && map(image))
        return true;
    image_close(image);
    return false;
}

void image_close(struct image *image)
{
    unmap(image);
    if (image->file >= 0)
        close(image->file);
    image->file = -1;
}

static bool is_image_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 && suffix && strcmp(suffix, SUFFIX) == 0;
}

static bool is_same_folder(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void visit_folder(const char *folder, void (*visit)(struct image *image, void *context),
                         void *context)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct image image;
        if (!is_image_name(entry->d_name) || !join_path(path, folder, entry->d_name) ||
            !image_open(&image, path))
            continue;
        visit(&image, context);
        image_close(&image);
    }
    if (listing)
        closedir(listing);
}

void images_visit(const char *other_folder, void (*visit)(struct image *image, void *context),
                  void *context)
{
    visit_folder(DEFAULT_IMAGE_FOLDER, visit, context);
    visit_folder(SPARE_IMAGE_FOLDER, visit, context);
    if (!is_same_folder(other_folder, DEFAULT_IMAGE_FOLDER) &&
        !is_same_folder(other_folder, SPARE_IMAGE_FOLDER))
        visit_folder(other_folder, visit, context);
}

/* A record lock, which is independent of the owner's flock. */
bool image_claim(struct image *image, bool wait)
{
    struct stat status;
    struct flock first_byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(image->file, wait ? F_OFD_SETLKW : F_OFD_SETLK, &first_byte) == 0 &&
           fstat(image->file, &status) == 0 && status.st_nlink > 0;
}

static struct stamp stamp_of(const struct view *view)
{
    const struct process_record *process = &view->root->process;
    struct stamp stamp = {process->sequence + 1, process->status, process->code};
    if (view->has_ended && stamp.status == STATUS_RUNNING)
        stamp.status = STATUS_KILLED;
    return stamp;
}

bool image_snapshot(struct buffer *chunks, struct image *image)
{
    size_t start = chunks->size;
    for (int attempt = 1; image->view.root; attempt++) {
        /* The streams first, so that the profile has all the nodes and modules that they name. */
        snapshot_streams(chunks, &image->view);
        snapshot_profile(chunks, &image->view, stamp_of(&image->view));
        if (!image->view.missed)
            return true;
        /* A living process may have grown beyond what was mapped. */
        if (image->view.has_ended || attempt == MOST_ATTEMPTS || !map(image))
            break;
        chunks->size = start;
    }
    return false;
}

static const char *known_folder(struct image *image)
{
    return view_text(&image->view, image->view.root->process.folder);
}

bool image_is_of_run(struct image *image, const char *name)
{
    return image->view.root && *name && strcmp(base_name(known_folder(image)), name) == 0;
}

bool image_recover(struct image *image, const char *folder)
{
    struct buffer chunks = PAGED_BUFFER;
    char known[PATH_MAX];
    snprintf(known, sizeof known, "%s", known_folder(image));
    bool whole = image_snapshot(&chunks, image);
    bool also_known = known[0] && (!folder || !is_same_folder(folder, known));
    bool safe = whole && (!folder || run_append(folder, &chunks, O_DSYNC));
    if (safe && also_known && !run_append(known, &chunks, O_DSYNC))
        safe = folder && errno == ENOENT;
    if (safe)
        unlink(image->path);
    buffer_free(&chunks);
    return safe;
}

static bool is_of_no_use(const struct image *image)
{
    const struct database *root = image->view.root;
    if (root)
        return !root->threads || !(view_flag(&root->process.has_measurements) ||
                                   view_flag(&root->process.wants_run) || root->process.folder);
    /* One with the magic has another layout, and is left to its own version. */
    return !image->bytes || *(const char *)image->bytes == '\0';
}

static bool is_old(const struct image *image)
{
    const struct database *root = image->view.root;
    uint64_t rate = root ? root->clock.ticks_per_second : 0;
    if (!rate)
        return false;
    uint64_t ended_s =
        root->clock.started_ns / SECOND + (root->clock.last_beat - root->clock.origin) / rate;
    return (uint64_t)time(NULL) > ended_s + UINT64_C(24) * 3600 * DAYS_WITHOUT_A_RUN;
}

void image_tidy(struct image *image, void *unused)
{
    (void)unused;
    /* Looked at again under the lock that its owner needs, in case that was only just starting. */
    if (!image->view.has_ended || !image_claim(image, false) || !map(image) ||
        flock(image->file, LOCK_SH | LOCK_NB) != 0 || !image->view.has_ended)
        return;
    if (is_of_no_use(image)) {
        unlink(image->path);
        return;
    }
    bool has_folder = image->view.root && *known_folder(image);
    if (!(has_folder && image_recover(image, NULL)) && is_old(image))
        unlink(image->path);
}
