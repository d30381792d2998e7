/* What the user wants timed. */
#ifndef REWRITE_CHOICE_H
#define REWRITE_CHOICE_H

#include "bin/rewrite/routine.h"

/* The wrapper has already complained of any fault in the file. */
void choice_load(const char *selection);

bool wants_routine(const struct routine *routine);
bool wants_loops_of(const struct wishes *wishes, const struct routine *routine);
bool wants_statement_at(const struct wishes *wishes, struct place place);

/* The line that a FILE:LINE names, if it names this file; else 0. */
unsigned chosen_line(const char *statement, const struct file *file);

#endif
