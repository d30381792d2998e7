/* What the fuzz targets share. A target is test/fuzz/NAME.c; it aborts if something is wrong. */
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include <stdint.h>

#include "lib/format/chunk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Takes a byte, or is 0 at the end. */
unsigned fuzz_take_choice(struct cursor *input);

/* Takes what precedes the next "\f\f\f\f", so that one input can make several files. */
struct cursor fuzz_take_piece(struct cursor *input);

/* Empties the target's scratch folder, and gives its path. */
const char *fuzz_new_folder(void);

/* Writes a file in that folder, and gives a path that lasts until the next call. */
const char *fuzz_write(const char *name, const void *bytes, size_t size);

/* Appends a chunk whose checksums are right, whatever its payload. */
void fuzz_append_chunk(struct buffer *file, enum chunk_kind kind, uint32_t rank,
                       struct cursor payload);

/* Runs pprof on the folder, with words that are set apart by blanks, and drops the output. */
void fuzz_run_pprof(const char *words);

/* The same, with the report and the format that two bytes of the input chose. */
void fuzz_run_report(unsigned report, unsigned format);

#endif
