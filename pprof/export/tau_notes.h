/* The parts of a TAU profile that are the same for every metric: metadata and user events. */
#ifndef PPROF_EXPORT_TAU_NOTES_H
#define PPROF_EXPORT_TAU_NOTES_H

#include "pprof/export/labels.h"

/* TAU's pprof reads lines of up to 64 KiB. */
#define TAU_LONGEST_NAME 60000

/* Appends a timer's name, such that no reader takes it for a call path. */
void tau_append_name(struct buffer *out, const char *text);

void tau_append_attribute(struct buffer *out, const char *key, const char *value);
void tau_append_metadata(struct buffer *out, const struct study *study,
                         const struct profile *profile, const struct thread *thread);
void tau_append_events(struct buffer *out, struct labels *labels, const struct thread *thread);

#endif
