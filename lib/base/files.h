/* File operations for the runtime. Those that return false leave the reason in errno. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* A closed pipe or a file size limit gives an error here, rather than a signal that ends the job.
 */
bool write_all(int file, const void *bytes, size_t size);

/* The same in one system call, so that what others append cannot come between the parts. */
bool write_at_once(int file, const struct iovec *parts, int count);

/* Writes at `offset`, creating the file if needed. `flags` are added to those of open(). */
bool write_file_at(const char *path, int flags, off_t offset, const void *bytes, size_t size);

/* As much as fits before a NUL; empty if it cannot be read. */
void read_start_of_file(const char *path, char *text, size_t size);

/* Moves a descriptor that we keep above the numbers that programs assume to be theirs. */
int set_descriptor_aside(int file);

/* As `mkdir -p`. */
bool make_folders(const char *path);

/* `name` as seen from `folder`; an absolute name stays as it is. */
bool join_path(char path[PATH_MAX], const char *folder, const char *name);

struct file_stamp {
    uint64_t size, modified_ns;
};

/* For a path that the kernel gave for a mapping. If the file has been removed or replaced since,
 * the stamp is zeros and the kernel's remark is cut off the path. */
struct file_stamp stamp_of_mapped_file(char *path);

const char *base_name(const char *path);

#endif
