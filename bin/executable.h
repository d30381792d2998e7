/* What profrun needs to know about the program before it starts. */
#ifndef BIN_EXECUTABLE_H
#define BIN_EXECUTABLE_H

#include <stdbool.h>

/* All false for a script, or a program that cannot be read. */
struct executable {
    bool is_static;
    bool uses_libgomp;
};

/* Looks along PATH as exec does. */
struct executable executable_inspect(const char *program);

#endif
