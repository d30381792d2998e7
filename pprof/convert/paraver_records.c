#include "pprof/convert/paraver_records.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/format/encode.h"
#include "pprof/convert/paraver_types.h"
#include "pprof/util/progress.h"
#include "pprof/util/units.h"

#define LINES_BETWEEN_SIGNS_OF_LIFE 65536

/* A root and its communicator may come on separate lines. Times here are 1 more, or 0 for none. */
struct rank_state {
    uint64_t requests;
    trace_time root_at, collective_at;
    uint64_t collective[2];
};

struct scan {
    struct paraver_trace *trace;
    LIST(int64_t) numbers; /* of the line */
    struct buffer record;
    struct rank_state *ranks;
    struct map channels, collectives; /* to how many there have been */
    struct map flushes;               /* a thread, to 1 more than when it began one */
    trace_time last_start, last_end;
    int64_t running_applications;
    size_t bad_lines, first_bad_line;
};

uint32_t paraver_communicator(const struct paraver_trace *trace, uint32_t rank, int64_t number)
{
    int64_t key[] = {trace->header.tasks.items[rank].application + 1, number};
    uint32_t index = map_find(&trace->communicators, key, sizeof key);
    return index == NO_INDEX ? NO_INDEX : *(uint32_t *)map_value(&trace->communicators, index);
}

int32_t paraver_root(const struct paraver_trace *trace, uint32_t communicator, uint64_t ordinal)
{
    uint64_t key[] = {communicator, ordinal};
    uint32_t index = map_find(&trace->roots, key, sizeof key);
    return index == NO_INDEX ? -1 : *(int32_t *)map_value(&trace->roots, index);
}

static bool split_numbers(struct scan *scan, struct span line)
{
    scan->numbers.count = 0;
    for (int64_t number; paraver_take_number(&line, &number);) {
        LIST_APPEND(scan->numbers, number);
        line = span_trim(line);
        if (line.at == line.end)
            return true;
        if (*line.at++ != ':')
            return false;
    }
    return line.at == line.end;
}

/* From a CPU, application, task and thread. */
static bool take_thread(const struct scan *scan, const int64_t *numbers, uint64_t *thread)
{
    const struct paraver_header *header = &scan->trace->header;
    uint32_t rank;
    if (!paraver_rank(header, numbers[1], numbers[2], &rank) || numbers[3] < 1 ||
        numbers[3] > header->tasks.items[rank].threads)
        return false;
    *thread = (uint64_t)rank << 32 | (uint64_t)(numbers[3] - 1);
    return true;
}

static bool take_time(const struct scan *scan, int64_t number, trace_time *time)
{
    return number >= 0 && !__builtin_mul_overflow(number, scan->trace->header.unit, time) &&
           *time <= LATEST_TIME;
}

static void note_period(struct scan *scan, trace_time start, trace_time end)
{
    scan->last_start = start > scan->last_start ? start : scan->last_start;
    scan->last_end = end > scan->last_end ? end : scan->last_end;
}

static void put_record(struct scan *scan, uint64_t thread, trace_time time, enum paraver_item item,
                       const int64_t *numbers, size_t count)
{
    buffer_clear(&scan->record);
    encode_uint(&scan->record, item);
    for (size_t i = 0; i < count; i++)
        encode_int(&scan->record, numbers[i]);
    if (scan->record.failed)
        out_of_memory();
    sorter_add(&scan->trace->records, (struct sort_key){thread, (uint64_t)time}, scan->record.bytes,
               scan->record.size);
}

static bool read_state(struct scan *scan, const int64_t *numbers, size_t count)
{
    uint64_t thread;
    trace_time start, end;
    if (count != 7 || !take_thread(scan, numbers, &thread) ||
        !take_time(scan, numbers[4], &start) || !take_time(scan, numbers[5], &end) || end < start)
        return false;
    note_period(scan, start, end);
    if (end > start)
        put_record(scan, thread, start, ITEM_STATE, (int64_t[]){end, numbers[6]}, 2);
    return true;
}

static void note_collective(struct scan *scan, uint32_t rank, trace_time time, int64_t type,
                            int64_t value)
{
    struct rank_state *state = &scan->ranks[rank];
    if (type == TYPE_COLLECTIVE_COMMUNICATOR) {
        uint32_t key[] = {rank, paraver_communicator(scan->trace, rank, value)};
        state->collective[0] = key[1];
        state->collective[1] = (*(uint64_t *)map_get(&scan->collectives, key, sizeof key))++;
        state->collective_at = time + 1;
    } else if (value) {
        state->root_at = time + 1;
    }
    if (state->root_at && state->root_at == state->collective_at) {
        *(uint32_t *)map_get(&scan->trace->roots, state->collective, sizeof state->collective) =
            rank;
        state->root_at = state->collective_at = 0;
    }
}

