/* `pprof transfers`: a row for each call of MPI-IO. */
#include <stdlib.h>

#include "pprof/replay/event_list.h"
#include "pprof/replay/extent.h"
#include "pprof/replay/job.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"

/* The trace does not number a file's collective calls, so they are counted from its start: each
 * rank's n-th call of a routine on a file is one operation. A first pass finds their extents. */
struct transfers {
    struct event_list list;
    struct map files;
    struct ledger calls;   /* a rank, file and routine to their count so far */
    struct ledger extents; /* a file, routine and count to struct extent */
    bool has_extents;
};

static void record_transfer(struct harvest *harvest, const struct operation *transfer,
                            const char *file)
{
    WIRE_PUT(&harvest->records, *transfer);
    wire_put_text(&harvest->records, file);
}

const struct inquiry transfers_inquiry = {
    .name = "transfers", .transfer = record_transfer, .has_many_records = true};

static bool is_collective(const char *routine)
{
    static const char *const marks[] = {"_all",      "_ordered",     "_open",
                                        "_close",    "_sync",        "_set_view",
                                        "_set_size", "_preallocate", "_seek_shared"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strncmp(routine, "MPI_File_", strlen("MPI_File_")) == 0 && strstr(routine, marks[i]))
            return true;
    return false;
}

static void take_transfers(void *state, struct cursor records)
{
    struct transfers *report = state;
    while (cursor_left(&records)) {
        struct operation transfer;
        WIRE_TAKE(&records, transfer);
        const char *file = wire_take_text(&records);
        transfer.file = map_index(&report->files, file, strlen(file));
        const unsigned char *bytes = (const unsigned char *)&transfer;
        in_order_add(&report->list.queue,
                     (struct cursor){.at = bytes, .end = bytes + sizeof transfer});
    }
}

static bool advance(void *state, struct headway headway)
{
    struct in_order *queue = &((struct transfers *)state)->list.queue;
    in_order_release(queue, headway);
    return !queue->is_closed;
}

static int compare_transfers(const void *first, const void *second)
{
    const struct operation *a = first, *b = second;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
           : a->time != b->time   ? COMPARE(a->time, b->time)
                                  : COMPARE((uint64_t)a->offset, (uint64_t)b->offset);
}

/* NULL unless the routine is collective. */
static struct extent *next_extent(struct transfers *report, const struct operation *transfer)
{
    const struct inspection *inspection = report->list.inspection;
    const struct trace_thread *thread = inspected_thread(inspection, transfer->thread);
    uint32_t routine = thread->nodes[transfer->node].name;
    if (!report->has_extents || !is_collective(study_name(inspection->study, routine)->text))
        return NULL;
    uint64_t *count =
        ledger_get(&report->calls, &(struct ledger_key){thread->rank, transfer->file, routine});
    return ledger_get(&report->extents, &(struct ledger_key){transfer->file, routine, ++*count});
}

static void measure(void *state, const void *record)
{
    struct extent *extent = next_extent(state, record);
    if (extent)
        extent_add(extent, record);
}

static const struct column columns[] = {
    COLUMN(NULL, "Entered at", UNIT_NUMBER),
    COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true),
    COLUMN("name", "Routine", UNIT_TEXT),
    COLUMN("file", "File", UNIT_TEXT, .label = true),
    COLUMN("action", NULL, UNIT_TEXT),
    COLUMN("offset", "Offset", UNIT_COUNT, .ascending = true, .spare = SPARE_DETAIL),
    COLUMN("bytes", "Bytes", UNIT_BYTES),
    COLUMN("bytes_per_s", "Bandwidth", UNIT_BANDWIDTH, .spare = SPARE_EXTRA,
           .sort_key = "bandwidth"),
};

static void put_transfer(void *state, const void *record)
{
    static const char *const actions[] = {
        [FILE_OTHER] = "other", [FILE_READ] = "read", [FILE_WRITE] = "write"};
    struct transfers *report = state;
    const struct operation *transfer = record;
    const struct inspection *inspection = report->list.inspection;
    const struct extent *extent = next_extent(report, transfer);
    uint32_t rank = inspected_thread(inspection, transfer->thread)->rank;
    if (transfer->enter >= inspection->scope.to || transfer->exit < inspection->scope.from ||
        !scope_has_rank(&inspection->scope, rank))
        return;
    struct table *table = &report->list.table;
    struct cell routine = routine_cell(inspection, transfer->thread, transfer->node);
    bool is_timed = transfer->bytes && (transfer->flags & OPERATION_ENDED) &&
                    !strstr(routine.text, "_begin") && !has_suffix(routine.text, "_end");
    TABLE_PUT(table, moment_cell(table, transfer->enter), count_cell(rank), routine,
              text_cell(map_key(&report->files, transfer->file)),
              text_cell(transfer->variety < COUNT_OF(actions) ? actions[transfer->variety] : NULL),
              transfer->offset >= 0 ? integer_cell(transfer->offset) : EMPTY_CELL,
              count_cell(transfer->bytes),
              is_timed ? ratio_cell(1e9 * (double)transfer->bytes,
                                    (double)(transfer->exit - transfer->enter))
                       : EMPTY_CELL);
    member_put(table, transfer);
    extent_put(inspection, table, extent && extent->members ? extent : NULL);
    event_list_row_added(&report->list);
}

static bool has_collective_routine(const struct study *study)
{
    for (size_t i = 0; i < study->run.catalog.names.count; i++)
        if (is_collective(study_name(study, i)->text))
            return true;
    return false;
}

static bool can_count_calls(const struct inspection *inspection)
{
    const struct trace *trace = &inspection->trace;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (!trace->processes.items[i].is_whole)
            return false;
    return trace_events_before(trace, inspection->scope.from) <= LONG_LEAD_IN;
}

static void pass_over(struct transfers *report, void (*pass_on)(void *state, const void *record))
{
    struct replay replay = inspection_replay(report->list.inspection, &transfers_inquiry);
    replay.lead_in = report->has_extents ? LONG_LEAD_IN : 0;
    replay.state = report;
    replay.take = take_transfers;
    replay.advance = advance;
    report->list.queue.pass_on = pass_on;
    replay_run(&replay);
    ledger_clear(&report->calls);
}

static bool list_transfers(struct inspection *inspection)
{
    struct study *study = inspection->study;
    struct transfers report = {
        .list = {.inspection = inspection,
                 .table = study_table(study, columns, COUNT_OF(columns)),
                 .queue = {.size = sizeof(struct operation), .compare = compare_transfers},
                 .heading = "MPI-IO calls"},
        .calls.value_size = sizeof(uint64_t),
        .extents.value_size = sizeof(struct extent),
        .has_extents = has_collective_routine(study),
    };
    member_add_columns(&report.list.table);
    extent_add_columns(&report.list.table);
    if (!event_list_start(&report.list, "enter_s"))
        return false;
    if (report.has_extents && !can_count_calls(inspection)) {
        report.has_extents = false;
        messages_add(study->messages, SEVERITY_NOTE,
                     "collective calls have no global times: those need a whole trace, read "
                     "from near its start");
    }
    if (report.has_extents)
        pass_over(&report, measure);
    pass_over(&report, put_transfer);
    if (event_list_finish(&report.list) == 0)
        messages_add(study->messages, SEVERITY_NOTE, "no MPI-IO was traced");
    in_order_free(&report.list.queue);
    ledger_clear(&report.extents);
    map_clear(&report.files);
    return true;
}

bool report_transfers(struct study *study)
{
    return inspect(study, list_transfers);
}
