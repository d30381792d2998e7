#include "pprof/convert/paraver_thread.h"

#include <stdlib.h>

#include "pprof/convert/paraver_types.h"

#define KEY_OF_STATES ((uint64_t)1 << 62)
#define KEY_OF_MPI (KEY_OF_STATES + 1)
/* Above those of messages. */
#define FIRST_COLLECTIVE_REQUEST ((uint64_t)1 << 40)

static const struct paraver_trace *trace_of(const struct paraver_thread *thread)
{
    return thread->meanings->trace;
}

static void add(struct paraver_thread *thread, struct event event, const char *text)
{
    event.time = thread->moment.time;
    track_add(&thread->track, event, text);
}

static void hide_state(struct paraver_thread *thread, trace_time time)
{
    if (thread->shows_state)
        track_leave(&thread->track, time, KEY_OF_STATES, 0);
    thread->shows_state = false;
}

static void show_state(struct paraver_thread *thread)
{
    if (thread->shows_state || thread->is_in_mpi || thread->state == STATE_RUNNING ||
        thread->state_end <= thread->moment.time || trace_of(thread)->builder->is_ours)
        return;
    track_enter(&thread->track, thread->moment.time, name_of_state(thread->meanings, thread->state),
                KEY_OF_STATES, thread->has_shown_state ? EVENT_NO_CALL : 0);
    thread->shows_state = thread->has_shown_state = true;
}

static void change_state(struct paraver_thread *thread)
{
    const struct moment *moment = &thread->moment;
    trace_time length = trace_of(thread)->length;
    hide_state(thread, moment->time);
    if (thread->state == STATE_RUNNING && thread->state_end > moment->time)
        thread->running_time -= thread->state_end - moment->time;
    thread->state = moment->state;
    thread->state_end = moment->state_end < length ? moment->state_end : length;
    thread->has_shown_state = false;
    if (thread->state == STATE_RUNNING)
        thread->running_time += thread->state_end - moment->time;
}

static bool may_post(const struct paraver_thread *thread)
{
    struct routine routine = thread->call.routine;
    return thread->is_in_mpi && (routine.is_immediate || routine.class == ROUTINE_START);
}

/* Gives the moment's receives, and with `all` also the rest. */
static void add_transfers(struct paraver_thread *thread, bool all)
{
    struct moment *moment = &thread->moment;
    size_t kept = 0;
    for (size_t i = 0; i < moment->transfers.count; i++) {
        struct event event = moment->transfers.items[i];
        if (!all && event.kind != EVENT_RECEIVE) {
            moment->transfers.items[kept++] = event;
            continue;
        }
        if (event.kind == EVENT_POST && !may_post(thread))
            continue;
        if (event.kind == EVENT_POST)
            pending_put(&thread->posted, event.request, &event, 0);
        if (event.kind == EVENT_RECEIVE && pending_take(&thread->posted, event.request).is_open)
            event.flags = EVENT_WAS_POSTED;
        add(thread, event, NULL);
    }
    moment->transfers.count = kept;
}

static void take_detail(struct paraver_thread *thread, struct typed_value detail)
{
    struct mpi_details *call = &thread->call;
    struct event *event = &call->event;
    if (detail.type == TYPE_COLLECTIVE_COMMUNICATOR) {
        uint32_t communicator = paraver_communicator(trace_of(thread), thread->rank, detail.value);
        field_set(event, FIELD_COMMUNICATOR, communicator);
        field_set(event, FIELD_ORDINAL,
                  (*(int64_t *)map_get(thread->collectives, &communicator, sizeof communicator))++);
        call->has_communicator = true;
    } else if (detail.type == TYPE_COLLECTIVE_SENT) {
        field_set(event, FIELD_SENT, detail.value);
    } else if (detail.type == TYPE_COLLECTIVE_RECEIVED) {
        field_set(event, FIELD_RECEIVED, detail.value);
    } else if (detail.type == TYPE_ONE_SIDED_TARGET && event->kind == EVENT_ONE_SIDED) {
        uint32_t application = trace_of(thread)->header.tasks.items[thread->rank].application, rank;
        if (detail.value < INT32_MAX &&
            paraver_rank(&trace_of(thread)->header, application + 1, detail.value + 1, &rank))
            event->one_sided.peer = (int32_t)rank;
    } else if ((detail.type == TYPE_FILE_BYTES || detail.type == TYPE_ONE_SIDED_BYTES) &&
               detail.value > 0) {
        field_set(event, FIELD_BYTES, detail.value);
        field_set(event, call->routine.variety == FILE_READ ? FIELD_RECEIVED : FIELD_SENT,
                  detail.value);
        call->has_bytes = true;
    }
}

