/* Corrects what is left of the differences between clocks, once for each trace.
 *
 * A first pass finds by how much the worst arrival is early; usually none is. A second takes the
 * arrivals that a shift of a few times that could make early, and is repeated with a wider bound if
 * the shifts outgrow it. */
#include <stdlib.h>

#include "pprof/replay/amortise.h"
#include "pprof/replay/roster.h"

#define BOUND_OVER_SHIFT 4
#define SHORTEST_HOLD 10000000
#define HOLDS_IN_A_TRACE 1000
#define MOST_ARRIVALS_HELD ((size_t)1 << 21)

struct earliness {
    trace_time worst;
    uint64_t count;
};

static void add_earliness(void *sum, const void *added)
{
    struct earliness *to = sum;
    const struct earliness *from = added;
    to->worst = from->worst > to->worst ? from->worst : to->worst;
    to->count += from->count;
}

static uint32_t clock_of(const struct harvest *harvest, uint32_t thread)
{
    return harvest->trace->processes.items[harvest->roster->processes[thread]].clock;
}

/* The scope's choice is the bound, or 0 in the first pass. */
static void record(struct harvest *harvest, const struct passage *departures,
                   size_t departure_count, const struct passage *arrivals, size_t arrival_count)
{
    if (departure_count == 0 || arrival_count == 0)
        return;
    const struct passage *last = departures, *first = arrivals;
    bool crosses = false;
    for (size_t i = 0; i < departure_count; i++) {
        last = departures[i].time > last->time ? &departures[i] : last;
        crosses |= departures[i].clock != arrivals->clock;
    }
    for (size_t i = 0; i < arrival_count; i++) {
        first = arrivals[i].time < first->time ? &arrivals[i] : first;
        crosses |= arrivals[i].clock != arrivals->clock;
    }
    /* What one clock shows has happened, whatever the routine promises. */
    trace_time slack = first->time - last->time;
    if (!crosses || (slack < 0 && first->clock == last->clock))
        return;
    if (slack < 0)
        add_earliness(ledger_get(&harvest->sums, &(struct ledger_key){0}),
                      &(struct earliness){-slack, 1});
    if (harvest->scope->choice && slack <= (trace_time)harvest->scope->choice) {
        encode_uint(&harvest->records, departure_count);
        encode_uint(&harvest->records, arrival_count);
        buffer_append(&harvest->records, departures, departure_count * sizeof *departures);
        buffer_append(&harvest->records, arrivals, arrival_count * sizeof *arrivals);
    }
}

static void record_message(struct harvest *harvest, const struct message *message)
{
    if (message->fate == MESSAGE_ARRIVED)
        record(harvest, &(struct passage){message->sent, clock_of(harvest, message->sender)}, 1,
               &(struct passage){message->received, clock_of(harvest, message->receiver)}, 1);
}

/* Where counts differ from rank to rank, some pairs may exchange nothing and need not meet. */
static bool joins_every_pair(const struct trace *trace, const struct operation *member)
{
    uint32_t name = trace->threads.items[member->thread].nodes[member->node].name;
    const char *routine = catalog_name(&trace->run->catalog, name)->text;
    return !strcasestr(routine, "alltoallv") && !strcasestr(routine, "alltoallw") &&
           !strcasestr(routine, "MPI_Start");
}

static void record_collective(struct harvest *harvest, const struct collective *collective)
{
    const struct operation *members = collective->members;
    enum collective_shape shape = members->variety;
    if (shape > SHAPE_ALL_TO_ALL ||
        (shape != SHAPE_BARRIER && !joins_every_pair(harvest->trace, members)) ||
        members->communicator >= harvest->trace->communicators.count ||
        harvest->trace->communicators.items[members->communicator].remote_size)
        return;
    struct passage *departures = allocate(2 * collective->count, sizeof *departures);
    struct passage *arrivals = departures + collective->count;
    size_t departure_count = 0, arrival_count = 0;
    for (const struct operation *member = members; member < members + collective->count; member++) {
        bool is_root = member->peer == (int64_t)harvest->trace->threads.items[member->thread].rank;
        bool gives = shape == SHAPE_ONE_TO_ALL ? is_root : shape == SHAPE_BARRIER || member->bytes;
        bool takes =
            shape == SHAPE_ALL_TO_ONE ? is_root : shape == SHAPE_BARRIER || member->bytes_received;
        uint32_t clock = clock_of(harvest, member->thread);
        if (gives)
            departures[departure_count++] = (struct passage){member->enter, clock};
        if (takes && (member->flags & OPERATION_ENDED))
            arrivals[arrival_count++] = (struct passage){member->exit, clock};
    }
    record(harvest, departures, departure_count, arrivals, arrival_count);
    free(departures);
}

