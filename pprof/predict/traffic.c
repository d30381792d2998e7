#include "pprof/predict/traffic.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/order.h"

void traffic_open(struct traffic_state *traffic, struct network *network,
                  const struct network *measured)
{
    *traffic = (struct traffic_state){
        .preview = network->preview,
        .network = network,
        .measured = measured,
        .letters.value_size = sizeof(struct letter),
        .meetings.value_size = sizeof(struct meeting),
        .requests.value_size = sizeof(struct need),
        .epochs = allocate(network->preview->trace->processes.count, sizeof(double)),
    };
}

static void note_mishap(struct traffic_state *traffic, enum mishap kind, struct mishap_tally mishap)
{
    struct mishap_tally *tally = &traffic->mishaps.kinds[kind];
    mishap.count = ++tally->count;
    if (mishap.count == 1 || mishap.time < tally->time)
        *tally = mishap;
}

static void note_end(struct traffic_state *traffic, enum mishap kind, const struct letter *letter,
                     enum side side)
{
    const struct message_end *end = &letter->ends[side];
    uint32_t peer = side == SIDE_SEND ? letter_receiver(letter) : letter_sender(letter);
    note_mishap(traffic, kind,
                (struct mishap_tally){
                    .time = side == SIDE_SEND ? end->begun.measured : end->attended.measured,
                    .thread = end->thread,
                    .node = end->node,
                    .peer = (int32_t)traffic->preview->trace->processes.items[peer].rank,
                    .tag = (int32_t)(ledger_key_of(letter)->second >> 32)});
}

static void drop_meeting(struct traffic_state *traffic, struct meeting *meeting)
{
    if (meeting->begun.all.count < traffic->preview->parties[meeting_party(meeting)].size)
        note_mishap(traffic, MISHAP_NO_MEMBER,
                    (struct mishap_tally){.time = meeting->begun.all.items[0].measured,
                                          .thread = meeting->thread,
                                          .node = meeting->node});
    free(meeting->begun.all.items);
    free(meeting->attended.all.items);
    free(meeting->waiters.items);
    ledger_remove(&traffic->meetings, meeting);
}

void traffic_close(struct traffic_state *traffic)
{
    size_t position = 0;
    for (struct letter *letter; (letter = ledger_next(&traffic->letters, &position));) {
        const struct message_end *ends = letter->ends;
        if (ends[SIDE_SEND].has_begun && !ends[SIDE_RECEIVE].is_attended)
            note_end(traffic, MISHAP_NO_RECEIVE, letter, SIDE_SEND);
        else if (ends[SIDE_RECEIVE].is_attended && !ends[SIDE_SEND].has_begun)
            note_end(traffic, MISHAP_NO_SEND, letter, SIDE_RECEIVE);
    }
    position = 0;
    for (struct meeting *meeting; (meeting = ledger_next(&traffic->meetings, &position));)
        drop_meeting(traffic, meeting);
    ledger_clear(&traffic->letters);
    ledger_clear(&traffic->meetings);
    ledger_clear(&traffic->requests);
    free(traffic->epochs);
    free(traffic->woken.items);
}

static void wake_end(struct traffic_state *traffic, struct message_end *end)
{
    if (end->waiter)
        LIST_APPEND(traffic->woken, end->waiter - 1);
    end->waiter = 0;
}

static void wake_meeting(struct traffic_state *traffic, struct meeting *meeting)
{
    for (size_t i = 0; i < meeting->waiters.count; i++)
        LIST_APPEND(traffic->woken, meeting->waiters.items[i]);
    meeting->waiters.count = 0;
}

void traffic_await(struct traffic_state *traffic, const struct need *need, uint32_t thread)
{
    if (need->kind == NEED_MEETING) {
        LIST_APPEND(traffic_meeting(traffic, need)->waiters, thread);
    } else if (need->kind == NEED_BEGINNING) {
        struct ledger_key key = {traffic->preview->threads[thread].process, 0, need->place};
        *(struct need *)ledger_get(&traffic->requests, &key) =
            (struct need){.kind = NEED_BEGINNING, .place = thread};
    } else {
        traffic_letter(traffic, need)->ends[need->kind != NEED_SEND].waiter = thread + 1;
    }
}