static void begin_call(struct paraver_thread *thread, struct routine routine)
{
    struct event event = {.kind = EVENT_CALL};
    if (routine.class == ROUTINE_COLLECTIVE)
        event = (struct event){.kind = EVENT_COLLECTIVE, .variety = routine.variety};
    else if (routine.class == ROUTINE_ONE_SIDED)
        event = (struct event){.kind = EVENT_ONE_SIDED, .one_sided.peer = -1};
    else if (routine.class == ROUTINE_FILE)
        event = (struct event){.kind = EVENT_FILE, .variety = routine.variety, .file.offset = -1};
    thread->call = (struct mpi_details){.routine = routine, .event = event};
    thread->is_in_mpi = true;
}

static void end_call(struct paraver_thread *thread)
{
    struct mpi_details *call = &thread->call;
    struct event *event = &call->event;
    if (event->kind == EVENT_COLLECTIVE) {
        /* The first communicator holds all the application's tasks. */
        if (!call->has_communicator)
            take_detail(thread, (struct typed_value){TYPE_COLLECTIVE_COMMUNICATOR, 1});
        bool has_root = event->variety == SHAPE_ONE_TO_ALL || event->variety == SHAPE_ALL_TO_ONE;
        event->collective.peer =
            has_root ? paraver_root(trace_of(thread), event->collective.communicator,
                                    event->collective.ordinal)
                     : -1;
        if (call->routine.is_immediate)
            event->request = FIRST_COLLECTIVE_REQUEST + (uint64_t)thread->moment.time;
    }
    if (event->kind == EVENT_COLLECTIVE || event->kind == EVENT_FILE ||
        (event->kind == EVENT_ONE_SIDED && call->has_bytes))
        add(thread, *event, "(unknown)");
    track_leave(&thread->track, thread->moment.time, KEY_OF_MPI, 0);
    thread->is_in_mpi = false;
}

static void take_mpi(struct paraver_thread *thread, struct typed_value value)
{
    if (thread->is_in_mpi)
        end_call(thread);
    if (!value.value)
        return;
    struct timer_meaning timer = meaning_of_value(thread->meanings, value.type, value.value);
    track_enter(&thread->track, thread->moment.time, timer.name, KEY_OF_MPI, 0);
    begin_call(thread, timer.routine);
    add_transfers(thread, true);
}

static void take_timer(struct paraver_thread *thread, struct typed_value value, bool nests,
                       unsigned flags)
{
    trace_time time = thread->moment.time;
    uint64_t key = meaning_of_type(thread->meanings, value.type)->number;
    /* A trace that was cut from a longer one starts with such exits, so they are no fault. */
    if (!value.value || !nests)
        track_leave(&thread->track, time, key, flags);
    if (value.value)
        track_enter(&thread->track, time,
                    meaning_of_value(thread->meanings, value.type, value.value).name, key, flags);
}

/* Returns whether the moment enters an MPI call. */
static bool take_counters(struct paraver_thread *thread)
{
    bool enters_mpi = false;
    for (size_t i = 0; i < thread->moment.values.count; i++) {
        struct typed_value value = thread->moment.values.items[i];
        const struct type_meaning *meaning = meaning_of_type(thread->meanings, value.type);
        enters_mpi |= meaning->role == ROLE_MPI && value.value;
        if (meaning->role != ROLE_COUNTER)
            continue;
        int64_t *count = &LIST_RESERVE(thread->counts, meaning->number + 1)[meaning->number];
        *count = (int64_t)((uint64_t)*count + (uint64_t)value.value);
        add(thread, (struct event){.kind = EVENT_COUNTER, .counter.value = *count}, meaning->name);
    }
    return enters_mpi;
}

static void take_value(struct paraver_thread *thread, struct typed_value value)
{
    const struct type_meaning *meaning = meaning_of_type(thread->meanings, value.type);
    enum type_role role = meaning->role;
    if (role == ROLE_MPI || role == ROLE_NESTING || role == ROLE_PHASE)
        hide_state(thread, thread->moment.time);
    if (role == ROLE_MPI)
        take_mpi(thread, value);
    else if (role == ROLE_NESTING || role == ROLE_PHASE)
        take_timer(thread, value, role == ROLE_NESTING, 0);
    else if (role == ROLE_DETAIL)
        take_detail(thread, value);
    else if (role == ROLE_VALUE)
        add(thread,
            (struct event){.kind = EVENT_VALUE,
                           .value.value = (double)value.value / meaning->scale},
            meaning->name);
}

