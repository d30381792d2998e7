/* Writes this unit's part of the program database. */
#ifndef REWRITE_RECORDS_H
#define REWRITE_RECORDS_H

#include "bin/rewrite/routine.h"

/* Start with only `unit` set. */
struct records {
    struct unit *unit;
    struct buffer files, routines, others;
    struct map written; /* to write each of `others` once */
    unsigned file_count;
};

void record_routine(struct records *records, const struct routine *routine);
void record_overrides(struct records *records, CXCursor method);

/* A timed loop or statement. */
void record_block(struct records *records, CXCursor statement, const char *name,
                  const char *untimed);

void record_class(struct records *records, CXCursor cursor);
void record_base(struct records *records, CXCursor base, CXCursor derived);
void record_call(struct records *records, const struct routine *caller, CXCursor call);

/* A function whose address is taken, or a lambda, which others may call. */
void record_mention(struct records *records, const struct routine *caller, CXCursor cursor);

/* If the type is an instance of one of the user's class templates. */
void record_type(struct records *records, CXType type);

/* Appends C that stores the records in the object file. */
void records_embed(const struct records *records, struct buffer *out);

#endif
