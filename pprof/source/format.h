/* The program database, as `profcc --source` stores it in each object file. The linker strings
 * these blocks together, and that is all the merging a build needs. docs/format-source.md has the
 * records. */
#ifndef PPROF_SOURCE_FORMAT_H
#define PPROF_SOURCE_FORMAT_H

#define SOURCE_SECTION ".profmpi.source"
#define SOURCE_MAGIC "\177profmpi source "
#define SOURCE_VERSION 1

/* A run keeps the blocks in a file, there with blocks that hold the texts of source files. */
#define SOURCE_FILE_SUFFIX ".source"
#define SOURCE_RUN_FILE "program" SOURCE_FILE_SUFFIX
#define SOURCE_TEXT_MAGIC "\177profmpi text "

/* Follows the magic: the version, and the size and XXH64 of the records. */
#define SOURCE_HEAD_FORMAT "%02x %08zx %016" PRIx64 "\n"

/* A record is a line of fields with tabs between them. Its first letter is one of these. */
enum source_record {
    RECORD_FILE = 'F',
    RECORD_ROUTINE = 'R',
    RECORD_CLASS = 'K',
    RECORD_BASE = 'B',
    RECORD_CALL = 'C',
    RECORD_OVERRIDE = 'V',
    RECORD_INSTANCE = 'I',
};

#endif
