/* What a run records about itself, as rows of key and value. */
#ifndef OUTPUT_DESCRIPTION_H
#define OUTPUT_DESCRIPTION_H

#include "lib/base/buffer.h"
#include "lib/output/folder.h"

/* The payload of the run chunk. */
void describe_run(struct buffer *rows, const struct job_description *job);

/* The attributes section: this process's command and binding. */
void describe_process(struct buffer *rows);

/* Fit to start a folder's name. */
const char *program_name(void);

#endif
