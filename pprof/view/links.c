/* The route `links`: messages, collectives, waits and file transfers in a scene. Where there are
 * more than can be told apart, it gives the longest. */
#include <math.h>
#include <stdlib.h>

#include "pprof/replay/extent.h"
#include "pprof/replay/waits.h"
#include "pprof/view/longest.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

#define USUAL_MOST 500
#define HIGHEST_MOST 20000
#define MEMBERS_FOR_A_LINK 8

enum link_kind {
    LINK_MESSAGE,
    LINK_COLLECTIVE,
    LINK_WAIT,
    LINK_TRANSFER,
    LINK_KIND_COUNT
};

/* An inquiry has no state of its own, and this one stays in the process. */
static struct {
    const struct scene *scene;
    double least_bytes, tag;  /* -1 for any */
    bool *takes_communicator; /* NULL for any */
} wanted;

static bool overlaps(trace_time from, trace_time to)
{
    return from < wanted.scene->to && to >= wanted.scene->from;
}

static bool is_shown(uint32_t thread)
{
    return wanted.scene->row_of[thread] != NO_INDEX;
}

static void record(struct harvest *harvest, enum link_kind kind, trace_time length,
                   const void *bytes, size_t size)
{
    ENCODE_UINTS(&harvest->records, kind, length > 0 ? length : 0);
    encode_bytes(&harvest->records, bytes, size);
}

static bool passes_filter(const struct harvest *harvest, const struct message *message)
{
    return (double)message->bytes >= wanted.least_bytes &&
           (wanted.tag < 0 || message->tag == wanted.tag) &&
           (!wanted.takes_communicator ||
            (message->communicator < harvest->trace->communicators.count &&
             wanted.takes_communicator[message->communicator]));
}

/* One within a row has no line. */
static void note_message(struct harvest *harvest, const struct message *message)
{
    const uint32_t *rows = wanted.scene->row_of;
    if (message->fate == MESSAGE_ARRIVED && overlaps(message->sent, message->received) &&
        rows[message->sender] != rows[message->receiver] && passes_filter(harvest, message))
        record(harvest, LINK_MESSAGE, message->received - message->sent, message, sizeof *message);
}

struct joint {
    struct extent extent;
    struct operation first;
    uint64_t bytes;
    int32_t root;
};

/* When the first of a row's threads entered, and the last left. */
struct joint_row {
    trace_time enter, exit;
    uint32_t thread, count;
};

static void note_collective(struct harvest *harvest, const struct collective *collective)
{
    struct joint joint = {.first = *collective->members, .root = -1};
    struct joint_row rows[MOST_SCENE_ROWS];
    size_t row_count = wanted.scene->rows.count, shown = 0;
    memset(rows, 0, row_count * sizeof *rows);
    for (size_t i = 0; i < collective->count; i++) {
        const struct operation *member = &collective->members[i];
        extent_add(&joint.extent, member);
        joint.bytes += member->bytes;
        joint.root = member->peer > joint.root ? member->peer : joint.root;
        if (!is_shown(member->thread) || !(member->flags & OPERATION_ENDED))
            continue;
        struct joint_row *row = &rows[wanted.scene->row_of[member->thread]];
        if (row->count++ == 0 || member->enter < row->enter) {
            row->enter = member->enter;
            row->thread = member->thread;
        }
        row->exit = member->exit > row->exit ? member->exit : row->exit;
        shown++;
    }
    if (!shown || !overlaps(joint.extent.first_enter, joint.extent.last_exit))
        return;
    struct buffer bytes = {0};
    WIRE_PUT(&bytes, joint);
    buffer_append(&bytes, rows, row_count * sizeof *rows);
    record(harvest, LINK_COLLECTIVE, joint.extent.last_exit - joint.extent.first_enter, bytes.bytes,
           bytes.size);
    buffer_free(&bytes);
}

static void note_wait(struct harvest *harvest, const struct wait *wait)
{
    if (is_shown(wait->thread) && overlaps(wait->from, wait->until))
        record(harvest, LINK_WAIT, wait->until - wait->from, wait, sizeof *wait);
}

