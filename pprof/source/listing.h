/* The page of each source file: its lines, with times, links and each routine's callers. */
#ifndef PPROF_SOURCE_LISTING_H
#define PPROF_SOURCE_LISTING_H

#include "pprof/export/output_folder.h"
#include "pprof/source/html.h"

void source_write_listings(struct html *html, struct output_folder *output);

#endif
