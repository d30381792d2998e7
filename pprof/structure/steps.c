#include "pprof/structure/steps.h"

#include <ctype.h>
#include <stdlib.h>

#include "lib/base/hash.h"

/* This many names that differ only in their digits, as "step 17" does, are one timer. */
#define NUMBERED_NAMES 6
/* The timers inside one that is called this often are the inside of an iteration. */
#define REPEATED_CALLS 8
#define SPINNING_CALLS 200
#define SPINNING_SHARE 0.8

static uint64_t hash_without_digits(const char *text)
{
    uint64_t hash = 1;
    for (; *text; text++)
        if (!isdigit((unsigned char)*text))
            hash = hash_mix(hash, (unsigned char)*text);
    return hash;
}

static void number_symbols(struct vocabulary *vocabulary)
{
    const struct trace_thread *thread = &vocabulary->trace->threads.items[vocabulary->thread];
    uint8_t *roles = roles_of_thread(vocabulary->trace, vocabulary->thread);
    uint64_t *stems = allocate(thread->node_count, sizeof *stems);
    struct map names = {0}, variants = {.value_size = sizeof(size_t)}, paths = {0};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        size_t known = names.count;
        stems[i] = hash_without_digits(node_text(vocabulary->trace, vocabulary->thread, i));
        *(size_t *)map_get(&variants, &stems[i], sizeof stems[i]) +=
            map_index(&names, &thread->nodes[i].name, sizeof(uint32_t)) == known;
    }
    uint32_t *symbols = vocabulary->symbol_of_node = allocate(thread->node_count, sizeof *symbols);
    for (uint32_t i = 0; i < thread->node_count; i++) {
        const struct trace_node *node = &thread->nodes[i];
        bool is_numbered =
            roles[i] == NODE_TIMER &&
            *(size_t *)map_get(&variants, &stems[i], sizeof stems[i]) >= NUMBERED_NAMES;
        uint64_t path[] = {i ? symbols[node->parent] : NO_INDEX,
                           is_numbered ? stems[i] : node->name, node->site};
        symbols[i] = map_index(&paths, path, sizeof path);
        if (symbols[i] == vocabulary->symbols.count)
            LIST_APPEND(vocabulary->symbols, (struct symbol){.node = i, .role = roles[i]});
    }
    map_clear(&names);
    map_clear(&variants);
    map_clear(&paths);
    free(stems);
    free(roles);
}

static bool is_mpi(enum node_role role)
{
    return role == NODE_MPI || role == NODE_POLL || role == NODE_QUERY;
}

static bool is_step(const struct event *event, enum node_role role)
{
    return event->kind == (is_mpi(role) ? EVENT_LEAVE : EVENT_ENTER) &&
           !(event->flags & EVENT_AT_EDGE);
}

static bool is_of_pacer(const struct vocabulary *vocabulary, const struct event *event)
{
    return event->kind == EVENT_COUNTER && event->counter.counter == vocabulary->pacer;
}

/* Returns whether the program waits by asking the time: one query follows itself at an even pace.
 */
static bool count_calls(struct vocabulary *vocabulary)
{
    uint64_t *even_repeats = allocate(vocabulary->symbols.count, sizeof *even_repeats);
    uint32_t previous = NO_INDEX;
    trace_time time = 0, gap = 0, start = vocabulary->from, end = vocabulary->to;
    struct event_feed feed =
        feed_open(vocabulary->trace, vocabulary->thread, vocabulary->from, vocabulary->to);
    const struct trace_node *nodes = vocabulary->trace->threads.items[vocabulary->thread].nodes;
    struct event first_reading = {0}, last_reading = {0};
    for (const struct event *event; (event = feed_next(&feed));) {
        if (is_of_pacer(vocabulary, event) && !vocabulary->sees_end) {
            last_reading = *event;
            first_reading = first_reading.time <= start ? *event : first_reading;
        }
        if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE)
            continue;
        uint32_t number = vocabulary->symbol_of_node[event->node];
        struct symbol *symbol = &vocabulary->symbols.items[number];
        if (nodes[event->node].starts_mpi && !vocabulary->sees_end)
            start = event->time;
        if (nodes[event->node].ends_mpi && !vocabulary->sees_end)
            end = event->time, vocabulary->sees_end = true;
        if (!is_step(event, symbol->role))
            continue;
        symbol->calls++;
        if (symbol->role != NODE_QUERY)
            continue;
        trace_time next_gap = event->time - time;
        even_repeats[number] += number == previous && next_gap / 3 <= gap && gap / 3 <= next_gap;
        previous = number, time = event->time, gap = next_gap;
    }
    feed_close(&feed);
    vocabulary->working_ns = end - start;
    double cpu_ns = (double)last_reading.counter.value - (double)first_reading.counter.value;
    vocabulary->stretching =
        cpu_ns > 0 ? (double)(last_reading.time - first_reading.time) / cpu_ns : 0;
    bool spins = false;
    for (size_t i = 0; i < vocabulary->symbols.count; i++)
        spins |=
            even_repeats[i] >= SPINNING_CALLS &&
            (double)even_repeats[i] >= SPINNING_SHARE * (double)vocabulary->symbols.items[i].calls;
    free(even_repeats);
    return spins;
}