static void dispatch(struct traffic_state *traffic, struct letter *letter, double start)
{
    letter->arrival = network_carry(traffic->network, letter_sender(letter),
                                    letter_receiver(letter), letter->bytes, start);
    letter->is_under_way = true;
}

void traffic_force(struct traffic_state *traffic, struct letter *letter)
{
    dispatch(traffic, letter, letter->ends[SIDE_SEND].begun.predicted);
    letter->was_forced = true;
}

static void judge_send(struct traffic_state *traffic, const struct letter *letter)
{
    const struct message_end *send = &letter->ends[SIDE_SEND],
                             *receive = &letter->ends[SIDE_RECEIVE];
    if (letter->has_returned && receive->has_begun && letter->mode == SEND_STANDARD)
        eager_evidence_add(
            &traffic->evidence[letter_reach(letter, traffic->measured)], letter->bytes,
            (struct send_times){send->attended.measured, letter->returned, receive->begun.measured},
            letter->was_sole_need);
}

void traffic_judge_sends(struct traffic_state *traffic, const struct visit *visit)
{
    for (size_t i = 0; i < visit->needs.count; i++) {
        if (visit->needs.items[i].kind != NEED_SEND)
            continue;
        struct letter *letter = traffic_letter(traffic, &visit->needs.items[i]);
        letter->returned = visit->step->exit;
        letter->has_returned = true;
        letter->was_sole_need = visit->needs.count == 1;
        judge_send(traffic, letter);
    }
}

static void begin_end(struct traffic_state *traffic, const struct visit *visit,
                      struct letter *letter, enum side side)
{
    struct message_end *send = &letter->ends[SIDE_SEND], *receive = &letter->ends[SIDE_RECEIVE];
    struct message_end *own = &letter->ends[side];
    if (own->has_begun)
        return;
    own->has_begun = true;
    own->begun = visit->enter;
    own->thread = visit->thread;
    own->node = visit->step->node;
    wake_end(traffic, &letter->ends[!side]);
    if (side == SIDE_SEND && receive->is_done)
        note_end(traffic, MISHAP_CIRCLE, letter, SIDE_RECEIVE);
    if (side == SIDE_RECEIVE && letter->was_forced)
        note_end(traffic, MISHAP_DEADLOCK, letter, SIDE_SEND);
    if (side == SIDE_RECEIVE)
        judge_send(traffic, letter);
    if (!send->has_begun || letter->is_under_way)
        return;
    if (!letter_awaits_receive(letter, traffic->network)) {
        dispatch(traffic, letter, send->begun.predicted);
    } else if (receive->has_begun) {
        /* A probe has waited out the latency already. */
        const struct link_terms *link =
            &traffic->network->links[letter_reach(letter, traffic->network)];
        double posted = receive->begun.predicted - (letter->was_probed ? link->latency : 0);
        dispatch(traffic, letter, fmax(send->begun.predicted, posted));
    }
}

/* NULL if the trace lacks the other rank. */
static struct letter *letter_for(struct traffic_state *traffic, const struct visit *visit,
                                 const struct action *action)
{
    const struct channel *channel = &action->channel;
    uint32_t peer = preview_process_of(traffic->preview, channel->peer);
    bool sends = action->kind == EVENT_SEND;
    if (peer != NO_INDEX)
        return ledger_get(
            &traffic->letters,
            &(struct ledger_key){
                sends ? two_halves(visit->process, peer) : two_halves(peer, visit->process),
                two_halves((uint32_t)channel->tag, channel->communicator), channel->ordinal});
    if (channel->peer >= 0 && action->kind != EVENT_POST && visit->step->kind != STEP_PROBE)
        note_mishap(traffic, sends ? MISHAP_NO_RECEIVE : MISHAP_NO_SEND,
                    (struct mishap_tally){0, visit->enter.measured, visit->thread,
                                          visit->step->node, channel->peer, channel->tag});
    return NULL;
}

