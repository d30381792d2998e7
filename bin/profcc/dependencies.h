/* The rules for make that -M and its kin write. */
#ifndef PROFCC_DEPENDENCIES_H
#define PROFCC_DEPENDENCIES_H

#include "bin/profcc/job.h"

/* Makes the files that the compiler has written name the originals. `copies` holds pairs of a copy
 * and its original. */
void dependencies_mend(const struct job *job, const struct word_list *copies);

/* The options that write the same file as the line does, for a source compiled to another place. */
void dependencies_options(const struct line *line, const char *source, struct word_list *out);

/* Adds a source and all that it includes. False if the compiler cannot tell. */
bool dependencies_list(const struct job *job, const struct argument *source, struct word_list *out);

#endif
