#include "pprof/import/tau_metadata.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/files.h"
#include "lib/format/encode.h"
#include "pprof/util/memory.h"

/* Of several keys for one fact, the first in the file counts. */
static const struct known_key {
    const char *key;
    enum tau_fact fact;    /* or TAU_FACT_COUNT */
    const char *attribute; /* its key in a profile, or NULL */
} known_keys[] = {
    {"Hostname", TAU_HOST, NULL},
    {"MPI Processor Name", TAU_HOST, NULL},
    {"Node Name", TAU_HOST, NULL},
    {"Executable", TAU_EXECUTABLE, METADATA_PREFIX "Executable"},
    {"Command Line", TAU_COMMAND, "command"},
    {"CWD", TAU_DIRECTORY, NULL},
    {"TAU Version", TAU_VERSION, NULL},
    {"CPUs Allowed List", TAU_FACT_COUNT, "cpus"},
    {"Metric Name", TAU_FACT_COUNT, "clock"},
    /* These repeat the start and the pid, and would fill `pprof info` with a row for each rank. */
    {"Timestamp", TAU_FACT_COUNT, NULL},
    {"Local Time", TAU_FACT_COUNT, NULL},
    {"UTC Time", TAU_FACT_COUNT, NULL},
    {"tid", TAU_FACT_COUNT, NULL},
};

static void take_reference(struct span *text, struct buffer *plain)
{
    static const struct {
        const char *reference, *character;
    } references[] = {{"&amp;", "&"},  {"&lt;", "<"},   {"&gt;", ">"},   {"&quot;", "\""},
                      {"&apos;", "'"}, {"&#xa;", "\n"}, {"&#10;", "\n"}, {"&", "&"}};
    size_t i = 0;
    while (!span_take(text, references[i].reference))
        i++;
    buffer_append_text(plain, references[i].character);
}

/* Takes an element's text and its closing tag. False if it holds elements, or is cut short. */
static bool take_content(struct span *text, const char *closing, struct buffer *plain)
{
    for (;;) {
        const char *start = text->at;
        while (text->at < text->end && *text->at != '<' && *text->at != '&')
            text->at++;
        buffer_append(plain, start, (size_t)(text->at - start));
        if (text->at < text->end && *text->at == '&') {
            take_reference(text, plain);
        } else if (span_take(text, "<![CDATA[")) {
            struct span verbatim = span_split(text, "]]>");
            buffer_append(plain, verbatim.at, span_size(verbatim));
        } else {
            return span_take(text, closing);
        }
    }
}

static bool take_tag(struct span *text, const char *tag)
{
    while (text->at < text->end && is_space(*text->at))
        text->at++;
    return span_take(text, tag);
}

static uint64_t *number_for(struct tau_metadata *metadata, struct span key)
{
    if (span_is(key, "pid"))
        return &metadata->pid;
    if (span_is(key, "Starting Timestamp"))
        return &metadata->started_us;
    return span_is(key, "Ending Timestamp") ? &metadata->ended_us : NULL;
}

static void add_attribute(struct tau_metadata *metadata)
{
    const char *attribute = metadata->key.bytes, *value = buffer_text(&metadata->value);
    struct span key = {attribute + strlen(METADATA_PREFIX), attribute + metadata->key.size};
    uint64_t *number = number_for(metadata, key);
    if (number) {
        *number = strtoull(value, NULL, 10);
        return;
    }
    for (const struct known_key *known = known_keys; known < known_keys + COUNT_OF(known_keys);
         known++) {
        if (*key.at != *known->key || !span_is(key, known->key))
            continue;
        if (known->fact != TAU_FACT_COUNT && metadata->facts[known->fact].size == 0)
            buffer_append_text(&metadata->facts[known->fact], value);
        attribute = known->attribute;
    }
    if (attribute && *value)
        encode_pair(&metadata->attributes, attribute, value);
}

void tau_metadata_read(struct tau_metadata *metadata, struct span text)
{
    for (size_t i = 0; i < TAU_FACT_COUNT; i++)
        buffer_clear(&metadata->facts[i]);
    buffer_clear(&metadata->attributes);
    metadata->pid = metadata->started_us = metadata->ended_us = 0;
    while (span_split(&text, "<attribute>"), span_size(text)) {
        buffer_clear(&metadata->key);
        buffer_clear(&metadata->value);
        buffer_append_text(&metadata->key, METADATA_PREFIX);
        if (take_tag(&text, "<name>") && take_content(&text, "</name>", &metadata->key) &&
            take_tag(&text, "<value>") && take_content(&text, "</value>", &metadata->value) &&
            !metadata->key.failed)
            add_attribute(metadata);
    }
}

static void put_fact(struct buffer *facts, const char *key, const char *value)
{
    if (*value)
        encode_pair(facts, key, value);
}

void tau_metadata_describe_run(const struct tau_metadata *metadata, uint32_t ranks,
                               struct buffer *facts)
{
    struct pool pool = {0};
    const char *version = buffer_text(&metadata->facts[TAU_VERSION]);
    put_fact(facts, "written_by", pool_printf(&pool, "TAU%s%s", *version ? " " : "", version));
    put_fact(facts, "program", base_name(buffer_text(&metadata->facts[TAU_EXECUTABLE])));
    put_fact(facts, "command", buffer_text(&metadata->facts[TAU_COMMAND]));
    put_fact(facts, "directory", buffer_text(&metadata->facts[TAU_DIRECTORY]));
    put_fact(facts, "started_ns", pool_printf(&pool, "%" PRIu64, metadata->started_us * 1000));
    put_fact(facts, "ranks", pool_printf(&pool, "%u", ranks));
    pool_free(&pool);
}

void tau_metadata_free(struct tau_metadata *metadata)
{
    for (size_t i = 0; i < TAU_FACT_COUNT; i++)
        buffer_free(&metadata->facts[i]);
    buffer_free(&metadata->attributes);
    buffer_free(&metadata->key);
    buffer_free(&metadata->value);
}
