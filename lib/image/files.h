/* The images that this user's processes keep in the host's own storage. */
#ifndef IMAGE_FILES_H
#define IMAGE_FILES_H

#include <limits.h>

#include "lib/base/buffer.h"
#include "lib/image/view.h"

#define DEFAULT_IMAGE_FOLDER "/dev/shm"
#define SPARE_IMAGE_FOLDER "/tmp"

/* A process that calls exec leaves an image behind, so it may need several numbers. */
bool image_path(char path[PATH_MAX], const char *folder, uint64_t pid, unsigned number);

struct image {
    char path[PATH_MAX];
    int file;
    void *bytes;
    size_t size;
    struct view view; /* without a root if it is unreadable */
};

bool image_open(struct image *image, const char *path);
void image_close(struct image *image);

/* Visits each image in the two usual folders and in `other_folder`, which may be empty. */
void images_visit(const char *other_folder, void (*visit)(struct image *image, void *context),
                  void *context);

/* Keeps other readers from recovering or steering it, until it is closed. False if one has removed
 * it, or holds it and we are not to wait. */
bool image_claim(struct image *image, bool wait);

/* Appends all its chunks. False if parts of it could not be read. */
bool image_snapshot(struct buffer *chunks, struct image *image);

/* Whether it belongs to the run that was made under this name. */
bool image_is_of_run(struct image *image, const char *name);

/* For one that has ended and is claimed. Writes its chunks to the folder that it knew, if that is
 * still there, and to `folder` unless that is NULL. Removes it once they are safe. */
bool image_recover(struct image *image, const char *folder);

/* Recovers what has ended, and removes what is of no use. */
void image_tidy(struct image *image, void *unused);

#endif
