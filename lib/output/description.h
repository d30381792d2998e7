/* What the database records about its process and its run. One thread at a time. */
#ifndef OUTPUT_DESCRIPTION_H
#define OUTPUT_DESCRIPTION_H

#include "lib/output/folder.h"

void record_identity(void);

/* With the settings, as the rows of the run chunk. */
void record_job(const struct job_description *job);

/* This process's command, CPUs and memory policy. */
void record_binding(void);
void record_folder(const char *folder);

/* Before it is made, so that a kill in between leaves no second run. */
void record_folder_to_come(const char *folder);

/* Fit to start a folder's name. */
const char *program_name(void);

#endif
