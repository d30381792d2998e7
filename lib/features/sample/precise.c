#include "lib/features/sample/precise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/files.h"

#define TEXT_SIZE 256

static bool read_fact(char text[TEXT_SIZE], const char *unit, const char *folder, const char *name)
{
    char path[PATH_MAX];
    text[0] = '\0';
    if (snprintf(path, sizeof path, "%s/%s%s", unit, folder, name) < PATH_MAX)
        read_start_of_file(path, text, TEXT_SIZE);
    return text[0] != '\0';
}

/* A format such as "config:0-7,32-35" says where the value's bits go. */
static bool apply_term(struct perf_event_attr *event, const char *format, uint64_t value)
{
    __u64 *field = strncmp(format, "config:", 7) == 0    ? &event->config
                   : strncmp(format, "config1:", 8) == 0 ? &event->config1
                   : strncmp(format, "config2:", 8) == 0 ? &event->config2
                                                         : NULL;
    for (char *at = strchr(format, ':'); field && (*at == ':' || *at == ',');) {
        unsigned long first = strtoul(at + 1, &at, 10);
        unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (unsigned long bit = first; bit <= last && bit < 64; bit++, value >>= 1)
            *field |= (value & 1) << bit;
    }
    return field && value == 0;
}

/* An event is written as in "event=0xcd,umask=0x1,ldlat=3". */
static bool find_event(struct perf_event_attr *event, const char *unit, const char *name)
{
    char terms[TEXT_SIZE], text[TEXT_SIZE], *rest;
    if (!read_fact(terms, unit, "events/", name) || !read_fact(text, unit, "", "type"))
        return false;
    *event = (struct perf_event_attr){.type = (uint32_t)strtoul(text, NULL, 10)};
    for (char *term = strtok_r(terms, ",\n", &rest); term; term = strtok_r(NULL, ",\n", &rest)) {
        char *value = strchr(term, '=');
        if (value)
            *value++ = '\0';
        if (!read_fact(text, unit, "format/", term) ||
            !apply_term(event, text, value ? strtoull(value, NULL, 0) : 1))
            return false;
    }
    return true;
}

void precise_events_find(struct precise_events *events, const char *sources)
{
    /* The second is for the large cores of a processor that has two kinds. */
    static const char *const units[] = {"cpu", "cpu_core"};
    *events = (struct precise_events){0};
    for (size_t i = 0; i < LENGTH_OF(units) && !events->has_loads; i++) {
        char unit[PATH_MAX];
        events->has_loads =
            join_path(unit, sources, units[i]) && find_event(&events->loads, unit, "mem-loads");
        events->has_stores = events->has_loads && find_event(&events->stores, unit, "mem-stores");
        events->needs_companion =
            events->has_loads && find_event(&events->companion, unit, "mem-loads-aux");
    }
}
