#ifndef COUNTS_H
#define COUNTS_H

/* Stays a function of its own, under its own name, at any optimisation. */
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noinline, noclone))
#endif

void other_file(void);

#endif
