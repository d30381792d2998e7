/* One call of the wrapper, and the compiler's command for it. */
#ifndef PROFCC_JOB_H
#define PROFCC_JOB_H

#include "bin/profcc/toolchain.h"
#include "lib/format/function_rules.h"

struct job {
    struct request request;
    struct toolchain toolchain;
    struct line line;
    struct function_rules rules;
    struct word_list added;  /* options for all sources */
    struct word_list linked; /* files for the linker */
};

/* What stands in for one of the line's arguments. */
struct replacement {
    const char *path;     /* NULL for none */
    const char *language; /* for -x, if it is another */
};

void job_compile_flags(const struct job *job, struct word_list *out);
void job_link_flags(const struct job *job, struct word_list *out);

/* `replacements` is numbered like the arguments, or NULL. */
void job_command(const struct job *job, const struct replacement *replacements,
                 struct word_list *out);

/* Runs that command, and returns its exit status. */
int job_run(const struct job *job, const struct replacement *replacements);

/* The command for a look at one source. It lacks the stage, the output and the file, and writes no
 * rules for make. */
void job_command_for_one(const struct job *job, const struct argument *source,
                         struct word_list *out);

/* The folders of headers that are not the user's, each with a slash at its end. */
void job_foreign_folders(const struct job *job, enum language language, struct word_list *out);

static inline bool is_c_or_cxx(const struct argument *argument)
{
    return argument->role == ROLE_SOURCE && argument->language != LANGUAGE_FORTRAN;
}

/* Whether the selection lets a file have timers, going by its rules for files alone. */
bool job_selects_file(const struct job *job, const char *path);

#endif