static void note_flush(struct scan *scan, uint64_t thread, trace_time time, bool begins)
{
    trace_time *began = map_get(&scan->flushes, &thread, sizeof thread);
    if (!begins && *began && *began - 1 <= time)
        put_record(scan, thread, *began - 1, ITEM_FLUSH, (int64_t[]){time - (*began - 1)}, 1);
    *began = begins ? time + 1 : 0;
}

static bool read_events(struct scan *scan, const int64_t *numbers, size_t count)
{
    uint64_t thread;
    trace_time time;
    if (count < 7 || count % 2 == 0 || !take_thread(scan, numbers, &thread) ||
        !take_time(scan, numbers[4], &time))
        return false;
    note_period(scan, time, time);
    for (size_t i = 5; i < count; i += 2) {
        int64_t type = numbers[i], value = numbers[i + 1];
        if (type == TYPE_COLLECTIVE_COMMUNICATOR || type == TYPE_COLLECTIVE_IS_ROOT)
            note_collective(scan, (uint32_t)(thread >> 32), time, type, value);
        else if (type == TYPE_FLUSH)
            note_flush(scan, thread, time, value != 0);
        else if (type == TYPE_APPLICATION)
            scan->running_applications += value ? 1 : -1;
        else if (type == TYPE_FIRST_FIELD + FIELD_FLAGS)
            scan->trace->builder->is_ours = true;
    }
    put_record(scan, thread, time, ITEM_EVENTS, numbers + 5, count - 5);
    return true;
}

/* The logical times are those of the calls that send and post. The physical receive is the arrival.
 */
static bool read_message(struct scan *scan, const int64_t *numbers, size_t count)
{
    uint64_t sender, receiver;
    trace_time sent, posted, arrived;
    if (count != 14 || !take_thread(scan, numbers, &sender) ||
        !take_thread(scan, numbers + 6, &receiver) || !take_time(scan, numbers[4], &sent) ||
        !take_time(scan, numbers[10], &posted) || !take_time(scan, numbers[11], &arrived) ||
        numbers[12] < 0)
        return false;
    /* A simulator lets a message arrive before it is asked for. */
    arrived = arrived > posted ? arrived : posted;
    note_period(scan, sent, sent > arrived ? sent : arrived);
    int64_t from = (int64_t)(sender >> 32), to = (int64_t)(receiver >> 32);
    int64_t tag = (int32_t)numbers[13], channel[] = {from, to, tag};
    int64_t ordinal = (*(int64_t *)map_get(&scan->channels, channel, sizeof channel))++;
    int64_t request = (int64_t)++scan->ranks[to].requests;
    put_record(scan, sender, sent, ITEM_SEND, (int64_t[]){0, to, tag, numbers[12], ordinal}, 5);
    if (posted < arrived)
        put_record(scan, receiver, posted, ITEM_POST, &request, 1);
    put_record(scan, receiver, arrived, ITEM_RECEIVE,
               (int64_t[]){request, from, tag, numbers[12], ordinal}, 5);
    return true;
}

static void define_communicator(struct paraver_trace *trace, const int64_t key[2], int64_t size,
                                int64_t remote_size)
{
    const uint32_t *first_ranks = trace->header.first_ranks.items;
    const char *name =
        label_of_value(&trace->labels, TYPE_FIRST_FIELD + FIELD_COMMUNICATOR, key[1]);
    if (!name && key[1] == 1 && size == first_ranks[key[0]] - first_ranks[key[0] - 1])
        name = "MPI_COMM_WORLD";
    *(uint32_t *)map_get(&trace->communicators, key, 2 * sizeof *key) = builder_communicator(
        trace->builder, name ? name : "", (uint64_t)size, (uint64_t)remote_size);
    *(int64_t *)map_get(&trace->sizes, key, 2 * sizeof *key) = size;
}

