/* `pprof messages`: a row for each message. */
#include "pprof/replay/event_list.h"
#include "pprof/replay/job.h"
#include "pprof/replay/messages.h"

static const struct column columns[] = {
    COLUMN(NULL, "Sent at", UNIT_NUMBER),
    COLUMN("src", "From", UNIT_NUMBER, .ascending = true),
    COLUMN("dst", "To", UNIT_NUMBER, .ascending = true),
    COLUMN("tag", "Tag", UNIT_NUMBER, .ascending = true),
    COLUMN("comm", "Communicator", UNIT_TEXT, .label = true),
    COLUMN("bytes", "Bytes", UNIT_BYTES),
    COLUMN("send_s", NULL, UNIT_SECONDS, .ascending = true),
    COLUMN("recv_s", NULL, UNIT_SECONDS, .ascending = true),
    COLUMN("time_s", "Under way", UNIT_SECONDS),
    COLUMN("post_s", NULL, UNIT_SECONDS, .ascending = true),
    COLUMN("src_thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("dst_thread", NULL, UNIT_NUMBER, .ascending = true),
};

static void put_message(void *state, const void *record)
{
    struct event_list *list = state;
    const struct message *message = record;
    struct inspection *inspection = list->inspection;
    const struct trace_thread *sender = inspected_thread(inspection, message->sender);
    struct table *table = &list->table;
    TABLE_PUT(table, moment_cell(table, message->sent), count_cell(sender->rank),
              integer_cell(message->destination), integer_cell(message->tag),
              communicator_cell(inspection, message->communicator), count_cell(message->bytes),
              time_cell(message->sent));
    if (message->fate == MESSAGE_ARRIVED)
        TABLE_PUT(table, time_cell(message->received), time_cell(message->received - message->sent),
                  time_cell(message->posted), count_cell(sender->number),
                  count_cell(inspected_thread(inspection, message->receiver)->number));
    else
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL, count_cell(sender->number),
                  EMPTY_CELL);
    event_list_row_added(list);
}

static bool list_messages(struct inspection *inspection)
{
    struct study *study = inspection->study;
    struct event_list list = {
        .inspection = inspection,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .queue = {sizeof(struct message), compare_messages, .pass_on = put_message},
        .heading = "Point-to-point messages",
    };
    if (!event_list_start(&list, "send_s"))
        return false;
    struct replay replay = inspection_replay(inspection, &messages_inquiry);
    size_t rows = event_list_run(&list, &replay);
    if (rows == 0)
        messages_add(study->messages, SEVERITY_NOTE, "no point-to-point message was paired");
    if (rows > USUAL_RANKING && study->sink->for_people && !study->query->limit)
        messages_add(study->messages, SEVERITY_HINT,
                     "--by pair, size, tag or comm adds them up; --in-flight plots the backlog");
    return true;
}

bool report_messages(struct study *study)
{
    const struct query *query = study->query;
    if (query->replay.in_flight && (query->by || query->sort || query->reverse || query->limit))
        return FAIL(study->messages, "--in-flight takes no --by, order or limit; --points N sets "
                                     "the number of its rows");
    if (!query->replay.in_flight && query->heap.points)
        return FAIL(study->messages, "--points goes with --in-flight");
    return inspect(study, query->replay.in_flight ? report_backlog
                          : query->by             ? report_bandwidth
                                                  : list_messages);
}
