#include "pprof/convert/otf2_rank.h"

#include <string.h>

#include "pprof/convert/pending.h"

/* As it is sorted. Its text follows it. */
struct entry {
    struct event event;
    uint32_t thread, type;
};

void otf2_rank_add(struct otf2_job *job, const struct relay *relay, const char *text)
{
    struct relayed_thread *thread = &job->threads.items[job->threads.count - 1];
    if (relay->event.time < thread->latest || relay->event.time > LATEST_TIME) {
        job->builder->unsound_events++;
        return;
    }
    thread->latest = relay->event.time;
    struct {
        struct entry entry;
        char text[TRACE_LONGEST_TEXT + 1];
    } record;
    size_t size = strnlen(text, TRACE_LONGEST_TEXT);
    record.entry = (struct entry){relay->event, (uint32_t)job->threads.count - 1, relay->type};
    memcpy(record.text, text, size);
    record.text[size] = '\0';
    sorter_add(&job->events, (struct sort_key){(uint64_t)thread->latest, 0}, &record,
               sizeof record.entry + size + 1);
}

/* One pass over the rank's events, in order of time. */
struct pass {
    struct otf2_job *job;
    struct entry entry;
    const char *text;
    uint64_t place;         /* of the entry, from 1 */
    struct beginning begun; /* that the entry ends */
    struct pending open;
    uint64_t requests;
};

static bool ends_request(const struct entry *entry)
{
    return entry->type == RELAY_COLLECTIVE_DONE || entry->event.kind == EVENT_COMPLETE ||
           entry->event.kind == EVENT_RECEIVE;
}

/* Numbers the requests in the order in which they begin. */
static void number_request(struct pass *pass)
{
    struct event *event = &pass->entry.event;
    uint64_t named = event->request;
    pass->begun = (struct beginning){0};
    if (!named && event->kind != EVENT_RECEIVE)
        return;
    if (named && ends_request(&pass->entry))
        pass->begun = pending_take(&pass->open, named);
    event->request = pass->begun.is_open ? pass->begun.event.request : ++pass->requests;
    if (!ends_request(&pass->entry))
        pending_put(&pass->open, named, event, pass->place);
    if (!pass->begun.is_open)
        event->flags &= (uint8_t)~EVENT_WAS_POSTED;
}

static bool advance(struct pass *pass)
{
    struct otf2_job *job = pass->job;
    struct sort_key key;
    struct cursor record;
    if (pass->place == 0)
        sorter_rewind(&job->events);
    while (sorter_next(&job->events, &key, &record)) {
        memcpy(&pass->entry, record.at, sizeof pass->entry);
        pass->text = (const char *)record.at + sizeof pass->entry;
        pass->place++;
        const struct relayed_thread *thread = &job->threads.items[pass->entry.thread];
        if (thread->is_cut && pass->entry.event.time == thread->latest)
            continue;
        if (!job->builder->is_ours)
            number_request(pass);
        return true;
    }
    pending_clear(&pass->open);
    return false;
}

static uint64_t next_ordinal(struct map *counts, const struct event *event)
{
    int64_t channel[] = {event->kind, field_get(event, FIELD_COMMUNICATOR), 0, 0};
    if (event->kind != EVENT_COLLECTIVE) {
        channel[2] = event->message.peer;
        channel[3] = event->message.tag;
    }
    return (*(uint64_t *)map_get(counts, channel, sizeof channel))++;
}

/* MPI matches receives in the order of their posting, but OTF2 describes each when it completes, as
 * it does a collective. This gives what later events say about each, by the place of its entry. */
static void look_ahead(struct otf2_job *job, struct sorter *findings)
{
    struct sorter receives = {0};
    for (struct pass pass = {.job = job}; advance(&pass);) {
        const struct event *event = &pass.entry.event;
        if (pass.entry.type == RELAY_EVENT && event->kind == EVENT_RECEIVE)
            sorter_add(&receives, (struct sort_key){event->request, pass.place}, event,
                       sizeof *event);
        else if (pass.entry.type == RELAY_COLLECTIVE_DONE && pass.begun.is_open &&
                 pass.begun.event.kind == EVENT_COLLECTIVE)
            sorter_add(findings, (struct sort_key){pass.begun.place, 0}, event, sizeof *event);
    }
    struct map counts = {.value_size = sizeof(uint64_t)};
    struct sort_key key;
    struct cursor record;
    for (sorter_rewind(&receives); sorter_next(&receives, &key, &record);) {
        struct event event;
        memcpy(&event, record.at, sizeof event);
        event.message.ordinal = next_ordinal(&counts, &event);
        sorter_add(findings, (struct sort_key){key.minor, 0}, &event, sizeof event);
    }
    map_clear(&counts);
    builder_note_error(job->builder, sorter_clear(&receives));
}

