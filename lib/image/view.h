/* Reads a database: this process's own, or another's through its image. The owner may be writing
 * meanwhile, and an image may be damaged, so each of its pointers is checked as it is followed. */
#ifndef IMAGE_VIEW_H
#define IMAGE_VIEW_H

#include "lib/core/root.h"

struct view {
    const struct database *root;
    bool has_ended; /* the owner writes no more */
    bool missed;    /* a pointer led outside the image, or round in a circle */

    const char *image; /* NULL for this process's own */
    struct segment segments[MOST_SEGMENTS];
    uint32_t segment_count;
    uint64_t bytes_left; /* to be read, so that a circle ends */
};

struct view view_of_own(const struct database *root);

/* False unless the bytes, which must be aligned, are an image with this layout. */
bool view_of_image(struct view *view, const void *bytes, size_t size);

/* The owner's object at `address`, or NULL. */
const void *view_at(struct view *view, const void *address, size_t size);
#define VIEW(view, pointer) view_at(view, pointer, sizeof *(pointer))

/* The same for an address that may well lie outside the database. */
const void *view_if_inside(struct view *view, const void *address, size_t size);

/* Never NULL. */
const char *view_text(struct view *view, const char *address);
const struct blob *view_blob(struct view *view, const struct blob *address);

/* A damaged image may hold any byte where a bool belongs. */
static inline bool view_flag(const volatile void *flag)
{
    return __atomic_load_n((const volatile unsigned char *)flag, __ATOMIC_RELAXED) != 0;
}

/* The owner's wall clock, now or when it was last known to live. */
uint64_t view_wall_now(const struct view *view);

#endif
