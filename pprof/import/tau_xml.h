/* Parses TAU's merged and snapshot formats. Such a file is a series of XML documents, with NUL
 * bytes between some. Its elements are located first and parsed singly, so that one rank can be
 * read without the others and damage stays in the element that it hit. */
#ifndef PPROF_IMPORT_TAU_XML_H
#define PPROF_IMPORT_TAU_XML_H

#include "pprof/import/tau_source.h"
#include "pprof/import/tau_table.h"

/* Adds the file's parts, metrics and shared definitions. With `owner`, all parts are that thread's.
 * False, with an error, if this build cannot read XML. */
bool tau_xml_index(struct tau_source *source, const char *path, const struct tau_place *owner,
                   struct messages *messages);

/* Where an element's content goes. */
struct tau_xml_target {
    const struct tau_source *source;
    struct tau_definitions *definitions;
    struct tau_table *table;  /* for a profile */
    struct tau_source *owner; /* takes the metrics, unless it is NULL */
    struct messages *messages;
};

/* Parses definitions or a profile, and reports damage. False if it is not well-formed.
 * Overwrites the control characters in the text. */
bool tau_xml_parse(const struct tau_xml_target *target, const struct tau_part *part, char *text,
                   size_t size);

void tau_definitions_clear(struct tau_definitions *definitions);

#endif