static void settle_communicator(struct otf2_job *job, struct event *event)
{
    uint64_t place = (uint64_t)field_get(event, FIELD_COMMUNICATOR);
    struct relayed_communicator *communicator =
        place < job->communicators.count ? &job->communicators.items[place] : NULL;
    if (communicator &&
        (!communicator->number || (communicator->is_self && communicator->rank != job->rank + 1))) {
        communicator->number =
            1 + builder_communicator(job->builder, communicator->name, communicator->size,
                                     communicator->remote_size);
        communicator->rank = job->rank + 1;
    }
    field_set(event, FIELD_COMMUNICATOR, communicator ? communicator->number - 1 : NO_INDEX);
}

static void write_call(struct otf2_job *job, struct track *track, const struct event *event)
{
    if (event->node >= job->regions.count) {
        job->builder->unsound_events++;
        return;
    }
    struct relayed_region *region = &job->regions.items[event->node];
    if (!region->name)
        region->name = 1 + trace_writer_name(job->builder->writer, region->text, region->group);
    if (event->kind == EVENT_ENTER)
        track_enter(track, event->time, region->name - 1, region->name, event->flags);
    else if (!track_leave(track, event->time, region->name, event->flags))
        job->builder->stray_exits++;
}

static struct track *track_of(struct otf2_job *job, uint32_t number)
{
    struct relayed_thread *thread = &job->threads.items[number];
    if (!thread->track.writer)
        thread->track = track_open(job->builder, job->rank, thread->host, number, thread->name);
    return &thread->track;
}

static void write_entry(struct otf2_job *job, struct entry *entry, const char *text,
                        struct map *counts)
{
    struct event *event = &entry->event;
    struct track *track = track_of(job, entry->thread);
    if (entry->type == RELAY_COLLECTIVE_DONE)
        *event =
            (struct event){.time = event->time, .kind = EVENT_COMPLETE, .request = event->request};
    if (entry->type == RELAY_SIGN_OF_LIFE || entry->type == RELAY_COLLECTIVE_BEGUN) {
        track_reach(track, event->time);
    } else if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) {
        write_call(job, track, event);
    } else {
        if (!job->builder->is_ours &&
            (event->kind == EVENT_SEND || event->kind == EVENT_COLLECTIVE))
            field_set(event, FIELD_ORDINAL, (int64_t)next_ordinal(counts, event));
        if (fields_of(event) & FIELD(COMMUNICATOR))
            settle_communicator(job, event);
        track_add(track, *event, text);
    }
}

static void write_events(struct otf2_job *job, struct sorter *findings)
{
    struct map counts = {.value_size = sizeof(uint64_t)};
    struct sort_key key;
    struct cursor finding;
    sorter_rewind(findings);
    bool has_finding = sorter_next(findings, &key, &finding);
    for (struct pass pass = {.job = job}; advance(&pass);) {
        if (has_finding && key.major == pass.place) {
            trace_time time = pass.entry.event.time;
            memcpy(&pass.entry.event, finding.at, sizeof pass.entry.event);
            pass.entry.event.time = time;
            pass.entry.type = RELAY_EVENT;
            has_finding = sorter_next(findings, &key, &finding);
        }
        write_entry(job, &pass.entry, pass.text, &counts);
    }
    map_clear(&counts);
}

void otf2_rank_finish(struct otf2_job *job)
{
    struct sorter findings = {0};
    if (!job->builder->is_ours)
        look_ahead(job, &findings);
    write_events(job, &findings);
    for (size_t number = job->threads.count; number-- > 0;) {
        struct track *track = &job->threads.items[number].track;
        if (track->writer)
            track_close(track, 0);
    }
    job->threads.count = 0;
    builder_note_error(job->builder, sorter_clear(&findings));
    builder_note_error(job->builder, sorter_clear(&job->events));
}
