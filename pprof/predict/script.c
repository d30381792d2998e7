#include "pprof/predict/script.h"

#include <stdlib.h>
#include <string.h>

/* Steps that are read ahead to find a post's receive. */
#define LOOK_AHEAD 512

/* Threads take turns, so their buffers are cold. Reading several batches at once pays for that. */
#define STEPS_AT_ONCE 128
#define STEPS_IN_ALL 16384
#define PREFETCH_DISTANCE 256

/* A longer gap between two polls holds work, unless the poll took longer still. */
#define LONGEST_IDLE_GAP_NS 2000

struct mark {
    trace_time time;
    double work;
    uint64_t event;
};

struct queued_step {
    struct step step;
    uint64_t first_action;
};

/* Polls or probes from one place, with no communication in between. */
struct series {
    uint32_t node; /* NO_INDEX if there is none */
    struct mark start, end;
    trace_time last_length;
};

struct script {
    struct preview *preview;
    struct thread_preview *thread;
    struct ledger *distant_receives; /* of its process */
    struct trace_reader *reader;     /* NULL at the end */
    struct pacer pacer;
    struct mark now;
    double work_given; /* to earlier steps */
    bool has_siblings;
    trace_time last_moment;

    /* The outermost MPI call that is open. */
    size_t depth;
    uint32_t call_node;
    struct mark call_start;
    uint64_t call_actions; /* the number of its first */

    struct series series;
    bool is_waiting, is_idle; /* in a timer that waits, or between two parallel regions */
    struct mark wait_start;

    /* Actions are numbered from the thread's start. */
    LIST(struct queued_step) steps;
    size_t next_step, steps_at_once;
    LIST(struct action) actions;
    uint64_t actions_dropped, actions_checked;
    struct ledger posts;       /* an unresolved one's request to its number */
    struct ledger joint_calls; /* a name to its count so far */
};

static const struct manners *manners_at(const struct script *script, uint32_t node)
{
    return &script->preview->manners[script->pacer.nodes[node].name];
}

static uint64_t action_count(const struct script *script)
{
    return script->actions_dropped + script->actions.count;
}

static struct action *action_at(const struct script *script, uint64_t number)
{
    return &script->actions.items[number - script->actions_dropped];
}

static struct mark after_event(const struct script *script)
{
    return (struct mark){script->now.time, script->now.work, script->now.event + 1};
}

static void add_step(struct script *script, enum step_kind kind, uint32_t node, struct mark start,
                     struct mark end, uint64_t actions)
{
    LIST_APPEND(script->steps, (struct queued_step){{.enter = start.time,
                                                     .exit = end.time,
                                                     .work = start.work - script->work_given,
                                                     .first_event = start.event,
                                                     .end_event = end.event,
                                                     .action_count = (uint32_t)actions,
                                                     .node = node,
                                                     .kind = kind},
                                                    script->call_actions});
    script->work_given = end.work;
    script->is_idle = false;
}

static struct channel *distant_receive(struct script *script, uint64_t request)
{
    bool added;
    struct ledger_key key = {.first = request};
    struct channel *channel = ledger_enter(script->distant_receives, &key, &added);
    if (added)
        *channel = (struct channel){.peer = -1};
    return channel;
}

/* False for the second post of a request, as MPI_Imrecv makes. */
static bool post(struct script *script, struct action *action)
{
    struct ledger_key key = {.first = action->request};
    const struct channel *distant = ledger_find(script->distant_receives, &key);
    if (distant) {
        action->channel = *distant;
        return true;
    }
    bool added;
    uint64_t *number = ledger_enter(&script->posts, &key, &added);
    if (added)
        *number = action_count(script);
    action->is_unresolved = true;
    return added;
}

static bool resolve_post(struct script *script, uint64_t request, struct channel channel)
{
    struct ledger_key key = {.first = request};
    uint64_t *number = ledger_find(&script->posts, &key);
    if (!number)
        return false;
    action_at(script, *number)->channel = channel;
    action_at(script, *number)->is_unresolved = false;
    ledger_remove(&script->posts, number);
    return true;
}

