/* Warnings. Each is kept for the profile, and printed by the first rank of the job that has it. */
#ifndef CORE_NOTES_H
#define CORE_NOTES_H

#include "lib/base/compiler.h"

#define BOARD_FILE "warnings.txt"

/* Repeats are dropped. Keeps errno. */
void note(const char *format, ...) SHARED(note) PRINTF_LIKE(1);
void note_out_of_memory(void) SHARED(note_out_of_memory);

/* Ranks learn from a file in the run's folder what has been printed, so the notes of a parallel job
 * wait for this call. With no folder, rank 0 alone prints. */
void notes_release(const char *run_folder, int rank, int ranks) SHARED(notes_release);

#endif
