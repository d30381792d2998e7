#include "pprof/convert/paraver_header.h"

#include <stdlib.h>

#include "pprof/convert/fields.h"

static bool take_count(struct span *line, int64_t *count)
{
    return paraver_take_number(line, count) && *count >= 0 && *count <= INT32_MAX;
}

static bool take_length(struct paraver_header *header, struct span *line)
{
    int64_t length;
    if (!paraver_take_number(line, &length))
        return false;
    if (span_take(line, "_ns"))
        header->unit = 1;
    else if (span_take(line, "_ms"))
        header->unit = 1000000;
    else if (span_take(line, "_s"))
        header->unit = 1000000000;
    else {
        span_take(line, "_us");
        header->unit = 1000;
    }
    if (length < 0 || length > LATEST_TIME / header->unit)
        return false;
    header->length = length * header->unit;
    return span_take(line, ":");
}

static bool take_application(struct paraver_header *header, struct span *line, int64_t *rows)
{
    int64_t tasks, communicators;
    if (!take_count(line, &tasks) || !span_take(line, "("))
        return false;
    LIST_APPEND(header->first_ranks, (uint32_t)header->tasks.count);
    for (int64_t i = 0; i < tasks; i++) {
        struct paraver_task task = {.first_row = *rows,
                                    .application = (uint32_t)header->first_ranks.count - 1};
        if ((i && !span_take(line, ",")) || !take_count(line, &task.threads) ||
            !span_take(line, ":") || !take_count(line, &task.node))
            return false;
        *rows += task.threads;
        LIST_APPEND(header->tasks, task);
    }
    if (!span_take(line, ")"))
        return false;
    /* A comma leads to the number of communicators or, in Extrae's files, to the next application.
     */
    span_take(line, ",");
    struct span after = *line;
    if (take_count(&after, &communicators) && !span_take(&after, "("))
        *line = after;
    if (!span_take(line, ":"))
        span_take(line, ",");
    return true;
}

const char *paraver_header_parse(struct paraver_header *header, struct span line)
{
    if (!span_find(line, "):"))
        return "date";
    span_split(&line, "):");
    if (!take_length(header, &line))
        return "length";
    span_split(&line, ":");
    int64_t applications, rows = 0;
    if (!take_count(&line, &applications) || !span_take(&line, ":"))
        return "number of applications";
    for (int64_t i = 0; i < applications; i++)
        if (!take_application(header, &line, &rows))
            return "list of tasks";
    LIST_APPEND(header->first_ranks, (uint32_t)header->tasks.count);
    return header->tasks.count ? NULL : "list of tasks";
}

void paraver_header_free(struct paraver_header *header)
{
    free(header->tasks.items);
    free(header->first_ranks.items);
}

bool paraver_rank(const struct paraver_header *header, int64_t application, int64_t task,
                  uint32_t *rank)
{
    const uint32_t *first = header->first_ranks.items;
    if (application < 1 || (uint64_t)application >= header->first_ranks.count || task < 1 ||
        task > first[application] - first[application - 1])
        return false;
    *rank = first[application - 1] + (uint32_t)task - 1;
    return true;
}
