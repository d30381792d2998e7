#include "pprof/replay/scanner.h"

#include <stdlib.h>

/* Threads take turns, the one that is furthest behind first, so that few operations are pending. */
#define EVENTS_IN_A_TURN 256

struct scanner {
    struct trace_reader *reader;
    const struct trace_node *nodes;
    uint32_t thread;
    trace_time start, end; /* of the entries that it takes */
    trace_time least_exit; /* of the calls that it takes */
    trace_time now;
    bool missed_a_call; /* that was entered before the start, and lasts into the scope */

    /* The outermost MPI call that is open. */
    size_t depth; /* 0 if there is none */
    trace_time enter;
    uint32_t node;
    LIST(struct operation) operations;
};

static void note_operation(struct matcher *matcher, struct scanner *scanner,
                           const struct event *event)
{
    LIST_RESERVE(scanner->operations, scanner->operations.count + 1);
    struct operation *operation = &scanner->operations.items[scanner->operations.count++];
    *operation = (struct operation){
        .enter = scanner->enter,
        .time = event->time,
        .thread = scanner->thread,
        .node = scanner->node,
        .poster = scanner->thread,
        .call = NO_INDEX,
        .probe = NO_INDEX,
        .kind = event->kind,
        .variety = event->variety,
        .flags = event->request ? OPERATION_BEGUN : OPERATION_BEGUN | OPERATION_ENDED,
        .peer = -1,
        .request = event->request,
    };
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) {
        operation->peer = event->message.peer;
        operation->tag = event->message.tag;
        operation->communicator = event->message.communicator;
        operation->ordinal = event->message.ordinal;
        operation->bytes = event->message.bytes;
        if (event->kind == EVENT_RECEIVE)
            operation->flags =
                OPERATION_ENDED | (event->flags & EVENT_WAS_POSTED ? 0 : OPERATION_BEGUN);
    } else if (event->kind == EVENT_COMPLETE) {
        operation->flags =
            OPERATION_ENDED | (event->flags & EVENT_CANCELLED ? OPERATION_CANCELLED : 0);
    } else if (event->kind == EVENT_COLLECTIVE) {
        operation->peer = event->collective.peer;
        operation->communicator = event->collective.communicator;
        operation->ordinal = event->collective.ordinal;
        operation->bytes = event->collective.sent;
        operation->bytes_received = event->collective.received;
    } else if (event->kind == EVENT_FILE) {
        const char *name = matcher->inquiry->transfer ? event->file.name : "";
        operation->file = map_index(&matcher->files, name, strlen(name));
        operation->offset = event->file.offset;
        operation->bytes = event->file.bytes;
    }
}

/* Gives the call to each operation that it may have waited for. */
static void add_call(struct matcher *matcher, struct scanner *scanner, trace_time exit, bool probes)
{
    uint32_t index = calls_add(&matcher->calls, &(struct call){.enter = scanner->enter,
                                                               .exit = exit,
                                                               .thread = scanner->thread,
                                                               .node = scanner->node,
                                                               .holders = 1});
    uint32_t *holders = &matcher->calls.all.items[index].holders;
    for (size_t i = 0; i < scanner->operations.count; i++) {
        struct operation *operation = &scanner->operations.items[i];
        if (operation->flags & OPERATION_ENDED)
            operation->call = index;
        else if (probes)
            operation->probe = index;
        else
            continue;
        ++*holders;
    }
    if (probes && *holders == 1)
        matcher_probe(matcher, scanner->thread, index);
    else
        calls_release(&matcher->calls, index);
}

static void end_call(struct matcher *matcher, struct scanner *scanner, trace_time exit)
{
    if (scanner->enter < scanner->start) {
        scanner->missed_a_call |= exit >= matcher->harvest.scope->from;
    } else if (exit >= scanner->least_exit) {
        enum call_role role = matcher->roster->roles[scanner->nodes[scanner->node].name];
        if (matcher->inquiry->wait && exit > scanner->enter &&
            (role == ROLE_PROBES || (role == ROLE_BLOCKS && scanner->operations.count)))
            add_call(matcher, scanner, exit, role == ROLE_PROBES);
        for (size_t i = 0; i < scanner->operations.count; i++) {
            scanner->operations.items[i].exit = exit;
            matcher_add(matcher, &scanner->operations.items[i]);
        }
    }
    scanner->operations.count = 0;
}

/* False once the scanner has passed its end. */
static bool scan_events(struct matcher *matcher, struct scanner *scanner,
                        const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count; event++) {
        if (!scanner->depth) {
            if (event->time >= scanner->end)
                return false;
            scanner->enter = event->time;
            scanner->node = event->node;
        }
        if (event->kind == EVENT_ENTER) {
            scanner->depth += scanner->depth || scanner->nodes[event->node].is_mpi;
        } else if (event->kind == EVENT_LEAVE) {
            if (scanner->depth && --scanner->depth == 0)
                end_call(matcher, scanner, event->time);
        } else if (event->kind >= EVENT_SEND && event->kind <= EVENT_ONE_SIDED) {
            note_operation(matcher, scanner, event);
            /* Another tool's trace may have messages without calls. */
            if (!scanner->depth)
                end_call(matcher, scanner, event->time);
        }
    }
    return true;
}

/* False, with the scanner closed, once there is no more. */
static bool take_turn(struct matcher *matcher, struct scanner *scanner)
{
    const struct trace *trace = matcher->roster->trace;
    /* Starting early keeps the entries that only mark the reader's edge out of the block. */
    if (!scanner->reader)
        scanner->reader = trace_reader_open(
            trace, scanner->thread, scanner->start > 0 ? scanner->start - 1 : 0, trace->end);
    for (size_t done = 0, count; done < EVENTS_IN_A_TURN; done += count) {
        const struct event *events;
        count = trace_reader_next(scanner->reader, &events);
        if (count == 0 || !scan_events(matcher, scanner, events, count)) {
            trace_reader_close(scanner->reader);
            free(scanner->operations.items);
            return false;
        }
        scanner->now = events[count - 1].time;
    }
    return true;
}

/* Goes back in growing steps until it finds the entry of the call that the scanner missed. */
static void look_back(struct matcher *matcher, struct scanner scanner)
{
    trace_time from = matcher->harvest.scope->from;
    while (scanner.missed_a_call && scanner.start > 0) {
        trace_time step = from - scanner.start + 1;
        scanner = (struct scanner){.nodes = scanner.nodes,
                                   .thread = scanner.thread,
                                   .start = step < scanner.start ? scanner.start - step : 0,
                                   .end = scanner.start,
                                   .least_exit = from};
        while (take_turn(matcher, &scanner))
            continue;
    }
}

static void sift_down(struct scanner **heap, size_t count)
{
    for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->now < heap[child]->now;
        if (heap[at]->now <= heap[child]->now)
            return;
        struct scanner *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

void scan_block(struct matcher *matcher, const struct block *block)
{
    const struct trace *trace = matcher->roster->trace;
    struct scanner *scanners = allocate(trace->threads.count, sizeof *scanners);
    struct scanner **heap = allocate(trace->threads.count, sizeof(struct scanner *));
    size_t count = 0;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        scanners[i] = (struct scanner){
            .nodes = thread->nodes, .thread = i, .start = block->start, .end = block->end};
        if (thread->start < block->end && thread->end >= block->start)
            heap[count++] = &scanners[i];
    }
    while (count > 0) {
        if (!take_turn(matcher, heap[0])) {
            if (block->is_first)
                look_back(matcher, *heap[0]);
            heap[0] = heap[--count];
        }
        sift_down(heap, count);
    }
    free(heap);
    free(scanners);
}
