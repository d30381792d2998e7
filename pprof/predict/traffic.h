/* The messages and collectives that are under way in a replay, and what each call needs of them. */
#ifndef PPROF_PREDICT_TRAFFIC_H
#define PPROF_PREDICT_TRAFFIC_H

#include "pprof/predict/eager.h"
#include "pprof/predict/network.h"
#include "pprof/predict/script.h"

/* One moment, as it was and as it would be. */
struct instant {
    trace_time measured;
    double predicted;
};

/* The later of the two, on each of the two clocks. */
static inline struct instant instant_later(struct instant a, struct instant b)
{
    return (struct instant){a.measured > b.measured ? a.measured : b.measured,
                            a.predicted > b.predicted ? a.predicted : b.predicted};
}

enum side {
    SIDE_SEND,
    SIDE_RECEIVE,
};

struct message_end {
    struct instant begun;
    struct instant attended; /* the entry of the call that completes it */
    uint32_t thread, node;
    uint32_t waiter; /* a thread, plus 1 */
    bool has_begun, is_attended, is_done;
};

struct letter {
    struct message_end ends[2];
    double arrival; /* predicted, once it is under way */
    uint64_t bytes;
    trace_time returned; /* measured, from the call that completed the send */
    uint32_t holders;
    uint8_t mode;
    bool is_under_way, was_probed;
    bool has_returned;
    bool was_sole_need; /* of that call */
    bool was_forced;    /* under way, to end a deadlock */
};

/* Once sorted, each also has the latest predicted time of those before it. */
struct entries {
    LIST(struct instant) all;
    struct instant latest;
    bool is_sorted;
};

struct meeting {
    struct entries begun, attended;
    struct instant root;
    uint64_t root_bytes, most_bytes;
    LIST(uint32_t) waiters;
    uint32_t holders;
    uint32_t thread, node; /* of the first member */
    bool has_root;
};

enum need_kind {
    NEED_SEND, /* these two are also sides */
    NEED_RECEIVE,
    NEED_ENVELOPE,
    NEED_MEETING,
    NEED_TIME,      /* a predicted one, in `begun` */
    NEED_BEGINNING, /* of a request, on another thread */
    NEED_UNKNOWN,   /* something outside the trace, so that the call keeps its time */
};

struct need {
    size_t place; /* of the letter or meeting in its ledger; or the request */
    struct instant begun;
    uint64_t bytes;
    uint32_t name; /* of the routine that began it */
    uint8_t kind, shape, family;
    bool is_root, stands_by;
};

/* A step that has been entered. */
struct visit {
    const struct step *step;
    uint32_t thread, process, name;
    struct instant enter;
    uint64_t bytes; /* of all its operations */
    LIST(struct need) needs;
};

enum mishap {
    MISHAP_NO_RECEIVE,
    MISHAP_NO_SEND,
    MISHAP_NO_MEMBER,
    MISHAP_CIRCLE,   /* a receive that its own send had to wait for */
    MISHAP_DEADLOCK, /* a send that only the new eager limit makes wait */
    MISHAP_COUNT,
};

struct mishaps {
    struct mishap_tally {
        uint64_t count;
        trace_time time; /* of the first, as is the rest */
        uint32_t thread, node;
        int32_t peer, tag;
    } kinds[MISHAP_COUNT];
};

struct traffic_state {
    const struct preview *preview;
    struct network *network; /* that carries the messages */
    struct ledger letters, meetings, requests;
    double *epochs;       /* for each process, when its one-sided operations are complete */
    LIST(uint32_t) woken; /* threads that may be able to go on */
    struct mishaps mishaps;

    const struct network *measured; /* which says where the ranks were */
    struct eager_evidence evidence[REACH_COUNT];
};

void traffic_open(struct traffic_state *traffic, struct network *network,
                  const struct network *measured);

/* Adds what is left over to the mishaps. */
void traffic_close(struct traffic_state *traffic);

/* Begins the operations of the visit's step, and lists its needs. */
void traffic_enter(struct traffic_state *traffic, struct visit *visit);
void traffic_leave(struct traffic_state *traffic, struct visit *visit);

/* Adds to the evidence, now or when the receives begin. Call it before leaving. */
void traffic_judge_sends(struct traffic_state *traffic, const struct visit *visit);

/* Has the thread woken when there is news of the need. */
void traffic_await(struct traffic_state *traffic, const struct need *need, uint32_t thread);

/* Turns a NEED_BEGINNING into what the request needs, if it has begun by now. */
void traffic_claim(struct traffic_state *traffic, const struct visit *visit, struct need *need);

/* Sends a message off without waiting for its receive. */
void traffic_force(struct traffic_state *traffic, struct letter *letter);

static inline struct letter *traffic_letter(const struct traffic_state *traffic,
                                            const struct need *need)
{
    return (struct letter *)(traffic->letters.rows + need->place);
}

static inline struct meeting *traffic_meeting(const struct traffic_state *traffic,
                                              const struct need *need)
{
    return (struct meeting *)(traffic->meetings.rows + need->place);
}

/* These are processes. */
static inline uint32_t letter_sender(const struct letter *letter)
{
    return (uint32_t)(ledger_key_of(letter)->first >> 32);
}

static inline uint32_t letter_receiver(const struct letter *letter)
{
    return (uint32_t)ledger_key_of(letter)->first;
}

static inline enum reach letter_reach(const struct letter *letter, const struct network *network)
{
    return network_reach(network, letter_sender(letter), letter_receiver(letter));
}

static inline bool letter_awaits_receive(const struct letter *letter, const struct network *network)
{
    return letter->mode == SEND_SYNCHRONOUS ||
           (letter->mode == SEND_STANDARD &&
            letter->bytes > network->links[letter_reach(letter, network)].eager_limit);
}

static inline uint32_t meeting_party(const struct meeting *meeting)
{
    return (uint32_t)ledger_key_of(meeting)->first;
}

static inline bool entries_are_complete(const struct traffic_state *traffic,
                                        const struct meeting *meeting,
                                        const struct entries *entries)
{
    return entries->all.count >= traffic->preview->parties[meeting_party(meeting)].processes.count;
}

/* The latest of those that were measured no later than `limit`, and `least`. */
struct instant entries_until(struct entries *entries, trace_time limit, struct instant least);

#endif
