/* The wrapper's own options, from the command line and the environment. */
#ifndef PROFCC_REQUEST_H
#define PROFCC_REQUEST_H

#include "bin/words.h"

enum language {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_COUNT
};

struct request {
    enum language language; /* of the name that we were called by */
    bool functions, source;
    bool without_database, explain, help;
    const char *mpi, *compiler; /* NULL for the usual one, as are the next */
    const char *selection;
    const char *keep;
    struct word_list loops;      /* patterns of routines */
    struct word_list statements; /* FILE:LINE */
    struct word_list rest;       /* for the compiler */
};

/* Ends the process on wrong usage. */
void request_parse(struct request *request, int count, char **words);

void request_print_help(const struct request *request);

#endif
