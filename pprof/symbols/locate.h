/* Finds the files that describe a module, and accepts only those of the measured build. */
#ifndef PPROF_SYMBOLS_LOCATE_H
#define PPROF_SYMBOLS_LOCATE_H

#include "pprof/symbols/binary.h"
#include "pprof/symbols/elf_file.h"

/* Without a result, *problem says what is wrong with the recorded path. */
struct elf_file *locate_binary(const struct module_identity *module,
                               const struct search_context *context, const char **problem);

/* A separate debug file. `binary` may be NULL. Without a result, *problem is set if a file of
 * another build stands in its place. */
struct elf_file *locate_debug_file(const struct module_identity *module,
                                   const struct elf_file *binary,
                                   const struct search_context *context, const char **problem);

/* The file into which dwz moved shared entries. *problem is set if there should be one. */
struct elf_file *locate_dwz_file(const struct elf_file *debug_file,
                                 const struct search_context *context, const char **problem);

typedef bool file_test(struct elf_file *candidate, void *wanted);

/* The first that passes the test: `path`, then its last part beside `neighbour` and in each search
 * folder. */
struct elf_file *locate_split_file(const char *path, const struct elf_file *neighbour,
                                   const struct search_context *context, file_test *test,
                                   void *wanted);

#endif
