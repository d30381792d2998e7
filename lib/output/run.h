/* This process's part in a run, from the choice of folder to the write at exit. */
#ifndef OUTPUT_RUN_H
#define OUTPUT_RUN_H

#include "lib/base/compiler.h"
#include "lib/format/format.h"
#include "lib/output/folder.h"

/* Describes the process in the database. */
void run_note_settings(void);

/* After that. With no launcher in the way it makes a folder, which is provisional until MPI has
 * told the process its rank. */
void run_begin(void);

/* MPI_Init has begun, so rank 0 will soon say where the folder is. */
void run_await_mpi(void) SHARED(run_await_mpi);

/* Without this, the launcher's variables describe the job. */
void run_describe(const struct job_description *description) SHARED(run_describe);

/* Rank 0 creates the folder and the others adopt it. Ranks that cannot talk each join instead,
 * which is also what a write does when there is no folder yet. */
void run_create(void) SHARED(run_create);
void run_adopt(const char *adopted) SHARED(run_adopt);
void run_join(void) SHARED(run_join);

/* Empty if there is none. */
const char *run_folder(void) SHARED(run_folder);

/* The folder once it and the rank are final, or else NULL. Takes no lock. */
const char *run_settled_folder(void);

/* Gives up waiting for MPI, if there is anything to write a run for. */
void run_settle(void);

/* The parallel write. The first takes a profile and returns the size of the slot that it needs in
 * the shared file; the second writes it there. */
uint64_t run_prepare_slot(void) SHARED(run_prepare_slot);
void run_fill_slot(uint64_t offset) SHARED(run_fill_slot);

/* Writes the profile as it stands, with no help from other ranks. */
void run_write(enum process_status status, int code) SHARED(run_write);

enum checkpoint_reason {
    CHECKPOINT_IF_FOLDER, /* only if there is a folder already */
    CHECKPOINT_DUE,       /* unless MPI_Init is about to bring one */
    CHECKPOINT_FORCED,
    CHECKPOINT_BY_PROGRAM, /* which does not wait for the disk */
};

/* Returns whether it was written. */
bool run_checkpoint(enum checkpoint_reason reason);

/* `check` runs before the last write, and returns whether to write even if nothing was measured. */
void run_check_at_exit(bool (*check)(bool saw_mpi_start)) SHARED(run_check_at_exit);

/* The very last thing that we do. */
void run_finish(int exit_status);

#endif
