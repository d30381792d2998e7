/* Some members of a run, as a run of their own that another thread or process can read. It gets the
 * places of their chunks, so that it scans no file and sees what the whole run saw. */
#ifndef PPROF_MODEL_SLICE_H
#define PPROF_MODEL_SLICE_H

#include "pprof/model/renumbering.h"
#include "pprof/model/run.h"

void slice_describe(const struct run *run, const uint32_t *members, size_t count,
                    struct buffer *out);

/* `tau` is the source of an imported run, and is only borrowed. False if it has other members than
 * the description. The slice needs the cursor's bytes until run_close(), which is due either way.
 */
bool slice_open(struct run *slice, const char *folder, struct tau_source *tau, struct cursor *in,
                struct messages *messages);

/* What reading has taught the slice: its catalog, hosts, and bad chunks. */
void slice_encode_findings(const struct run *slice, struct buffer *out);
void slice_merge_findings(struct run *run, const uint32_t *members, size_t count, struct cursor *in,
                          struct renumbering *numbers);

/* Roughly how much there is to read of a member. */
size_t member_bytes(const struct run *run, const struct member *member);

#endif