/* An application, a number, and then a size and the members, or the two sides and their leaders. */
static bool read_communicator(struct scan *scan, bool has_two_sides)
{
    struct paraver_trace *trace = scan->trace;
    const int64_t *numbers = scan->numbers.items;
    size_t count = scan->numbers.count;
    if (count < 3 || numbers[0] < 1 || (uint64_t)numbers[0] >= trace->header.first_ranks.count ||
        (has_two_sides ? count != 6 : (uint64_t)numbers[2] != count - 3))
        return false;
    int64_t sizes[] = {numbers[2], 0};
    for (size_t side = 0; has_two_sides && side < 2; side++) {
        int64_t key[] = {numbers[0], numbers[2 + 2 * side]};
        sizes[side] = *(int64_t *)map_get(&trace->sizes, key, sizeof key);
    }
    define_communicator(trace, numbers, sizes[0], sizes[1]);
    return true;
}

static bool read_line(struct scan *scan, struct span line)
{
    if (line.at == line.end || *line.at == '#')
        return true;
    char kind = *line.at++;
    if (!span_take(&line, ":") || !split_numbers(scan, line))
        return false;
    switch (kind) {
    case '1':
        return read_state(scan, scan->numbers.items, scan->numbers.count);
    case '2':
        return read_events(scan, scan->numbers.items, scan->numbers.count);
    case '3':
        return read_message(scan, scan->numbers.items, scan->numbers.count);
    case 'c':
    case 'C':
        return read_communicator(scan, false);
    case 'i':
    case 'I':
        return read_communicator(scan, true);
    default:
        return kind == '4'; /* an old record of a collective, which its events repeat */
    }
}

/* Its last number may lack digits, unless the trace has reached its end. */
static bool read_unended_line(struct scan *scan, struct span line)
{
    trace_time length = scan->trace->header.length, time;
    bool reaches_end = scan->last_end >= length;
    struct span rest = line;
    if (split_numbers(scan, rest))
        for (size_t i = 5; i < scan->numbers.count; i++)
            reaches_end |= take_time(scan, scan->numbers.items[i], &time) && time == length;
    return reaches_end && read_line(scan, line);
}

static void settle_length(struct scan *scan, const char *problem)
{
    struct paraver_trace *trace = scan->trace;
    struct messages *messages = trace->builder->messages;
    const char *path = trace->builder->path;
    trace_time stated = trace->length = trace->header.length;
    struct readable whole = readable_seconds(1e-9 * (double)stated);
    if (!problem && scan->last_start < stated && scan->running_applications > 0 &&
        scan->last_end < stated)
        problem = "is cut short";
    if (problem) {
        trace->length = scan->last_start;
        messages_add(messages, SEVERITY_DAMAGE, "%s %s; reports cover its first %s of %s", path,
                     problem, readable_seconds(1e-9 * (double)trace->length).text, whole.text);
    } else if (scan->last_end > stated || scan->last_end < stated - stated / 100) {
        trace->length = scan->last_end > stated ? scan->last_end : stated;
        messages_add(messages, SEVERITY_WARNING,
                     "the records of %s end at %s, but its header gives a length of %s", path,
                     readable_seconds(1e-9 * (double)scan->last_end).text, whole.text);
    }
}

void paraver_read_records(struct paraver_trace *trace, struct lines *lines)
{
    struct scan scan = {
        .trace = trace,
        .ranks = allocate(trace->header.tasks.count, sizeof *scan.ranks),
        .channels.value_size = sizeof(int64_t),
        .collectives.value_size = sizeof(uint64_t),
        .flushes.value_size = sizeof(trace_time),
    };
    trace->communicators.value_size = trace->roots.value_size = sizeof(uint32_t);
    trace->sizes.value_size = sizeof(int64_t);
    bool is_cut = false;
    for (struct span line; !trace->records.error && lines_next(lines, &line);) {
        if (lines->is_unended && span_size(line))
            is_cut = lines->problem || !read_unended_line(&scan, line);
        else if (!read_line(&scan, line) && scan.bad_lines++ == 0)
            scan.first_bad_line = lines->number;
        if (lines->number % LINES_BETWEEN_SIGNS_OF_LIFE == 0)
            progress_show(lines_position(lines) >> 20, lines->size >> 20, "MiB");
    }
    if (scan.bad_lines)
        messages_add(trace->builder->messages, SEVERITY_DAMAGE,
                     "%s:%zu: this is no valid record of the trace; left out %zu such line%s",
                     trace->builder->path, scan.first_bad_line, scan.bad_lines,
                     plural(scan.bad_lines));
    settle_length(&scan, lines->problem ? lines->problem : is_cut ? "is cut short" : NULL);
    free(scan.numbers.items);
    free(scan.ranks);
    buffer_free(&scan.record);
    map_clear(&scan.channels);
    map_clear(&scan.collectives);
    map_clear(&scan.flushes);
}
