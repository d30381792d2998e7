/* A run on disk, read one rank at a time. */
#ifndef PPROF_MODEL_RUN_H
#define PPROF_MODEL_RUN_H

#include "pprof/import/tau.h"
#include "pprof/model/chunk_index.h"
#include "pprof/model/decoder.h"

/* A rank that left at least one profile chunk. */
struct member {
    uint32_t rank;
    uint32_t host;                /* NO_INDEX until it has been read */
    size_t next_chunk, end_chunk; /* those not yet known to be bad */
};

struct run {
    const char *folder; /* as the user knows it; for another tool's trace, its file */
    const char *store;  /* the folder of its containers */
    const char *name;
    uint32_t size;               /* of the job; some ranks may have left nothing */
    LIST(struct member) members; /* in rank order */
    struct catalog catalog;
    int unsaved_file; /* chunks that are not in the folder, or -1 */
    struct chunk_index index;
    struct tau_source *tau; /* NULL unless the run is TAU's; each member then has one "chunk" */
    struct tau_reader *tau_reader;
    bool is_slice; /* and so only borrows the source */
    struct decoder decoder;
    struct profile profile;
    const struct member *loaded;
    bool is_derived; /* that profile has been given the values of a window of the trace */
    struct pool pool;
};

/* False, with an error, if there is no profile to read. Close the run either way. */
bool run_open(struct run *run, const char *folder, struct messages *messages);
void run_close(struct run *run);

/* A run with no members. */
void run_init(struct run *run, const char *folder, struct messages *messages);

/* The member's latest intact profile, valid until the next is read, or NULL. Reports damage. */
const struct profile *run_read(struct run *run, struct member *member);

/* When the process that was read last started, on its own clock. Not for an imported profile. */
uint64_t run_first_tick(const struct run *run);

/* Reads each member that has not been read, so that the catalog and the hosts are complete. */
void run_read_remaining(struct run *run);

/* Another tool wrote it: it has no call sites, tags or exit codes, and its folder is not ours. */
static inline bool run_is_imported(const struct run *run)
{
    return run->tau != NULL;
}

/* It is another tool's trace, and its store is a temporary folder that only this host has. */
static inline bool run_is_converted(const struct run *run)
{
    return run->store != run->folder;
}

/* NULL if the rank left nothing. */
struct member *run_member(const struct run *run, int64_t rank);

/* NO_INDEX if the rank has not been read. */
uint32_t run_host_of(const struct run *run, int64_t rank);

/* A value from the run chunk, or NULL. */
const char *run_fact(const struct run *run, const char *key);

#endif