/* A message arrives in the call that ends now, and leaves from the one that begins now. */
static void play_moment(struct paraver_thread *thread)
{
    struct moment *moment = &thread->moment;
    if (thread->state_end < moment->time)
        hide_state(thread, thread->state_end);
    track_reach(&thread->track, moment->time);
    bool enters_mpi = take_counters(thread);
    if (thread->is_in_mpi || thread->shows_state)
        add_transfers(thread, thread->is_in_mpi && !enters_mpi);
    if (moment->has_state)
        change_state(thread);
    for (size_t i = 0; i < moment->values.count; i++)
        take_value(thread, moment->values.items[i]);
    show_state(thread);
    add_transfers(thread, true);
}

static size_t take_described(struct paraver_thread *thread, const struct typed_value *values,
                             size_t count)
{
    const struct paraver_trace *trace = trace_of(thread);
    struct event event = {0};
    const char *text = "(unknown)";
    size_t used = 0;
    for (; used < count && values[used].type >= TYPE_FIRST_FIELD + (used > 0) &&
           values[used].type <= TYPE_TEXT;
         used++) {
        int64_t field = values[used].type - TYPE_FIRST_FIELD, value = values[used].value;
        const char *label = label_of_value(&trace->labels, values[used].type, value);
        if (field == FIELD_COMMUNICATOR)
            field_set(&event, FIELD_COMMUNICATOR, paraver_communicator(trace, thread->rank, value));
        else if (field < FIELD_COUNT)
            field_set(&event, (enum field)field, (int64_t)((uint64_t)value - 1));
        else if (label)
            text = label;
    }
    add(thread, event, text);
    return used;
}

/* Our own files keep the events' order, and describe each in full. */
static void play_own_moment(struct paraver_thread *thread)
{
    const struct typed_value *values = thread->moment.values.items;
    size_t count = thread->moment.values.count;
    if (thread->moment.has_state)
        change_state(thread);
    for (size_t i = 0; i < count;) {
        if (values[i].type == TYPE_FIRST_FIELD + FIELD_KIND) {
            i += take_described(thread, values + i, count - i);
            continue;
        }
        enum type_role role = meaning_of_type(thread->meanings, values[i].type)->role;
        bool has_flags = i + 1 < count && values[i + 1].type == TYPE_FIRST_FIELD + FIELD_FLAGS;
        if (role == ROLE_MPI || role == ROLE_NESTING)
            take_timer(thread, values[i], true, has_flags ? (unsigned)values[i + 1].value - 1 : 0);
        i++;
    }
}

static void finish_moment(struct paraver_thread *thread)
{
    struct moment *moment = &thread->moment;
    if (trace_of(thread)->builder->is_ours)
        play_own_moment(thread);
    else if (moment->has_state || moment->values.count || moment->transfers.count)
        play_moment(thread);
    moment->has_state = false;
    moment->values.count = moment->transfers.count = 0;
}

static struct event decode_transfer(enum paraver_item item, struct cursor *record)
{
    if (item == ITEM_FLUSH)
        return (struct event){.kind = EVENT_FLUSH, .flush_duration = decode_int(record)};
    struct event event = {.kind = EVENT_POST, .request = (uint64_t)decode_int(record)};
    if (item == ITEM_POST)
        return event;
    event.kind = item == ITEM_SEND ? EVENT_SEND : EVENT_RECEIVE;
    event.message.peer = (int32_t)decode_int(record);
    event.message.tag = (int32_t)decode_int(record);
    event.message.bytes = (uint64_t)decode_int(record);
    event.message.ordinal = (uint64_t)decode_int(record);
    event.message.communicator = NO_INDEX;
    return event;
}

void paraver_thread_take(struct paraver_thread *thread, trace_time time, struct cursor record)
{
    struct moment *moment = &thread->moment;
    if (time != moment->time)
        finish_moment(thread);
    moment->time = time;
    enum paraver_item item = (enum paraver_item)decode_uint(&record);
    if (item == ITEM_STATE) {
        moment->has_state = true;
        moment->state_end = decode_int(&record);
        moment->state = decode_int(&record);
    } else if (item == ITEM_EVENTS) {
        while (cursor_left(&record)) {
            int64_t type = decode_int(&record);
            LIST_APPEND(moment->values, (struct typed_value){type, decode_int(&record)});
        }
    } else {
        LIST_APPEND(moment->transfers, decode_transfer(item, &record));
    }
}

void paraver_thread_close(struct paraver_thread *thread, trace_time end)
{
    finish_moment(thread);
    hide_state(thread, thread->state_end);
    track_close(&thread->track, end > thread->state_end ? end : thread->state_end);
    free(thread->moment.values.items);
    free(thread->moment.transfers.items);
    free(thread->counts.items);
    pending_clear(&thread->posted);
}