static void add_action(struct script *script, const struct event *event)
{
    struct action action = {.channel.peer = -1, .request = event->request, .kind = event->kind};
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) {
        action.channel = (struct channel){event->message.peer, event->message.tag,
                                          event->message.communicator, event->message.ordinal};
        action.bytes = event->message.bytes;
    } else if (event->kind == EVENT_COLLECTIVE || event->kind == EVENT_ONE_SIDED) {
        uint32_t communicator = event->collective.communicator;
        uint64_t sent = event->collective.sent, received = event->collective.received;
        action.channel = (struct channel){
            event->collective.peer, 0,
            communicator < script->preview->trace->communicators.count ? communicator : NO_INDEX,
            event->collective.ordinal};
        action.bytes = sent > received ? sent : received;
        action.shape = event->variety;
        action.fetches = received > 0;
    }
    action.is_cancelled = event->kind == EVENT_COMPLETE && event->flags & EVENT_CANCELLED;
    if (event->kind == EVENT_POST && !post(script, &action))
        return;
    if (action.is_cancelled && resolve_post(script, event->request, action.channel))
        return;
    if (event->kind == EVENT_RECEIVE && !resolve_post(script, event->request, action.channel) &&
        event->flags & EVENT_WAS_POSTED && !script->preview->is_done)
        *distant_receive(script, event->request) = action.channel;
    LIST_APPEND(script->actions, action);
}

/* For a call such as MPI_Win_fence, if every rank that makes it makes it equally often. */
static void add_joint_call(struct script *script)
{
    uint32_t name = script->pacer.nodes[script->call_node].name;
    uint32_t party = preview_party_of_name(script->preview, name);
    if (script->preview->is_done && script->preview->parties[party].is_uneven)
        return;
    uint64_t *count = ledger_get(&script->joint_calls, &(struct ledger_key){name, 0, 0});
    LIST_APPEND(script->actions, (struct action){.channel = {-1, 0, party, (*count)++},
                                                 .kind = EVENT_COLLECTIVE,
                                                 .shape = SHAPE_BARRIER});
}

static void abandon_series(struct script *script)
{
    if (script->series.node != NO_INDEX && !script->preview->is_done)
        script->thread->nodes[script->series.node].abandoned++;
    script->series.node = NO_INDEX;
}

static void count_gap(struct script *script)
{
    if (script->preview->is_done)
        return;
    struct node_preview *node = &script->thread->nodes[script->series.node];
    trace_time gap = script->call_start.time - script->series.end.time;
    node->gaps++;
    node->long_gaps += gap > LONGEST_IDLE_GAP_NS && gap > script->series.last_length;
}

static void extend_series(struct script *script, const struct manners *manners)
{
    struct series *series = &script->series;
    if (series->node == script->call_node && manners->polls) {
        count_gap(script);
    } else {
        abandon_series(script);
        *series = (struct series){.node = script->call_node, .start = script->call_start};
        script->thread->nodes[series->node].series += !script->preview->is_done;
    }
    series->end = after_event(script);
    series->last_length = series->end.time - script->call_start.time;
}

/* For a call that communicates. Returns where its step starts. */
static struct mark end_series(struct script *script, uint64_t actions)
{
    struct series series = script->series;
    const struct manners *manners = manners_at(script, series.node);
    bool is_wait = !manners->polls || script->thread->nodes[series.node].spins;
    enum event_kind next = actions ? action_at(script, script->call_actions)->kind : EVENT_CALL;
    if (series.node == script->call_node) {
        count_gap(script);
        script->series.node = NO_INDEX;
        return is_wait ? series.start : script->call_start;
    }
    if (manners->probes && (next == EVENT_RECEIVE || next == EVENT_POST)) {
        script->series.node = NO_INDEX;
        if (is_wait)
            add_step(script, STEP_PROBE, series.node, series.start, series.end, 1);
    }
    abandon_series(script);
    return script->call_start;
}

