/* The tables of `pprof watch`. `before` is empty where rates are since the start. */
#ifndef PPROF_LIVE_SCREEN_H
#define PPROF_LIVE_SCREEN_H

#include "pprof/live/frame.h"

/* For people, in about `height` lines; 0 for no limit. */
void screen_show(struct study *study, const struct frame *frame, struct frame *before,
                 size_t height);

/* For scripts: a row for each rank. */
void screen_list_ranks(struct study *study, const struct frame *frame, struct frame *before);

#endif
