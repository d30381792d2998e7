/* Reads a Paraver trace. */
#include <errno.h>
#include <inttypes.h>

#include "pprof/convert/imports.h"
#include "pprof/convert/paraver_thread.h"
#include "pprof/util/progress.h"

static bool read_header(struct paraver_trace *trace, struct lines *lines)
{
    const char *path = trace->builder->path;
    struct messages *messages = trace->builder->messages;
    struct span line = span_of("");
    bool is_header = false;
    while (!is_header && lines_next(lines, &line) && (!span_size(line) || *line.at == '#'))
        is_header = span_take(&line, "#Paraver");
    if (!is_header && lines->problem)
        return FAIL(messages, "%s %s", path, lines->problem);
    if (!is_header)
        return FAIL(messages, "%s is not a Paraver trace: it does not start with #Paraver", path);
    const char *wrong = paraver_header_parse(&trace->header, line);
    return !wrong || FAIL(messages,
                          "%s:%zu: the header has no valid %s; it should be like "
                          "#Paraver (01/02/2030 at 12:00):5000_ns:1(2):1:2(1:1,1:1)",
                          path, lines->number, wrong);
}

static struct track open_track(const struct paraver_trace *trace, uint32_t rank, uint32_t number)
{
    const struct paraver_task *task = &trace->header.tasks.items[rank];
    struct pool pool = {0};
    const char *host = label_of_row(&trace->labels, LEVEL_NODE, task->node - 1);
    if (!host)
        host = task->node ? pool_printf(&pool, "node%" PRId64, task->node) : "";
    const char *name = label_of_row(&trace->labels, LEVEL_THREAD, task->first_row + number);
    bool is_named = name && strncmp(name, "THREAD ", strlen("THREAD ")) != 0;
    struct track track = track_open(trace->builder, rank, host, number, is_named ? name : "");
    pool_free(&pool);
    return track;
}

struct place {
    struct sort_key key;
    struct cursor record;
    bool is_valid;
};

static void convert_thread(struct paraver_trace *trace, struct paraver_thread *thread,
                           uint32_t number, struct place *next)
{
    uint64_t wanted = (uint64_t)thread->rank << 32 | number;
    thread->track = open_track(trace, thread->rank, number);
    bool spans_all = number == 0 && !trace->builder->is_ours;
    if (spans_all)
        track_reach(&thread->track, 0);
    for (; next->is_valid && next->key.major == wanted;
         next->is_valid = sorter_next(&trace->records, &next->key, &next->record))
        if ((trace_time)next->key.minor <= trace->length)
            paraver_thread_take(thread, (trace_time)next->key.minor, next->record);
    paraver_thread_close(thread, spans_all ? trace->length : 0);
    if (number == 0) {
        trace_writer_span(trace->builder->writer, thread->rank, 0, trace->length);
        trace_writer_useful(trace->builder->writer, thread->rank, thread->running_time);
    }
}

static void convert_ranks(struct paraver_trace *trace)
{
    struct meanings meanings = meanings_of(trace);
    struct place next;
    sorter_rewind(&trace->records);
    next.is_valid = sorter_next(&trace->records, &next.key, &next.record);
    while (next.is_valid) {
        uint32_t rank = (uint32_t)(next.key.major >> 32);
        struct map collectives = {.value_size = sizeof(int64_t)};
        progress_show(rank, trace->header.tasks.count, "ranks");
        /* A rank has a thread 0, even if that has no records. */
        for (uint32_t number = 0; next.is_valid && next.key.major >> 32 == rank;
             number = (uint32_t)next.key.major) {
            struct paraver_thread thread = {
                .meanings = &meanings, .collectives = &collectives, .rank = rank};
            convert_thread(trace, &thread, number, &next);
        }
        map_clear(&collectives);
    }
    meanings_free(&meanings);
}

void import_paraver(struct builder *builder)
{
    struct paraver_trace trace = {.builder = builder};
    struct lines lines;
    if (!lines_open(&lines, builder->path)) {
        messages_add(builder->messages, SEVERITY_ERROR, "cannot read %s: %s", builder->path,
                     strerror(errno));
        return;
    }
    if (read_header(&trace, &lines)) {
        builder_open(builder, (uint32_t)trace.header.tasks.count, "Paraver", CLOCK_OF_HOST);
        paraver_labels_read(&trace.labels, builder->path, builder->messages);
        paraver_read_records(&trace, &lines);
        convert_ranks(&trace);
    }
    lines_close(&lines);
    builder_note_error(builder, sorter_clear(&trace.records));
    paraver_header_free(&trace.header);
    paraver_labels_free(&trace.labels);
    map_clear(&trace.communicators);
    map_clear(&trace.sizes);
    map_clear(&trace.roots);
}
