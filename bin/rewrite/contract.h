/* Between the wrapper and the rewriter, which is a program of its own so that the wrapper needs no
 * libclang, and survives its crash.
 *
 *     rewrite [--KEY=VALUE]... -- [options for libclang]
 *
 * With status 0, the standard output is pairs of texts, each ended by a NUL: the path of a copy,
 * and the name of its original. The source comes first. If the first text is empty, the second is a
 * folder for -iquote. With any other status, the output is the reason. */
#ifndef REWRITE_CONTRACT_H
#define REWRITE_CONTRACT_H

#define REWRITER "lib/profmpi/rewrite"
#define PARSING_HEADERS "lib/profmpi/libclang"
#define TIMERS_HEADER "lib/profmpi/source_timers.h"
#define SOURCE_FOLDER "source"

#endif