static void end_call(struct script *script, const struct event *event)
{
    const struct manners *manners = manners_at(script, script->call_node);
    bool is_in_span = event->time >= script->thread->from && event->time <= script->thread->to;
    bool is_cut = event->kind == EVENT_LEAVE && event->flags & EVENT_AT_EDGE;
    if (is_cut && event->time >= script->last_moment &&
        !script->pacer.nodes[script->call_node].ends_mpi) {
        script->thread->open_call = script->call_node;
        script->thread->open_since = script->call_start.time;
    }
    if (manners->is_collective && is_in_span && action_count(script) == script->call_actions)
        add_joint_call(script);
    uint64_t actions = action_count(script) - script->call_actions;
    if (actions || (manners->closes_epoch && is_in_span)) {
        struct mark start =
            script->series.node == NO_INDEX ? script->call_start : end_series(script, actions);
        add_step(script, STEP_CALL, script->call_node, start, after_event(script), actions);
        script->call_actions = action_count(script);
    } else if ((manners->polls || manners->probes) && is_in_span) {
        extend_series(script, manners);
    }
}

static void add_thread_step(struct script *script, enum step_kind kind, struct mark start)
{
    abandon_series(script);
    add_step(script, kind, script->pacer.node, start, script->now, 0);
}

/* A timer that waits may have others inside it, such as the tasks that a barrier runs. */
static void end_wait(struct script *script)
{
    if (script->is_waiting)
        add_thread_step(script, STEP_WAIT, script->wait_start);
    script->is_waiting = false;
}

static void begin_wait(struct script *script)
{
    if (!script->depth && !script->is_waiting &&
        manners_at(script, script->pacer.node)->awaits_threads) {
        script->is_waiting = true;
        script->wait_start = after_event(script);
    }
}

static void take_thread_event(struct script *script, enum thread_action action)
{
    if (action == THREAD_FORKS || action == THREAD_ENDS)
        add_thread_step(script, STEP_SIGNAL, script->now);
    else if (action == THREAD_BEGINS || action == THREAD_JOINS)
        add_thread_step(script, STEP_WAIT, script->is_idle ? script->wait_start : script->now);
    if (action == THREAD_ENDS) {
        script->is_idle = true;
        script->wait_start = script->now;
    }
}

static void begin_call(struct script *script, uint32_t node)
{
    script->call_node = node;
    script->call_start = script->now;
}

static void take_operation(struct script *script, const struct event *event)
{
    if (event->time != script->now.time || event->kind == EVENT_FILE)
        return;
    add_action(script, event);
    /* Another tool's trace may have messages without calls. */
    if (!script->depth) {
        end_wait(script);
        begin_call(script, event->node);
        end_call(script, event);
    }
}

static void advance(struct script *script, trace_time time)
{
    if (!script->preview->is_done)
        script->thread->nodes[script->pacer.node].time += time - script->now.time;
    script->now.work += pacer_advance(&script->pacer, time);
    script->now.time = time;
}

static void take_event(struct script *script, const struct event *event)
{
    advance(script, time_within(event->time, script->now.time, script->thread->to));
    if (event->kind == EVENT_ENTER) {
        end_wait(script);
        if (!script->depth && script->pacer.nodes[event->node].is_mpi)
            begin_call(script, event->node);
        script->depth += script->depth || script->pacer.nodes[event->node].is_mpi;
    } else if (event->kind == EVENT_LEAVE) {
        end_wait(script);
        if (script->depth && --script->depth == 0)
            end_call(script, event);
    } else if (event->kind >= EVENT_SEND && event->kind <= EVENT_ONE_SIDED) {
        take_operation(script, event);
    } else if (event->kind == EVENT_THREAD && script->has_siblings && !script->depth &&
               !script->is_waiting) {
        take_thread_event(script, event->variety);
    }
    pacer_follow(&script->pacer, event);
    if (script->has_siblings)
        begin_wait(script);
    script->now.event++;
}

static void read_on(struct script *script)
{
    const struct event *events;
    size_t count = trace_reader_next(script->reader, &events);
    for (size_t i = 0; i < count; i++)
        take_event(script, &events[i]);
    if (count)
        return;
    trace_reader_close(script->reader);
    script->reader = NULL;
    if (script->thread->leads)
        advance(script, script->thread->to);
    add_thread_step(script, STEP_END, script->now);
}

