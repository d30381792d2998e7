/* Cross-linked HTML pages of a program's source. */
#ifndef PPROF_SOURCE_PAGES_H
#define PPROF_SOURCE_PAGES_H

#include "pprof/source/subject.h"

/* Into the folder that the query names. False, with an error, if they cannot be written. */
bool source_write_pages(const struct source_subject *subject);

#endif
