#include "pprof/export/tau_notes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "pprof/model/status.h"
#include "pprof/render/unicode.h"

#define PARAM_PREFIX "param."

/* Never inside a character. */
static void cut_name(struct buffer *out, size_t start)
{
    if (out->size - start <= TAU_LONGEST_NAME)
        return;
    out->size = start + TAU_LONGEST_NAME - strlen("...");
    while ((out->bytes[out->size] & 0xc0) == 0x80)
        out->size--;
    buffer_append_text(out, "...");
}

void tau_append_name(struct buffer *out, const char *text)
{
    size_t start = out->size;
    label_append_without(out, text, "=>", "= >");
    cut_name(out, start);
}

static void append_xml(struct buffer *out, const char *text)
{
    struct buffer safe = {0};
    unicode_append_safe(&safe, text);
    for (const char *at = buffer_text(&safe); *at;) {
        const char *start = at;
        uint32_t character = unicode_next(&at);
        if (character == 0xfffe || character == 0xffff) /* which XML forbids */
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else if (character == '&' || character == '<' || character == '>')
            buffer_append_text(out, *start == '&' ? "&amp;" : *start == '<' ? "&lt;" : "&gt;");
        else
            buffer_append(out, start, (size_t)(at - start));
    }
    buffer_free(&safe);
}

void tau_append_attribute(struct buffer *out, const char *key, const char *value)
{
    if (!value)
        return;
    buffer_append_text(out, "<attribute><name>");
    append_xml(out, key);
    buffer_append_text(out, "</name><value>");
    append_xml(out, value);
    buffer_append_text(out, "</value></attribute>");
}

static void append_with_prefix(struct buffer *out, const struct attributes *attributes,
                               const char *prefix)
{
    for (size_t i = 0; i < attributes->pairs.count; i++) {
        const struct attribute *pair = &attributes->pairs.items[i];
        if (strncmp(pair->key, prefix, strlen(prefix)) != 0)
            continue;
        const char *key = pair->key + strlen(prefix);
        /* ParaProf would rename the metric. */
        tau_append_attribute(out, strcmp(key, "Metric Name") == 0 ? pair->key : key, pair->value);
    }
}

void tau_append_metadata(struct buffer *out, const struct study *study,
                         const struct profile *profile, const struct thread *thread)
{
    const struct process *process = &profile->process;
    const struct attributes *own = &profile->attributes;
    const char *command = attributes_find(own, "command");
    uint64_t started_us = process->started_ns / 1000;
    uint64_t ended_us =
        started_us + whole_cost(profile_seconds(profile, process->wall_ticks) * 1e6);
    struct pool pool = {0};
    const struct attribute known[] = {
        {"Hostname", study_host(study, process->host)},
        {"Node Name", study_host(study, process->host)},
        {"Command Line", command ? command : run_fact(&study->run, "command")},
        {"Executable", run_fact(&study->run, "program")},
        {"CWD", run_fact(&study->run, "directory")},
        {"CPUs Allowed List", attributes_find(own, "cpus")},
        {"pid", pool_printf(&pool, "%" PRIu64, process->pid)},
        {"Starting Timestamp", started_us ? pool_printf(&pool, "%" PRIu64, started_us) : NULL},
        {"Ending Timestamp", started_us ? pool_printf(&pool, "%" PRIu64, ended_us) : NULL},
        {"Thread Name", *thread->name ? thread->name : NULL},
        {"MPI Library", run_fact(&study->run, "mpi_library")},
        {"Status", profile_status(profile, &pool)},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        tau_append_attribute(out, known[i].key, known[i].value);
    append_with_prefix(out, &study->run.index.facts, PARAM_PREFIX);
    append_with_prefix(out, own, METADATA_PREFIX);
    pool_free(&pool);
}

/* As TAU names an event that is kept for each call path: "name : a => b". */
static void append_context(struct buffer *out, struct labels *labels, const struct thread *thread,
                           uint32_t node)
{
    LIST(uint32_t) upwards = {0};
    for (; node != 0; node = thread->nodes[node].parent)
        LIST_APPEND(upwards, thread->nodes[node].name);
    LIST_APPEND(upwards, thread->nodes[0].name);
    for (const char *separator = " : "; upwards.count > 0; separator = " => ")
        buffer_printf(out, "%s%s", separator,
                      label_text(labels, label_of(labels, upwards.items[--upwards.count])));
    free(upwards.items);
}

/* Java reads no "INF", and huge values overflow in their squares. */
static void append_value(struct buffer *out, double value)
{
    buffer_printf(out, " %.17G", isnan(value) ? 0 : fmax(-1e308, fmin(value, 1e308)));
}

static void join_event(struct user_event *sum, const struct user_event *event)
{
    double count = (double)event->count;
    sum->min = sum->count ? fmin(sum->min, event->min) : event->min;
    sum->max = sum->count ? fmax(sum->max, event->max) : event->max;
    sum->count += event->count;
    sum->mean += (event->mean - sum->mean) * (count / (double)sum->count);
    sum->squares += event->squares + count * event->mean * event->mean; /* about zero, for TAU */
}

void tau_append_events(struct buffer *out, struct labels *labels, const struct thread *thread)
{
    struct map events = {.value_size = sizeof(struct user_event)};
    struct buffer name = {0};
    for (size_t i = 0; i < thread->event_count; i++) {
        buffer_clear(&name);
        label_append(&name, thread->events[i].name);
        if (thread->events[i].node != NO_INDEX)
            append_context(&name, labels, thread, thread->events[i].node);
        cut_name(&name, 0);
        join_event(map_get(&events, buffer_text(&name), name.size), &thread->events[i]);
    }
    if (events.count)
        buffer_printf(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n",
                      events.count);
    for (size_t i = 0; i < events.count; i++) {
        const struct user_event *event = map_value(&events, i);
        buffer_printf(out, "\"%s\" %" PRIu64, (const char *)map_key(&events, i), event->count);
        append_value(out, event->max);
        append_value(out, event->min);
        append_value(out, event->mean);
        append_value(out, event->squares);
        buffer_append_text(out, "\n");
    }
    buffer_free(&name);
    map_clear(&events);
}
