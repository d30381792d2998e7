#include "pprof/export/labels.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/render/unicode.h"

uint32_t label_of(struct labels *labels, uint32_t name)
{
    uint32_t *known = &LIST_RESERVE(labels->of_name, (size_t)name + 1)[name];
    if (*known)
        return *known - 1;
    struct buffer text = {0};
    if (labels->spell)
        labels->spell(&text, study_name(labels->study, name));
    else
        label_append(&text, study_name(labels->study, name)->text);
    if (throttling_has(&labels->study->throttling, study_name(labels->study, name)->text))
        buffer_append_text(&text, labels->throttled_mark ? labels->throttled_mark : THROTTLED_MARK);
    if (text.failed)
        out_of_memory();
    uint32_t label = map_index(&labels->texts, text.bytes, text.size);
    if (label == labels->names.count)
        LIST_APPEND(labels->names, name);
    buffer_free(&text);
    *known = label + 1;
    return label;
}

void labels_free(struct labels *labels)
{
    map_clear(&labels->texts);
    free(labels->of_name.items);
    free(labels->names.items);
}

void label_append(struct buffer *out, const char *text)
{
    text += strspn(text, " ");
    unicode_append_safe(out, *text ? text : "(unnamed)");
    while (out->size && out->bytes[out->size - 1] == ' ')
        out->bytes[--out->size] = '\0';
}

void label_append_without(struct buffer *out, const char *text, const char *unwanted,
                          const char *replacement)
{
    struct buffer label = {0};
    label_append(&label, text);
    const char *rest = buffer_text(&label);
    for (const char *found; (found = strstr(rest, unwanted)); rest = found + strlen(unwanted)) {
        buffer_append(out, rest, (size_t)(found - rest));
        buffer_append_text(out, replacement);
    }
    buffer_append_text(out, rest);
    out->failed |= label.failed;
    buffer_free(&label);
}

uint64_t whole_cost(double cost)
{
    return cost >= 0x1p63 ? INT64_MAX : cost > 0 ? (uint64_t)llround(cost) : 0;
}
