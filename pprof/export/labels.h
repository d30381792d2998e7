/* Timers' names as a format spells them. Names that come out alike share one label. */
#ifndef PPROF_EXPORT_LABELS_H
#define PPROF_EXPORT_LABELS_H

#include "pprof/analysis/call_tree.h"

/* Start with `study` set, and `spell` if the format asks for more than label_append(). */
struct labels {
    struct study *study;
    void (*spell)(struct buffer *out, const struct name *name);
    const char *throttled_mark; /* if the format has one of its own */
    struct map texts;
    LIST(uint32_t) of_name; /* a label plus 1 */
    LIST(uint32_t) names;   /* the first that had each label */
};

uint32_t label_of(struct labels *labels, uint32_t name);

static inline const char *label_text(const struct labels *labels, uint32_t label)
{
    return map_key(&labels->texts, label);
}

void labels_free(struct labels *labels);

/* Appends a text on one line, not empty and with no blank at either end. */
void label_append(struct buffer *out, const char *text);

/* The same, with each `unwanted` replaced. */
void label_append_without(struct buffer *out, const char *text, const char *unwanted,
                          const char *replacement);

/* Rounded, and within what readers of 64-bit integers take. */
uint64_t whole_cost(double cost);

#endif