static void note_transfer(struct harvest *harvest, const struct operation *transfer,
                          const char *file)
{
    if (!is_shown(transfer->thread) || !(transfer->flags & OPERATION_ENDED) ||
        !overlaps(transfer->enter, transfer->exit))
        return;
    struct buffer bytes = {0};
    WIRE_PUT(&bytes, *transfer);
    wire_put_text(&bytes, file);
    record(harvest, LINK_TRANSFER, transfer->exit - transfer->enter, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

static void take_records(void *state, struct cursor records)
{
    struct longest *found = state;
    while (cursor_left(&records)) {
        uint64_t kind = decode_uint(&records), length = decode_uint(&records);
        longest_add(&found[kind], (trace_time)length, decode_bytes(&records));
    }
}

static void put_message(struct inspection *inspection, struct table *table, struct cursor in)
{
    struct message message;
    WIRE_TAKE(&in, message);
    scene_put_thread(wanted.scene, table, message.sender);
    scene_put_thread(wanted.scene, table, message.receiver);
    TABLE_PUT(table, moment(message.sent), moment(message.received), moment(message.posted),
              count_cell(message.bytes), integer_cell(message.tag),
              communicator_cell(inspection, message.communicator));
}

static void put_collective(struct inspection *inspection, struct table *table, struct cursor in)
{
    struct joint joint;
    WIRE_TAKE(&in, joint);
    struct buffer rows = {0};
    for (size_t i = 0; cursor_left(&in); i++) {
        struct joint_row row;
        WIRE_TAKE(&in, row);
        const struct trace_thread *thread = inspected_thread(inspection, row.thread);
        if (row.count)
            buffer_printf(&rows, "%s%s %u.%u %.9f %.9f", rows.size ? "," : "",
                          wanted.scene->rows.items[i].name, thread->rank, thread->number,
                          seconds_of(row.enter), seconds_of(row.exit));
    }
    TABLE_PUT(table, routine_cell(inspection, joint.first.thread, joint.first.node),
              communicator_cell(inspection, joint.first.communicator),
              count_cell(joint.extent.members),
              joint.root >= 0 ? integer_cell(joint.root) : EMPTY_CELL, count_cell(joint.bytes),
              moment(joint.extent.first_enter), moment(joint.extent.last_enter),
              moment(joint.extent.last_exit),
              count_cell(inspected_thread(inspection, joint.extent.last_thread)->rank),
              text_cell(pool_take_text(&table->pool, &rows)));
}

static void put_wait(struct inspection *inspection, struct table *table, struct cursor in)
{
    struct wait wait;
    WIRE_TAKE(&in, wait);
    scene_put_thread(wanted.scene, table, wait.thread);
    scene_put_thread(wanted.scene, table, wait.cause);
    TABLE_PUT(table, moment(wait.from), moment(wait.until), text_cell(pattern_names[wait.pattern]),
              routine_cell(inspection, wait.thread, wait.node));
}

static void put_transfer(struct inspection *inspection, struct table *table, struct cursor in)
{
    struct operation transfer;
    WIRE_TAKE(&in, transfer);
    scene_put_thread(wanted.scene, table, transfer.thread);
    TABLE_PUT(table, moment(transfer.enter), moment(transfer.exit),
              routine_cell(inspection, transfer.thread, transfer.node),
              text_cell(wire_take_text(&in)),
              transfer.offset >= 0 ? integer_cell(transfer.offset) : EMPTY_CELL,
              count_cell(transfer.bytes));
}

static const struct {
    const char *name, *columns;
    void (*put)(struct inspection *inspection, struct table *table, struct cursor in);
} kinds[LINK_KIND_COUNT] = {
    [LINK_MESSAGE] = {"messages",
                      "src_row,src,src_thread,dst_row,dst,dst_thread,send_s,recv_s,post_s,bytes,"
                      "tag,comm",
                      put_message},
    [LINK_COLLECTIVE] = {"collectives",
                         "name,comm,ranks,root,bytes_sent,first_enter_s,last_enter_s,last_exit_s,"
                         "last_rank,members",
                         put_collective},
    [LINK_WAIT] = {"waits",
                   "row,rank,thread,cause_row,cause_rank,cause_thread,from_s,to_s,pattern,name",
                   put_wait},
    [LINK_TRANSFER] = {"transfers", "row,rank,thread,from_s,to_s,name,file,offset,bytes",
                       put_transfer},
};

static void put_findings(struct exchange *exchange, struct inspection *inspection,
                         struct longest *found)
{
    for (size_t kind = 0; kind < LINK_KIND_COUNT; kind++) {
        struct table table = exchange_table(exchange, kinds[kind].name, kinds[kind].columns);
        longest_settle(&found[kind]);
        for (size_t i = 0; i < found[kind].things.count; i++)
            kinds[kind].put(inspection, &table, buffer_cursor(&found[kind].things.items[i].record));
        table_finish(&table);
    }
    struct table table = exchange_table(exchange, "totals", "messages,collectives,waits,transfers");
    for (size_t kind = 0; kind < LINK_KIND_COUNT; kind++) {
        TABLE_PUT(&table, count_cell(found[kind].seen));
        longest_free(&found[kind]);
    }
    table_finish(&table);
}

static void choose_communicators(struct exchange *exchange, struct inspection *inspection)
{
    const char *label = request_value(exchange->request, "comm");
    size_t count = inspection->trace.communicators.count;
    wanted.takes_communicator = label ? pool_allocate(&exchange->pool, count, sizeof(bool)) : NULL;
    for (uint32_t i = 0; label && i < count; i++)
        wanted.takes_communicator[i] = strcasestr(communicator_cell(inspection, i).text, label);
}

void answer_links(struct exchange *exchange, const struct scene *scene)
{
    static const struct inquiry inquiry = {.name = "view links",
                                           .message = note_message,
                                           .collective = note_collective,
                                           .wait = note_wait,
                                           .transfer = note_transfer,
                                           .has_many_records = true};
    size_t most = USUAL_MOST;
    wanted.scene = scene;
    wanted.least_bytes = wanted.tag = -1;
    if (!exchange_count(exchange, "most", HIGHEST_MOST, &most) ||
        !exchange_number(exchange, "bytes", 0, 1e18, &wanted.least_bytes) ||
        !exchange_number(exchange, "tag", 0, INT32_MAX, &wanted.tag))
        return;
    struct inspection inspection = {.study = &exchange->run->study, .trace = *scene->trace};
    choose_communicators(exchange, &inspection);
    size_t rows = scene->rows.count > MEMBERS_FOR_A_LINK ? scene->rows.count : MEMBERS_FOR_A_LINK;
    struct longest found[LINK_KIND_COUNT] = {
        [LINK_MESSAGE].most = most,
        [LINK_COLLECTIVE].most = 1 + most * MEMBERS_FOR_A_LINK / 4 / rows,
        [LINK_WAIT].most = 2 * most,
        [LINK_TRANSFER].most = most,
    };
    struct replay replay = {.trace = scene->trace,
                            .inquiry = &inquiry,
                            .scope = {.from = scene->from, .to = scene->to},
                            .state = found,
                            .take = take_records};
    replay_run(&replay);
    ledger_clear(&replay.sums);
    put_findings(exchange, &inspection, found);
    put_forks(exchange, scene, most);
    free(inspection.communicator_labels.items);
}
