/* The questions that MPI's wrappers answer, and that CMake, Meson and autoconf ask. */
#ifndef PROFCC_SHOW_H
#define PROFCC_SHOW_H

#include "bin/profcc/job.h"

/* NULL unless the line has one, such as -show. */
const char *show_question(const struct line *line);

/* Returns the exit status. */
int show_answer(const struct job *job, const char *question);

#endif
