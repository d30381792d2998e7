/* A timer's groups, written as in "OPENMP|WAIT". */
#ifndef PPROF_MODEL_GROUP_LIST_H
#define PPROF_MODEL_GROUP_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Of the first group in the list. */
size_t group_length(const char *groups);

/* The list after its first group, or NULL. */
const char *groups_rest(const char *groups);

bool groups_have(const char *groups, const char *wanted);

#endif
