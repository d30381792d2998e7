/* A trace's blocks and profiles, and then its stored index. Whatever they hold, readers must give
 * balanced events in order, and reports must end well. */
#include "pprof/trace/trace.h"

#include <stdlib.h>

#include "pprof/util/folder.h"
#include "pprof/util/wire.h"
#include "test/fuzz/support/fuzz.h"

#define LARGEST_INDEX ((size_t)16 << 20)

static const char *const reports[] = {
    "timeline",
    "timeline --show mpi --rows 1 --from 0.000001",
    "timeline --show groups --format csv --columns 7",
    "log",
    "log --from 0.000002 --to 0.00002 --format json",
    "--from 0",
    "callpath --from 0.000003 --to 0.00003",
    "mpi --sites --from 0.00001",
    "comm --by comm --from 0",
    "io --to 0.00002",
    "events --from 0",
    "efficiency --from 0.000001",
    "nodes --by similarity --from 0",
    "estimate --aim 1",
    "predict --sweep cpu-speed=1,2 --balance",
    "predict --latency 1us --bandwidth 1e6 --set eager-limit=0 --set ranks-per-host=1 --by rank",
};

/* A piece starts with a byte that holds its kind, rank and thread, and one for its sequence. */
static void append_piece(struct buffer *file, struct cursor piece)
{
    unsigned choice = fuzz_take_choice(&piece);
    struct chunk_header header = {.kind = choice & 1 ? CHUNK_TRACE : CHUNK_PROFILE,
                                  .rank = choice >> 1 & 1,
                                  .thread = choice & 1 ? choice >> 2 & 1 : CHUNK_ALL,
                                  .sequence = fuzz_take_choice(&piece),
                                  .last_tick = (uint64_t)(choice >> 3) << 12};
    struct buffer payload = {0};
    buffer_append(&payload, piece.at, cursor_left(&piece));
    chunk_append(file, header, &payload);
    buffer_free(&payload);
}

static void check_thread(const struct trace *trace, size_t thread, trace_time from, trace_time to)
{
    const struct trace_thread *own = &trace->threads.items[thread];
    struct trace_reader *reader = trace_reader_open(trace, thread, from, to);
    uint32_t position = NO_INDEX;
    const struct event *events;
    for (size_t count; (count = trace_reader_next(reader, &events));)
        for (const struct event *event = events; event < events + count; event++) {
            REQUIRE(from <= event->time && event->time <= to);
            REQUIRE(event->node < own->node_count);
            from = event->time;
            uint32_t parent = event->node ? own->nodes[event->node].parent : NO_INDEX;
            REQUIRE(position == (event->kind == EVENT_ENTER ? parent : event->node));
            position = event->kind == EVENT_LEAVE ? parent : event->node;
            if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE)
                REQUIRE(event->message.communicator + 1 <= trace->communicators.count);
        }
    REQUIRE(position == NO_INDEX);
    trace_reader_close(reader);
}

static const char *nowhere(void *context, uint32_t site, struct pool *pool)
{
    (void)context, (void)site, (void)pool;
    return "";
}

static void check_readers(const char *folder, unsigned window)
{
    struct messages messages = {0};
    struct run run;
    struct trace trace = {0};
    bool opened = run_open(&run, folder, &messages);
    run.catalog.locator.locate = nowhere;
    opened = opened && trace_open(&trace, &run, &messages);
    for (size_t i = 0; opened && i < trace.threads.count; i++) {
        trace_time step = trace.end / 16, from = step * (window & 15);
        check_thread(&trace, i, 0, trace.end);
        check_thread(&trace, i, from, from + step * (window >> 4));
    }
    trace_close(&trace);
    run_close(&run);
    messages_clear(&messages);
}

/* Each three bytes of `edits` are a place and a new value. The checksums are made to fit. */
static void edit_index(const char *folder, struct cursor edits)
{
    struct pool pool = {0};
    struct buffer before = {0}, after = {0}, payload = {0};
    buffer_append_file(&before, folder_join(folder, TRACE_INDEX_FILE, &pool), LARGEST_INDEX);
    struct cursor rest = buffer_cursor(&before);
    for (struct chunk chunk; chunk_scan(&rest, &chunk) == SCAN_CHUNK; buffer_clear(&payload)) {
        buffer_append(&payload, chunk.payload.at, cursor_left(&chunk.payload));
        for (const unsigned char *edit = edits.at; edits.end - edit >= 3; edit += 3)
            if (chunk.header.rank == (edit[0] & 1U))
                payload.bytes[(size_t)(edit[0] >> 1 << 8 | edit[1]) % payload.size] = (char)edit[2];
        chunk_append(&after, chunk.header, &payload);
    }
    fuzz_write(TRACE_INDEX_FILE, buffer_text(&after), after.size);
    buffer_free(&before);
    buffer_free(&after);
    buffer_free(&payload);
    pool_free(&pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {.at = data, .end = data + size};
    const char *report = reports[fuzz_take_choice(&input) % COUNT_OF(reports)];
    unsigned window = fuzz_take_choice(&input);
    struct cursor edits = fuzz_take_piece(&input);
    struct buffer file = {0};
    while (cursor_left(&input))
        append_piece(&file, fuzz_take_piece(&input));
    const char *folder = fuzz_new_folder();
    fuzz_write(PROFILE_FILE, buffer_text(&file), file.size);
    buffer_free(&file);

    check_readers(folder, window);
    if (cursor_left(&edits)) {
        edit_index(folder, edits);
        check_readers(folder, window);
    }
    fuzz_run_pprof(report);
    return 0;
}