void vocabulary_learn(struct vocabulary *vocabulary, const struct trace *trace, size_t thread,
                      trace_time from, trace_time to, uint32_t pacer)
{
    *vocabulary = (struct vocabulary){
        .trace = trace, .thread = thread, .from = from, .to = to, .pacer = pacer};
    number_symbols(vocabulary);
    bool spins = count_calls(vocabulary);
    const struct trace_node *nodes = trace->threads.items[thread].nodes;
    bool *repeats = allocate(vocabulary->symbols.count, sizeof *repeats);
    for (size_t i = 1; i < vocabulary->symbols.count; i++) {
        struct symbol *symbol = &vocabulary->symbols.items[i];
        bool is_inside = repeats[vocabulary->symbol_of_node[nodes[symbol->node].parent]];
        bool communicates = symbol->role == NODE_MPI || symbol->role == NODE_POLL;
        repeats[i] = is_inside || symbol->calls >= REPEATED_CALLS;
        symbol->is_used[ALPHABET_COMMUNICATION] = symbol->is_used[ALPHABET_POLLS] = communicates;
        symbol->is_used[ALPHABET_ALL_MPI] = communicates || (symbol->role == NODE_QUERY && !spins);
        symbol->is_used[ALPHABET_TIMERS] =
            !is_inside && !is_mpi(symbol->role) && symbol->role != NODE_INSIDE_MPI;
        for (enum alphabet alphabet = 0; alphabet < ALPHABET_COUNT; alphabet++)
            vocabulary->calls[alphabet] += symbol->is_used[alphabet] ? symbol->calls : 0;
    }
    free(repeats);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    free(vocabulary->symbol_of_node);
    free(vocabulary->symbols.items);
}

struct step_reader step_reader_open(const struct vocabulary *vocabulary, enum alphabet alphabet,
                                    trace_time from)
{
    return (struct step_reader){
        .vocabulary = vocabulary,
        .alphabet = alphabet,
        .feed = feed_open(vocabulary->trace, vocabulary->thread, from, vocabulary->to)};
}

/* Moves up to the next step, and gives its symbol. NULL at the end. */
static const struct symbol *find_step(struct step_reader *reader)
{
    const struct vocabulary *vocabulary = reader->vocabulary;
    for (const struct event *event; (event = feed_peek(&reader->feed)); reader->feed.next++) {
        if (is_of_pacer(vocabulary, event))
            reader->cpu_ns = event->counter.value;
        if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE)
            continue;
        const struct symbol *symbol =
            &vocabulary->symbols.items[vocabulary->symbol_of_node[event->node]];
        reader->stretch += event->node == 0;
        if (!symbol->is_used[reader->alphabet])
            continue;
        if (is_step(event, symbol->role))
            return symbol;
        if (event->kind == EVENT_LEAVE && !(event->flags & EVENT_AT_EDGE))
            reader->last_exit = event->time;
    }
    return NULL;
}

/* Takes the event that find_step() has moved up to. */
static void time_step(struct step_reader *reader, struct step *step)
{
    double stretching = reader->vocabulary->stretching;
    step->time = (reader->feed.next++)->time;
    step->pace = stretching > 0 ? stretching * (double)reader->cpu_ns : (double)step->time;
}

bool step_reader_next(struct step_reader *reader, struct step *step)
{
    const struct symbol *symbol = find_step(reader);
    if (!symbol)
        return false;
    *step = (struct step){.symbol = (uint32_t)(symbol - reader->vocabulary->symbols.items),
                          .stretch = reader->stretch};
    time_step(reader, step);
    bool joins = symbol->role == NODE_POLL && reader->alphabet != ALPHABET_POLLS;
    /* A loop that polls often reads the clock too. */
    while (joins && (symbol = find_step(reader)) && reader->stretch == step->stretch &&
           (symbol->role == NODE_POLL || symbol->role == NODE_QUERY)) {
        if (symbol->role == NODE_POLL)
            time_step(reader, step);
        else
            reader->feed.next++;
    }
    return true;
}

void step_reader_close(struct step_reader *reader)
{
    feed_close(&reader->feed);
}