static struct need need_of_letter(struct traffic_state *traffic, struct letter *letter,
                                  enum need_kind kind, uint64_t bytes)
{
    if (!letter)
        return (struct need){.kind = NEED_UNKNOWN};
    letter->holders++;
    return (struct need){
        .place = (size_t)((char *)letter - traffic->letters.rows), .bytes = bytes, .kind = kind};
}

static void entries_add(struct entries *entries, struct instant instant)
{
    entries->latest = instant_later(entries->latest, instant);
    entries->is_sorted = false;
    LIST_APPEND(entries->all, instant);
}

static int compare_measured(const void *first, const void *second)
{
    const struct instant *a = first, *b = second;
    return COMPARE(a->measured, b->measured);
}

struct instant entries_until(struct entries *entries, trace_time limit, struct instant least)
{
    if (entries->latest.measured <= limit)
        return instant_later(entries->latest, least);
    struct instant *all = entries->all.items;
    if (!entries->is_sorted) {
        qsort(all, entries->all.count, sizeof *all, compare_measured);
        for (size_t i = 1; i < entries->all.count; i++)
            all[i] = instant_later(all[i], all[i - 1]);
        entries->is_sorted = true;
    }
    size_t low = 0;
    for (size_t high = entries->all.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].measured <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? instant_later(all[low - 1], least) : least;
}

static void attend(struct traffic_state *traffic, const struct visit *visit,
                   const struct need *need)
{
    if (need->kind == NEED_MEETING) {
        struct meeting *meeting = traffic_meeting(traffic, need);
        entries_add(&meeting->attended, visit->enter);
        if (entries_are_complete(traffic, meeting, &meeting->attended))
            wake_meeting(traffic, meeting);
    } else if (need->kind <= NEED_RECEIVE) {
        struct letter *letter = traffic_letter(traffic, need);
        struct message_end *end = &letter->ends[need->kind];
        end->attended = visit->enter;
        end->is_attended = true;
        if (need->kind == NEED_RECEIVE)
            end->node = visit->step->node, end->thread = visit->thread;
        wake_end(traffic, &letter->ends[!need->kind]);
    }
}

static void release(struct traffic_state *traffic, const struct need *need)
{
    if (need->kind == NEED_MEETING) {
        struct meeting *meeting = traffic_meeting(traffic, need);
        if (--meeting->holders == 0 && entries_are_complete(traffic, meeting, &meeting->begun))
            drop_meeting(traffic, meeting);
    } else if (need->kind <= NEED_ENVELOPE) {
        struct letter *letter = traffic_letter(traffic, need);
        if (need->kind != NEED_ENVELOPE)
            letter->ends[need->kind].is_done = true;
        if (--letter->holders == 0 && letter->ends[SIDE_SEND].is_done &&
            letter->ends[SIDE_RECEIVE].is_done)
            ledger_remove(&traffic->letters, letter);
    }
}

static void add_need(struct traffic_state *traffic, struct visit *visit, struct need need)
{
    attend(traffic, visit, &need);
    LIST_APPEND(visit->needs, need);
}

/* The need is this call's, or that of the call that completes the request. */
static void assign(struct traffic_state *traffic, struct visit *visit, uint64_t request,
                   struct need need)
{
    if (!request) {
        add_need(traffic, visit, need);
        return;
    }
    bool added;
    struct need *kept =
        ledger_enter(&traffic->requests, &(struct ledger_key){visit->process, 0, request}, &added);
    if (!added && kept->kind == NEED_BEGINNING)
        LIST_APPEND(traffic->woken, (uint32_t)kept->place);
    *kept = need;
}