struct script *script_open(struct preview *preview, uint32_t thread, struct pace pace)
{
    const struct trace *trace = preview->trace;
    const struct trace_thread *source = &trace->threads.items[thread];
    struct thread_preview *counted = &preview->threads[thread];
    const struct trace_process *process = &trace->processes.items[counted->process];
    bool may_be_cut = !process->is_whole && counted->leads && source->end <= preview->to;
    size_t share = STEPS_IN_ALL / trace->threads.count;
    struct script *script = allocate(1, sizeof *script);
    *script = (struct script){
        .preview = preview,
        .thread = counted,
        .distant_receives = &preview->distant_receives[counted->process],
        .reader = trace_reader_open(trace, thread, preview->from, preview->to),
        .pacer = {.nodes = source->nodes, .pace = pace, .now = counted->from},
        .now.time = counted->from,
        .has_siblings = process->thread_count > 1,
        .last_moment = may_be_cut ? source->end : INT64_MAX,
        .series.node = NO_INDEX,
        .steps_at_once = share < STEPS_AT_ONCE ? share : STEPS_AT_ONCE,
        .posts.value_size = sizeof(uint64_t),
        .joint_calls.value_size = sizeof(uint64_t),
    };
    /* A thread that begins later waits to be started. */
    if (!counted->leads && source->start > counted->from) {
        struct mark start = script->now;
        script->now.time = script->pacer.now =
            time_within(source->start, counted->from, counted->to);
        add_thread_step(script, STEP_WAIT, start);
    }
    return script;
}

void script_close(struct script *script)
{
    if (!script)
        return;
    trace_reader_close(script->reader);
    free(script->steps.items);
    free(script->actions.items);
    ledger_clear(&script->posts);
    ledger_clear(&script->joint_calls);
    free(script);
}

/* Drops the steps that have been given out, once they are the larger part. */
static void make_room(struct script *script)
{
    size_t left = script->steps.count - script->next_step;
    if (script->next_step == 0 || left > script->next_step)
        return;
    struct queued_step *steps = script->steps.items;
    uint64_t kept = left ? steps[script->next_step].first_action : script->call_actions;
    memmove(steps, steps + script->next_step, left * sizeof *steps);
    script->steps.count = left;
    script->next_step = 0;
    script->actions.count -= kept - script->actions_dropped;
    if (script->actions.count)
        memmove(script->actions.items, action_at(script, kept),
                script->actions.count * sizeof *script->actions.items);
    script->actions_dropped = kept;
}

/* Whether the next step is there, and its posts know their messages or never will. */
static bool next_is_ready(struct script *script)
{
    size_t queued = script->steps.count - script->next_step;
    if (!queued)
        return false;
    const struct queued_step *next = &script->steps.items[script->next_step];
    uint64_t end = next->first_action + next->step.action_count;
    for (; script->actions_checked < end; script->actions_checked++) {
        const struct action *action = action_at(script, script->actions_checked);
        if (!action->is_unresolved)
            continue;
        if (script->reader && (queued < LOOK_AHEAD || script->preview->is_done))
            return false;
        resolve_post(script, action->request, action->channel);
        distant_receive(script, action->request);
    }
    return true;
}

const struct step *script_next(struct script *script)
{
    static const struct action none;
    while (!next_is_ready(script)) {
        if (!script->reader)
            return NULL;
        make_room(script);
        size_t wanted = script->steps.count + script->steps_at_once;
        do
            read_on(script);
        while (script->reader && script->steps.count < wanted);
    }
    struct queued_step *next = &script->steps.items[script->next_step++];
    next->step.actions = next->step.action_count ? action_at(script, next->first_action) : &none;
    __builtin_prefetch((const char *)next + PREFETCH_DISTANCE);
    __builtin_prefetch((const char *)next->step.actions + PREFETCH_DISTANCE);
    return &next->step;
}
