/* Which file each descriptor stands for. Any number may be passed, and errno is kept. */
#ifndef INTERPOSE_DESCRIPTORS_H
#define INTERPOSE_DESCRIPTORS_H

#include "lib/interpose/file_sums.h"

/* The regular file behind a descriptor, or NULL. One that is new to us is named `path` or, if that
 * is NULL, as the kernel names it. */
struct file *descriptor_file(int descriptor, const char *path);

/* The same, but NULL for a descriptor that is new to us. */
struct file *descriptor_known_file(int descriptor);

/* Call these before closing, as another thread may get the number at once. */
void descriptor_forget(int descriptor);
void descriptors_forget(unsigned first, unsigned last);

void descriptor_copied(int original, int copy);

#endif
