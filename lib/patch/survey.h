/* Reads all of a module's code, to learn which functions can have their first bytes replaced. */
#ifndef PATCH_SURVEY_H
#define PATCH_SURVEY_H

#include "lib/features/functions/module_functions.h"

/* What one entry of the unwind table covers: a function, or its cold part. */
struct stretch {
    uintptr_t start;
    uint32_t size;
    bool needs_caller; /* it, or what it jumps to, looks at its return address */
    const char *problem;
};

struct survey {
    const struct loaded_module *module;
    uintptr_t code, code_size; /* from the first executable segment to the last */
    struct stretch *stretches;
    size_t count;
    struct buffer memory;
    struct buffer targets; /* a bit for each byte of code that something may jump to */
    struct buffer tables, tail_calls, caller_slots;
};

/* False without memory. Close it either way. */
bool survey_open(struct survey *survey, const struct loaded_module *module);
void survey_mark_target(struct survey *survey, uintptr_t address);
bool survey_run(struct survey *survey);
void survey_close(struct survey *survey);

/* Why the function at the address cannot be patched, or else NULL, with its size. */
const char *survey_problem(const struct survey *survey, uintptr_t address, size_t *size);

#endif
