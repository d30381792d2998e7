/* The receiving side of relay.h. */
#ifndef PPROF_CONVERT_OTF2_IMPORT_H
#define PPROF_CONVERT_OTF2_IMPORT_H

#include <stdio.h>

#include "pprof/convert/otf2_rank.h"

/* Reads what one sender relays. Returns the thread with which another should go on, or else 0. */
uint64_t otf2_receive(struct otf2_job *job, FILE *stream);

/* Writes the last rank, and frees the job. */
void otf2_job_close(struct otf2_job *job);

#endif
