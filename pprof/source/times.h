/* Gives the routines of the database the times of a run. */
#ifndef PPROF_SOURCE_TIMES_H
#define PPROF_SOURCE_TIMES_H

#include "pprof/source/subject.h"

/* The lines of MPI calls need the binaries' debug information, which is slow to read. */
void source_times_compute(struct source_subject *subject, bool with_lines);

/* Never NULL. */
const struct source_time *source_time_of(const struct source_subject *subject, uint32_t routine);

/* Of the calls from a link's caller to its callee; without a link, of all calls to the routine. */
const struct source_time *source_time_along(const struct source_subject *subject,
                                            const struct source_link *link, uint32_t routine);

/* Of the MPI calls that a line makes, or NULL. */
const struct source_time *source_time_at(const struct source_subject *subject, uint32_t file,
                                         uint32_t line);

/* Of several routines, which may call each other, so that it has no inclusive time. */
void source_time_add(struct source_time *sum, const struct source_time *time);

#endif