static void begin_send(struct traffic_state *traffic, struct visit *visit,
                       const struct action *action)
{
    const struct manners *manners = &traffic->preview->manners[visit->name];
    struct letter *letter = letter_for(traffic, visit, action);
    bool is_awaited = action->request || !manners->is_immediate;
    if (letter) {
        letter->bytes = action->bytes;
        letter->mode = manners->send_mode;
        begin_end(traffic, visit, letter, SIDE_SEND);
    }
    struct need need = need_of_letter(traffic, letter, NEED_SEND, action->bytes);
    if (is_awaited) {
        assign(traffic, visit, action->request, need);
    } else {
        attend(traffic, visit, &need);
        release(traffic, &need);
    }
}

static void begin_receive(struct traffic_state *traffic, struct visit *visit,
                          const struct action *action)
{
    struct letter *letter = letter_for(traffic, visit, action);
    bool is_probe = visit->step->kind == STEP_PROBE;
    if (letter && is_probe)
        letter->was_probed = true;
    else if (letter)
        begin_end(traffic, visit, letter, SIDE_RECEIVE);
    if (is_probe || (action->kind == EVENT_POST && traffic->preview->manners[visit->name].probes))
        add_need(traffic, visit, need_of_letter(traffic, letter, NEED_ENVELOPE, 0));
    else if (action->kind == EVENT_RECEIVE)
        add_need(traffic, visit, need_of_letter(traffic, letter, NEED_RECEIVE, action->bytes));
}

/* MPI_Start does not say which collective it starts. */
static enum collective_family family_of(const struct manners *manners, enum collective_shape shape)
{
    static const uint8_t of_shape[] = {
        [SHAPE_ONE_TO_ALL] = FAMILY_BCAST,     [SHAPE_ALL_TO_ONE] = FAMILY_REDUCE,
        [SHAPE_ALL_TO_ALL] = FAMILY_ALLREDUCE, [SHAPE_SCAN] = FAMILY_SCAN,
        [SHAPE_NEIGHBOURS] = FAMILY_NEIGHBOUR,
    };
    if (manners->family != FAMILY_COUNT)
        return manners->family;
    return shape < COUNT_OF(of_shape) ? of_shape[shape] : FAMILY_BARRIER;
}

static struct need join_meeting(struct traffic_state *traffic, const struct visit *visit,
                                const struct action *action)
{
    const struct preview *preview = traffic->preview;
    const struct manners *manners = &preview->manners[visit->name];
    uint32_t party = action->channel.communicator;
    if (party == NO_INDEX)
        return (struct need){.kind = NEED_UNKNOWN};
    struct meeting *meeting =
        ledger_get(&traffic->meetings, &(struct ledger_key){party, 0, action->channel.ordinal});
    bool is_rooted = action->shape == SHAPE_ONE_TO_ALL || action->shape == SHAPE_ALL_TO_ONE;
    bool has_two_sides = party < preview->trace->communicators.count &&
                         preview->trace->communicators.items[party].remote_size;
    struct need need = {
        .place = (size_t)((char *)meeting - traffic->meetings.rows),
        .begun = visit->enter,
        .bytes = action->bytes,
        .name = visit->name,
        .kind = NEED_MEETING,
        /* Where the trace does not tell the root, anyone may be needed. */
        .shape = is_rooted && action->channel.peer < 0 ? SHAPE_ALL_TO_ALL : action->shape,
        .family = family_of(manners, action->shape),
        .is_root = is_rooted && preview_process_of(preview, action->channel.peer) == visit->process,
        .stands_by = is_rooted && has_two_sides && action->channel.peer < 0,
    };
    if (manners->closes_epoch && traffic->epochs[visit->process] > need.begun.predicted)
        need.begun.predicted = traffic->epochs[visit->process];
    if (meeting->begun.all.count == 0)
        meeting->thread = visit->thread, meeting->node = visit->step->node;
    meeting->holders++;
    meeting->most_bytes = need.bytes > meeting->most_bytes ? need.bytes : meeting->most_bytes;
    entries_add(&meeting->begun, need.begun);
    if (need.is_root) {
        meeting->has_root = true;
        meeting->root = need.begun;
        meeting->root_bytes = need.bytes;
    }
    if (need.is_root || entries_are_complete(traffic, meeting, &meeting->begun))
        wake_meeting(traffic, meeting);
    return need;
}

