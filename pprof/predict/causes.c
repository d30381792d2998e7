#include "pprof/predict/causes.h"

static const struct cause none = {.state = CAUSE_NONE}, missing = {.state = CAUSE_MISSING};

static struct cause cause_of_letter(const struct letter *letter, const struct visit *visit,
                                    const struct need *need, const struct network *network)
{
    const struct message_end *send = &letter->ends[SIDE_SEND];
    const struct message_end *receive = &letter->ends[SIDE_RECEIVE];
    if (!send->has_begun)
        return missing;
    /* A probe that returned before the send must have found another message, or none. */
    if (need->kind == NEED_ENVELOPE)
        return send->begun.measured > visit->step->exit
                   ? none
                   : (struct cause){CAUSE_KNOWN, send->begun, 0};
    if (!letter_awaits_receive(letter, network) || letter->was_forced)
        return need->kind == NEED_SEND ? none
                                       : (struct cause){CAUSE_KNOWN, send->begun, letter->bytes};
    if (!receive->has_begun)
        return missing;
    return (struct cause){CAUSE_KNOWN, instant_later(send->begun, receive->begun), letter->bytes};
}

/* Nobody can have waited for a member that came after they had left. That is all that a trace tells
 * of who needs whom in a scan or among neighbours. */
static struct cause earlier_members(const struct traffic_state *traffic, struct meeting *meeting,
                                    struct entries *entries, const struct visit *visit,
                                    struct instant own)
{
    return (struct cause){entries_are_complete(traffic, meeting, entries) ? CAUSE_KNOWN
                                                                          : CAUSE_PARTLY_KNOWN,
                          entries_until(entries, visit->step->exit, own), meeting->most_bytes};
}

static struct cause cause_of_meeting(const struct traffic_state *traffic, const struct visit *visit,
                                     const struct need *need, const struct network *network)
{
    struct meeting *meeting = traffic_meeting(traffic, need);
    if (need->stands_by)
        return none;
    if (need->shape != SHAPE_ONE_TO_ALL && need->shape != SHAPE_ALL_TO_ONE)
        return earlier_members(traffic, meeting, &meeting->begun, visit, need->begun);

    uint32_t party = meeting_party(meeting);
    uint64_t size = traffic->preview->parties[party].size;
    bool has_all_blocks = need->is_root && need->family == FAMILY_SCATTER && size;
    bool is_eager = need->bytes / (has_all_blocks ? size : 1) <=
                    network->links[network_party_reach(network, party)].eager_limit;
    bool only_gives = need->is_root == (need->shape == SHAPE_ONE_TO_ALL);
    if (only_gives && is_eager)
        return none;
    if (need->is_root)
        return earlier_members(traffic, meeting, &meeting->begun, visit, need->begun);
    if (!meeting->has_root)
        return missing;
    if (meeting->root.measured > visit->step->exit)
        return none;
    return (struct cause){CAUSE_KNOWN,
                          is_eager ? meeting->root : instant_later(meeting->root, need->begun),
                          meeting->root_bytes};
}

struct cause cause_of(const struct traffic_state *traffic, const struct visit *visit,
                      const struct need *need, const struct network *network)
{
    if (need->kind <= NEED_ENVELOPE)
        return cause_of_letter(traffic_letter(traffic, need), visit, need, network);
    if (need->kind == NEED_MEETING)
        return cause_of_meeting(traffic, visit, need, network);
    return need->kind == NEED_TIME ? none : missing;
}

struct cause attention_to(const struct traffic_state *traffic, const struct visit *visit,
                          const struct need *need)
{
    if (need->kind == NEED_MEETING) {
        struct meeting *meeting = traffic_meeting(traffic, need);
        return earlier_members(traffic, meeting, &meeting->attended, visit, visit->enter);
    }
    if (need->kind > NEED_RECEIVE)
        return none;
    const struct message_end *other = &traffic_letter(traffic, need)->ends[!need->kind];
    if (!other->is_attended)
        return missing;
    return other->attended.measured > visit->step->exit
               ? none
               : (struct cause){CAUSE_KNOWN, other->attended, 0};
}
