#include "pprof/fold/subject.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum match {
    MATCH_EXACT,
    MATCH_STEM, /* less a phase's step, a parameter, a place or a function's parameters */
    MATCH_PATTERN,
};

static bool matches(const char *name, const char *wanted, enum match match)
{
    size_t length = strlen(wanted);
    if (match == MATCH_PATTERN)
        return fnmatch(wanted, name, 0) == 0;
    if (strncmp(name, wanted, length) != 0)
        return false;
    const char *rest = name + length;
    return match == MATCH_EXACT
               ? !*rest
               : *rest == '(' || strncmp(rest, " [", 2) == 0 || strncmp(rest, " at ", 4) == 0;
}

static bool name_timer(struct subject *subject, const char *wanted)
{
    struct study *study = subject->recording->study;
    size_t count = study->run.catalog.names.count;
    bool found = false;
    subject->is_named = allocate(count, sizeof *subject->is_named);
    for (enum match match = MATCH_EXACT; match <= MATCH_PATTERN && !found; match++)
        for (size_t i = 0; i < count; i++)
            found |= subject->is_named[i] = matches(study_name(study, i)->text, wanted, match);
    subject->title = pool_printf(&study->pool, "timer %s", wanted);
    subject->plural = "calls";
    if (found)
        return true;
    struct suggestion suggestion = {.word = wanted};
    for (size_t i = 0; i < count; i++)
        suggestion_consider(&suggestion, study_name(study, i)->text);
    if (suggestion.best)
        return FAIL(study->messages, "no timer is called '%s'; did you mean '%s'?", wanted,
                    suggestion.best);
    return FAIL(study->messages,
                "no timer is called '%s'; `pprof -l` lists them, and `profrun --sample "
                "--functions=NAME` makes a function one",
                wanted);
}

static bool pick_cluster(struct subject *subject, size_t cluster)
{
    struct study *study = subject->recording->study;
    burst_kinds_find(&subject->kinds, &subject->recording->part);
    uint32_t count = subject->kinds.density.cluster_count;
    if (cluster > count)
        return FAIL(study->messages, "there is no cluster %zu; `pprof bursts` finds %u", cluster,
                    count);
    subject->cluster = (uint32_t)cluster;
    subject->title = pool_printf(&study->pool, "cluster %zu", cluster);
    subject->plural = "bursts";
    return true;
}

bool subject_open(struct subject *subject, struct recording *recording)
{
    const struct structure_query *query = &recording->study->query->structure;
    *subject =
        (struct subject){.recording = recording, .title = "iteration", .plural = "iterations"};
    if ((query->region != NULL) + (query->cluster != 0) + query->period.given > 1)
        return FAIL(recording->study->messages,
                    "--region, --cluster and --period each say what to fold; give one of them");
    return query->region    ? name_timer(subject, query->region)
           : query->cluster ? pick_cluster(subject, query->cluster)
                            : true;
}

void subject_close(struct subject *subject)
{
    free(subject->is_named);
    burst_kinds_free(&subject->kinds);
    loop_free(&subject->loop);
}

bool subject_visit_rank(struct subject *subject, size_t place)
{
    if (subject->is_named || subject->cluster)
        return true;
    loop_free(&subject->loop);
    main_loop_find(&subject->loop, subject->recording, place);
    if (subject->loop.source == LOOP_NONE)
        return false;
    subject->loop_stalls = loop_stall_costs(&subject->loop, subject->recording);
    return true;
}

static bool has_timer(const struct subject *subject, const struct trace_thread *thread)
{
    for (uint32_t i = 0; i < thread->node_count; i++)
        if (subject->is_named[thread->nodes[i].name])
            return true;
    return false;
}

/* The outermost, and only whole ones. */
static bool next_call(struct instance_reader *reader, struct instance *call)
{
    const struct subject *subject = reader->subject;
    const struct trace_node *nodes =
        subject->recording->part.trace.threads.items[reader->thread].nodes;
    size_t depth = 0;
    bool is_whole = false;
    for (const struct event *event; (event = feed_next(&reader->calls));) {
        if ((event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
            !subject->is_named[nodes[event->node].name])
            continue;
        bool is_at_edge = event->flags & EVENT_AT_EDGE;
        if (event->kind == EVENT_ENTER && depth++ == 0) {
            call->start = event->time;
            is_whole = !is_at_edge;
        } else if (event->kind == EVENT_LEAVE && --depth == 0 && is_whole && !is_at_edge &&
                   event->time > call->start) {
            call->end = event->time;
            return true;
        }
    }
    return false;
}

static bool next_of_timer(void *reader, struct instance *call, uint64_t *place)
{
    *place = 0;
    return next_call(reader, call);
}

/* Leaves the reader at the first call. */
static struct stall_costs open_calls(struct instance_reader *reader)
{
    const struct recording *recording = reader->subject->recording;
    const struct traced_part *part = &recording->part;
    reader->calls = feed_open(&part->trace, reader->thread, part->from, part->to);
    struct stall_costs costs =
        stall_costs_of(&recording->samples, part, reader->thread, next_of_timer, reader);
    feed_close(&reader->calls);
    reader->calls = feed_open(&part->trace, reader->thread, part->from, part->to);
    return costs;
}

bool instance_reader_open(struct instance_reader *reader, const struct subject *subject,
                          size_t thread)
{
    const struct traced_part *part = &subject->recording->part;
    *reader = (struct instance_reader){.subject = subject, .thread = thread};
    struct stall_costs costs;
    if (subject->cluster) {
        burst_reader_open(&reader->bursts, &subject->kinds, thread);
        costs = subject->kinds.stall_costs[thread];
    } else if (subject->is_named && has_timer(subject, &part->trace.threads.items[thread])) {
        costs = open_calls(reader);
    } else if (!subject->is_named && thread == subject->loop.thread) {
        loop_reader_open(&reader->iterations, &subject->loop);
        costs = subject->loop_stalls;
    } else {
        return false;
    }
    stalls_open(&reader->stalls, &subject->recording->samples, part, thread, costs);
    /* As the samples do, whatever the window. */
    meter_open(&reader->meter, &part->trace, thread, 0);
    return true;
}

static bool next_burst(struct instance_reader *reader, struct instance *instance)
{
    for (const struct burst *burst; (burst = burst_reader_next(&reader->bursts));) {
        *instance = burst->time;
        if (burst_kind(&reader->subject->kinds, burst) == reader->subject->cluster)
            return true;
    }
    return false;
}

bool instance_reader_next(struct instance_reader *reader, struct instance *instance)
{
    const struct subject *subject = reader->subject;
    bool found = subject->cluster    ? next_burst(reader, instance)
                 : subject->is_named ? next_call(reader, instance)
                                     : loop_reader_next(&reader->iterations, instance);
    if (!found)
        return false;
    meter_measure(&reader->meter, *instance);
    reader->own_ns = stalls_deduct(&reader->stalls, *instance, &reader->meter);
    return true;
}

void instance_reader_close(struct instance_reader *reader)
{
    loop_reader_close(&reader->iterations);
    burst_reader_close(&reader->bursts);
    feed_close(&reader->calls);
    meter_close(&reader->meter);
    stalls_close(&reader->stalls);
}
