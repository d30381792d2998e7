/* `pprof collectives`: a row for each operation, or for each rank in each. */
#include "pprof/replay/event_list.h"
#include "pprof/replay/extent.h"
#include "pprof/replay/job.h"
#include "pprof/util/order.h"

struct row {
    struct extent extent;
    /* A member; for a whole operation the lowest, with the root and the bytes of all. */
    struct operation member;
};

static void record_collective(struct harvest *harvest, const struct collective *collective)
{
    const struct operation *members = collective->members, *end = members + collective->count;
    const struct trace_thread *threads = harvest->trace->threads.items;
    struct row row = {.member = *members};
    uint64_t sent = 0, received = 0;
    int32_t root = -1;
    bool is_selected = false;
    for (const struct operation *member = members; member < end; member++) {
        extent_add(&row.extent, member);
        sent += member->bytes;
        received += member->bytes_received;
        root = member->peer > root ? member->peer : root;
        is_selected |= scope_has_rank(harvest->scope, threads[member->thread].rank);
        if (member->thread < row.member.thread)
            row.member = *member;
    }
    if (row.extent.first_enter >= harvest->scope->to || !is_selected ||
        (row.extent.last_exit < harvest->scope->from &&
         row.extent.last_enter < harvest->scope->from))
        return;
    if (!harvest->scope->choice) {
        row.member.bytes = sent;
        row.member.bytes_received = received;
        row.member.peer = root;
        WIRE_PUT(&harvest->records, row);
        return;
    }
    for (const struct operation *member = members; member < end; member++) {
        row.member = *member;
        if (scope_has_rank(harvest->scope, threads[member->thread].rank))
            WIRE_PUT(&harvest->records, row);
    }
}

const struct inquiry collectives_inquiry = {
    .name = "collectives", .collective = record_collective, .has_many_records = true};

static int compare_rows(const void *first, const void *second)
{
    const struct operation *a = &((const struct row *)first)->member;
    const struct operation *b = &((const struct row *)second)->member;
    return a->communicator != b->communicator ? COMPARE(a->communicator, b->communicator)
           : a->ordinal != b->ordinal         ? COMPARE(a->ordinal, b->ordinal)
                                              : COMPARE(a->thread, b->thread);
}

static const struct column start_column = COLUMN(NULL, "First in at", UNIT_NUMBER);
static const struct column rank_column = COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true);
static const struct column columns[] = {
    COLUMN("name", "Routine", UNIT_TEXT),
    COLUMN("comm", "Communicator", UNIT_TEXT, .label = true, .spare = SPARE_USEFUL),
    COLUMN("ordinal", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("root", "Root", UNIT_NUMBER, .ascending = true, .spare = SPARE_DETAIL),
    COLUMN("bytes_sent", "Sent", UNIT_BYTES, .spare = SPARE_USEFUL),
    COLUMN("bytes_recv", "Received", UNIT_BYTES, .spare = SPARE_EXTRA),
};

static void put_row(void *state, const void *record)
{
    struct event_list *list = state;
    const struct row *row = record;
    const struct operation *member = &row->member;
    struct inspection *inspection = list->inspection;
    struct table *table = &list->table;
    bool by_rank = is_by(inspection->study->query, "rank");
    TABLE_PUT(table, moment_cell(table, row->extent.first_enter));
    if (by_rank)
        TABLE_PUT(table, count_cell(inspected_thread(inspection, member->thread)->rank));
    TABLE_PUT(table, routine_cell(inspection, member->thread, member->node),
              communicator_cell(inspection, member->communicator), count_cell(member->ordinal),
              member->peer >= 0 ? integer_cell(member->peer) : EMPTY_CELL,
              count_cell(member->bytes), count_cell(member->bytes_received));
    if (by_rank)
        member_put(table, member);
    extent_put(inspection, table, &row->extent);
    event_list_row_added(list);
}

static bool list_collectives(struct inspection *inspection)
{
    struct study *study = inspection->study;
    bool by_rank = is_by(inspection->study->query, "rank");
    struct event_list list = {
        .inspection = inspection,
        .table = study_table(study, &start_column, 1),
        .queue = {sizeof(struct row), compare_rows, .pass_on = put_row},
        .heading = "Collective operations",
    };
    if (by_rank)
        table_add_columns(&list.table, &rank_column, 1);
    table_add_columns(&list.table, columns, COUNT_OF(columns));
    if (by_rank)
        member_add_columns(&list.table);
    extent_add_columns(&list.table);
    if (!event_list_start(&list, "first_enter_s"))
        return false;
    struct replay replay = inspection_replay(inspection, &collectives_inquiry);
    replay.scope.choice = by_rank;
    if (event_list_run(&list, &replay) == 0)
        messages_add(study->messages, SEVERITY_NOTE, "no collective operation was traced");
    return true;
}

bool report_collectives(struct study *study)
{
    return inspect(study, list_collectives);
}
