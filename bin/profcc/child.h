/* Running the compiler, and the scratch folder that lasts as long as it takes. */
#ifndef PROFCC_CHILD_H
#define PROFCC_CHILD_H

#include "bin/words.h"

enum capture {
    CAPTURE_NOTHING,
    CAPTURE_OUTPUT,
    CAPTURE_ERRORS,
    CAPTURE_BOTH
};

/* Returns the exit status, as a shell gives it. What is captured is appended to `out`. */
int child_run(const struct word_list *command, enum capture capture, struct buffer *out);

/* Runs the command and ends this process with its status. */
_Noreturn void child_finish(const struct word_list *command);

/* A new folder, whose path needs no escaping in C. It is removed when the process ends, unless it
 * is made in `kept`. NULL, with errno set, on failure. */
const char *scratch_folder(const char *kept);
const char *scratch_folder_or_give_up(void);

#endif
