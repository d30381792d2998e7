/* The tables of `pprof source`. Each is false, with an error, if the query makes no sense. */
#ifndef PPROF_SOURCE_TABLES_H
#define PPROF_SOURCE_TABLES_H

#include "pprof/source/subject.h"

bool source_show_calls(const struct source_subject *subject);
bool source_show_sites(const struct source_subject *subject);
bool source_show_routines(const struct source_subject *subject);
bool source_show_classes(const struct source_subject *subject);
bool source_show_templates(const struct source_subject *subject);
bool source_show_files(const struct source_subject *subject);

/* The calls, and for people the classes and templates too. */
bool source_show_overview(const struct source_subject *subject);

#endif