static void begin_one_sided(struct traffic_state *traffic, struct visit *visit,
                            const struct action *action)
{
    struct network *network = traffic->network;
    uint32_t own = visit->process,
             target = preview_process_of(traffic->preview, action->channel.peer);
    target = target == NO_INDEX ? own : target;
    double done = network_carry(network, own, target, action->bytes, visit->enter.predicted);
    if (action->fetches)
        done += network->links[network_reach(network, own, target)].latency;
    traffic->epochs[own] = done > traffic->epochs[own] ? done : traffic->epochs[own];
    if (action->request)
        assign(traffic, visit, action->request,
               (struct need){.kind = NEED_TIME, .begun.predicted = done});
}

static bool take_request(struct traffic_state *traffic, const struct visit *visit, uint64_t request,
                         struct need *need)
{
    struct need *kept =
        ledger_find(&traffic->requests, &(struct ledger_key){visit->process, 0, request});
    if (!kept)
        return false;
    ledger_remove(&traffic->requests, kept);
    if (kept->kind == NEED_BEGINNING)
        return false;
    *need = *kept;
    return true;
}

void traffic_claim(struct traffic_state *traffic, const struct visit *visit, struct need *need)
{
    if (take_request(traffic, visit, need->place, need))
        attend(traffic, visit, need);
}

static void complete(struct traffic_state *traffic, struct visit *visit,
                     const struct action *action)
{
    bool has_siblings = traffic->preview->trace->processes.items[visit->process].thread_count > 1;
    struct need need = {.kind = has_siblings ? NEED_BEGINNING : NEED_UNKNOWN,
                        .place = action->request};
    take_request(traffic, visit, action->request, &need);
    visit->bytes += need.bytes;
    if (!action->is_cancelled) {
        add_need(traffic, visit, need);
        return;
    }
    if (need.kind == NEED_SEND && !traffic_letter(traffic, &need)->ends[SIDE_RECEIVE].has_begun)
        traffic_letter(traffic, &need)->ends[SIDE_RECEIVE].is_done = true;
    release(traffic, &need);
}

void traffic_enter(struct traffic_state *traffic, struct visit *visit)
{
    const struct step *step = visit->step;
    visit->name = preview_name_of(traffic->preview, visit->thread, step->node);
    visit->bytes = 0;
    for (const struct action *action = step->actions; action < step->actions + step->action_count;
         action++) {
        visit->bytes += step->kind == STEP_PROBE ? 0 : action->bytes;
        if (action->kind == EVENT_SEND)
            begin_send(traffic, visit, action);
        else if (action->kind == EVENT_POST || action->kind == EVENT_RECEIVE)
            begin_receive(traffic, visit, action);
        else if (action->kind == EVENT_COMPLETE)
            complete(traffic, visit, action);
        else if (action->kind == EVENT_COLLECTIVE)
            assign(traffic, visit, action->request, join_meeting(traffic, visit, action));
        else
            begin_one_sided(traffic, visit, action);
    }
    if (traffic->preview->manners[visit->name].closes_epoch)
        add_need(
            traffic, visit,
            (struct need){.kind = NEED_TIME, .begun.predicted = traffic->epochs[visit->process]});
}

void traffic_leave(struct traffic_state *traffic, struct visit *visit)
{
    for (size_t i = 0; i < visit->needs.count; i++)
        release(traffic, &visit->needs.items[i]);
    visit->needs.count = 0;
}
