/* This process's part in a run, from the choice of folder to the write at exit. */
#ifndef OUTPUT_RUN_H
#define OUTPUT_RUN_H

#include "lib/base/compiler.h"
#include "lib/format/format.h"
#include "lib/output/folder.h"

/* Without this, the launcher's variables describe the job. */
void run_describe(const struct job_description *description) SHARED(run_describe);

bool run_is_described(void);

/* Rank 0 creates the folder and the others adopt it. Ranks that cannot talk each join instead,
 * which is also what a write does when there is no folder yet. */
void run_create(void) SHARED(run_create);
void run_adopt(const char *adopted) SHARED(run_adopt);
void run_join(void) SHARED(run_join);

/* Empty if there is none. */
const char *run_folder(void) SHARED(run_folder);

/* From the end of MPI_Init to the start of MPI_Finalize. A process that exits inside it has not
 * finalised MPI. */
void run_span_begins(void) SHARED(run_span_begins);
void run_span_ends(void) SHARED(run_span_ends);

/* The parallel write. The first takes a profile and returns the size of the slot that it needs in
 * the shared file; the second writes it there. */
uint64_t run_prepare_slot(void) SHARED(run_prepare_slot);
void run_fill_slot(uint64_t offset) SHARED(run_fill_slot);

/* Writes the profile as it stands, with no help from other ranks. */
void run_write(enum process_status status, int code) SHARED(run_write);

/* `check` runs before the last write, and returns whether to write even if nothing was measured. */
void run_check_at_exit(bool (*check)(bool saw_mpi_start)) SHARED(run_check_at_exit);

/* The very last thing that we do. */
void run_finish(int exit_status);

#endif
