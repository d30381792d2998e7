/* `pprof messages --by`: how fast messages went, by pair, length, tag or communicator. */
#include <stdlib.h>

#include "pprof/replay/job.h"
#include "pprof/replay/messages.h"
#include "pprof/replay/reports.h"

enum grouping {
    BY_PAIR,
    BY_SIZE,
    BY_TAG,
    BY_COMMUNICATOR,
};

struct speeds {
    uint64_t messages, bytes;
    trace_time time;     /* from the send to the arrival */
    trace_time transfer; /* of that, since the receive was posted */
    trace_time shortest, longest;
    double slowest, fastest; /* bytes a nanosecond of transfer; 0 if none was measured */
};

static void add_speeds(void *sum, const void *added)
{
    struct speeds *to = sum;
    const struct speeds *from = added;
    if (!to->messages || from->shortest < to->shortest)
        to->shortest = from->shortest;
    if (!to->messages || from->longest > to->longest)
        to->longest = from->longest;
    if (from->slowest > 0 && (to->slowest == 0 || from->slowest < to->slowest))
        to->slowest = from->slowest;
    if (from->fastest > to->fastest)
        to->fastest = from->fastest;
    to->messages += from->messages;
    to->bytes += from->bytes;
    to->time += from->time;
    to->transfer += from->transfer;
}

static uint64_t group_of(const struct harvest *harvest, const struct message *message)
{
    switch (harvest->scope->choice) {
    case BY_PAIR:
        return two_halves(harvest->trace->threads.items[message->sender].rank,
                          (uint32_t)message->destination);
    case BY_SIZE:
        return size_class(message->bytes);
    case BY_TAG:
        return (uint32_t)message->tag;
    default:
        return message->communicator;
    }
}

static void add_message(struct harvest *harvest, const struct message *message)
{
    if (message->fate != MESSAGE_ARRIVED || !message_is_in_scope(harvest, message))
        return;
    trace_time time = message->received - message->sent;
    trace_time transfer =
        message->posted > message->sent ? message->received - message->posted : time;
    double speed = transfer > 0 ? (double)message->bytes / (double)transfer : 0;
    add_speeds(
        ledger_get(&harvest->sums, &(struct ledger_key){.first = group_of(harvest, message)}),
        &(struct speeds){1, message->bytes, time, transfer, time, time, speed, speed});
}

const struct inquiry bandwidth_inquiry = {.name = "bandwidth",
                                          .message = add_message,
                                          .sum_size = sizeof(struct speeds),
                                          .add_sums = add_speeds};

static const struct {
    const char *heading;
    struct column columns[2];
} groupings[] = {
    [BY_PAIR] = {"Messages by pair of ranks",
                 {COLUMN("src", "From", UNIT_NUMBER, .ascending = true),
                  COLUMN("dst", "To", UNIT_NUMBER, .ascending = true)}},
    [BY_SIZE] = {"Messages by length, in powers of two",
                 {COLUMN("size", "At least", UNIT_BYTES, .ascending = true)}},
    [BY_TAG] = {"Messages by tag", {COLUMN("tag", "Tag", UNIT_NUMBER, .ascending = true)}},
    [BY_COMMUNICATOR] = {"Messages by communicator",
                         {COLUMN("comm", "Communicator", UNIT_TEXT, .label = true)}},
};

static const struct column speed_columns[] = {
    COLUMN("messages", "Messages", UNIT_COUNT),
    COLUMN("bytes", "Bytes", UNIT_BYTES),
    COLUMN("time_s", NULL, UNIT_SECONDS),
    COLUMN("min_s", "Under way\nmin", UNIT_SECONDS, .spare = SPARE_DETAIL),
    COLUMN("mean_s", "Under way\nmean", UNIT_SECONDS),
    COLUMN("max_s", "Under way\nmax", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("transfer_s", NULL, UNIT_SECONDS),
    COLUMN("min_bytes_per_s", "Bandwidth\nmin", UNIT_BANDWIDTH, .spare = SPARE_EXTRA),
    COLUMN("bytes_per_s", "Bandwidth\noverall", UNIT_BANDWIDTH, .sort_key = "bandwidth"),
    COLUMN("max_bytes_per_s", "Bandwidth\nmax", UNIT_BANDWIDTH, .spare = SPARE_USEFUL),
};

static void put_group(struct inspection *inspection, struct table *table, enum grouping grouping,
                      const struct speeds *sum)
{
    uint64_t group = ledger_key_of(sum)->first;
    if (grouping == BY_PAIR)
        TABLE_PUT(table, count_cell(group >> 32), count_cell((uint32_t)group));
    else if (grouping == BY_SIZE)
        TABLE_PUT(table, count_cell(group ? UINT64_C(1) << (group - 1) : 0));
    else if (grouping == BY_TAG)
        TABLE_PUT(table, integer_cell((int32_t)group));
    else
        TABLE_PUT(table, communicator_cell(inspection, (uint32_t)group));
    bool has_speed = sum->fastest > 0;
    TABLE_PUT(table, count_cell(sum->messages), count_cell(sum->bytes), time_cell(sum->time),
              time_cell(sum->shortest), ratio_cell((double)sum->time, 1e9 * (double)sum->messages),
              time_cell(sum->longest), time_cell(sum->transfer),
              has_speed ? real_cell(1e9 * sum->slowest) : EMPTY_CELL,
              has_speed ? ratio_cell(1e9 * (double)sum->bytes, (double)sum->transfer) : EMPTY_CELL,
              has_speed ? real_cell(1e9 * sum->fastest) : EMPTY_CELL);
}

bool report_bandwidth(struct inspection *inspection)
{
    struct study *study = inspection->study;
    enum grouping grouping = is_by(inspection->study->query, "pair")   ? BY_PAIR
                             : is_by(inspection->study->query, "tag")  ? BY_TAG
                             : is_by(inspection->study->query, "comm") ? BY_COMMUNICATOR
                                                                       : BY_SIZE;
    struct table table =
        study_table(study, groupings[grouping].columns, grouping == BY_PAIR ? 2 : 1);
    table_add_columns(&table, speed_columns, COUNT_OF(speed_columns));
    if (!table_choose_order(&table, study->query->reverse ? table.columns.items->name : NULL,
                            study->messages))
        return false;
    struct replay replay = inspection_replay(inspection, &bandwidth_inquiry);
    replay.scope.choice = grouping;
    replay_run(&replay);
    void **sums = ledger_sorted(&replay.sums);
    for (size_t i = 0; i < replay.sums.count; i++)
        put_group(inspection, &table, grouping, sums[i]);
    ranking_finish(study, &table, groupings[grouping].heading, 0);
    if (replay.sums.count == 0)
        messages_add(study->messages, SEVERITY_NOTE, "no point-to-point message was paired");
    replay_explain(&replay, study->messages);
    free(sums);
    ledger_clear(&replay.sums);
    return true;
}