static const struct inquiry causality_inquiry = {.name = "causality",
                                                 .message = record_message,
                                                 .collective = record_collective,
                                                 .sum_size = sizeof(struct earliness),
                                                 .add_sums = add_earliness};

struct correction {
    struct amortiser amortiser;
    struct earliness earliness;
    LIST(struct passage) passages;
};

static void take_gates(void *state, struct cursor records)
{
    struct correction *correction = state;
    while (cursor_left(&records)) {
        size_t departures = decode_uint(&records), arrivals = decode_uint(&records);
        struct passage *passages = LIST_RESERVE(correction->passages, departures + arrivals);
        wire_take(&records, passages, (departures + arrivals) * sizeof *passages);
        amortiser_require(&correction->amortiser, passages, departures, passages + departures,
                          arrivals);
    }
}

/* An arrival is known once its departure has been read, which is at most the worst earliness
 * later. A pending collective may hold an older one, unless it is never going to be complete. */
static bool advance(void *state, struct headway headway)
{
    struct correction *correction = state;
    trace_time known = headway.read_until;
    if (known < END_OF_TIME)
        known -= correction->earliness.worst;
    if (headway.settled < known && correction->amortiser.arrivals.count < MOST_ARRIVALS_HELD)
        known = headway.settled;
    amortiser_advance(&correction->amortiser, known);
    return true;
}

/* Without a correction it only measures. */
static struct earliness pass_over(const struct trace *trace, struct correction *correction,
                                  trace_time bound)
{
    struct replay replay = {.trace = trace,
                            .inquiry = &causality_inquiry,
                            .scope = {.to = END_OF_TIME, .choice = (uint64_t)bound},
                            .state = correction,
                            .take = correction ? take_gates : NULL,
                            .advance = correction ? advance : NULL};
    replay_run(&replay);
    struct earliness earliness =
        *(struct earliness *)ledger_get(&replay.sums, &(struct ledger_key){0});
    ledger_clear(&replay.sums);
    return earliness;
}

void trace_restore_causality(struct trace *trace)
{
    size_t clocks = 0;
    bool differ = false;
    for (size_t i = 0; i < trace->processes.count; i++) {
        uint32_t clock = trace->processes.items[i].clock;
        clocks = clock >= clocks ? clock + (size_t)1 : clocks;
        differ |= clock != trace->processes.items->clock;
    }
    struct correction correction = {0};
    if (differ)
        correction.earliness = pass_over(trace, NULL, 0);
    if (correction.earliness.count == 0)
        return;

    trace_time hold = trace->end / HOLDS_IN_A_TRACE, bound;
    correction.amortiser.largest_shift = correction.earliness.worst;
    do {
        trace_time shift = correction.amortiser.largest_shift;
        bound = shift < LAST_MOMENT / BOUND_OVER_SHIFT ? BOUND_OVER_SHIFT * shift : LAST_MOMENT;
        amortiser_free(&correction.amortiser);
        correction.amortiser = amortiser_new(clocks, hold > SHORTEST_HOLD ? hold : SHORTEST_HOLD);
        pass_over(trace, &correction, bound);
    } while (correction.amortiser.largest_shift >= bound);
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct amortised_clock *clock =
            &correction.amortiser.clocks[trace->processes.items[i].clock];
        trace_correct(trace, i, clock->knots.items, clock->knots.count);
    }
    amortiser_free(&correction.amortiser);
    free(correction.passages.items);
}
