#include "pprof/import/tau_events.h"

#include <math.h>

#include "lib/format/encode.h"

#define SENT_TO_NODE "Message size sent to node "

/* TAU counts a persistent request's message when it is started or completed. */
static const char *const senders[] = {
    "MPI_Send",   "MPI_Ssend",    "MPI_Bsend",  "MPI_Rsend",    "MPI_Isend",
    "MPI_Issend", "MPI_Ibsend",   "MPI_Irsend", "MPI_Sendrecv", "MPI_Sendrecv_replace",
    "MPI_Start",  "MPI_Startall", "MPI_Put",    "MPI_Get",      "MPI_Accumulate",
    NULL};
static const char *const receivers[] = {"MPI_Recv",   "MPI_Irecv",      "MPI_Mrecv",
                                        "MPI_Imrecv", "MPI_Sendrecv",   "MPI_Sendrecv_replace",
                                        "MPI_Start",  "MPI_Startall",   "MPI_Put",
                                        "MPI_Get",    "MPI_Accumulate", NULL};

static uint64_t whole(double bytes)
{
    return bytes > 0 && bytes < 0x1p63 ? (uint64_t)round(bytes) : 0;
}

static uint64_t sum_of(const struct tau_event *event)
{
    return whole((double)event->count * event->mean);
}

static void encode_events(struct tau_event_sections *sections, uint32_t thread,
                          const struct tau_table *table)
{
    struct buffer *out = &sections->content;
    encode_uint(out, thread);
    for (size_t i = 0; i < table->events.count; i++) {
        const struct tau_event *event = &table->events.items[i];
        if (event->count == 0)
            continue;
        buffer_clear(&sections->text);
        tau_append_event_name(&sections->text, event->name);
        encode_text(out, buffer_text(&sections->text));
        encode_uint(out, 0);
        encode_uint(out, event->count);
        encode_real(out, event->min);
        encode_real(out, event->max);
        encode_real(out, event->mean);
        double squares = event->sum_of_squares - (double)event->count * event->mean * event->mean;
        encode_real(out, squares < 0 || event->min == event->max ? 0 : squares);
    }
    encode_section(sections->threads, SECTION_EVENTS, out);
}

static void encode_flows(struct tau_event_sections *sections, uint32_t thread,
                         const struct tau_table *table)
{
    struct buffer *out = &sections->content;
    encode_uint(out, thread);
    for (size_t i = 0; i < table->events.count; i++) {
        const struct tau_event *event = &table->events.items[i];
        struct span rest = span_trim_end(event->name);
        uint32_t peer;
        if (!span_take(&rest, SENT_TO_NODE) || !span_take_index(&rest, &peer) || span_size(rest))
            continue;
        sections->highest_peer = peer > sections->highest_peer ? peer : sections->highest_peer;
        encode_int(out, peer);
        encode_int(out, TAG_NOT_KEPT);
        encode_uint(out, 0);
        encode_uint(out, event->count);
        encode_uint(out, sum_of(event));
        encode_uint(out, whole(event->min));
        encode_uint(out, whole(event->max));
    }
    encode_section(sections->threads, SECTION_FLOWS, out);
}

static void add_io(struct tau_event_sections *sections, const struct tau_event *event)
{
    struct span file = span_trim_end(event->name);
    bool reads = span_take(&file, "Bytes Read <file=");
    if ((!reads && !span_take(&file, "Bytes Written <file=")) || span_find(file, "> : ") ||
        !span_take_suffix(&file, ">") || event->count == 0)
        return;
    uint32_t routine = tau_names_add(sections->names, span_of(reads ? "read" : "write"));
    tau_names_set_groups(sections->names, routine, span_of(GROUP_IO));
    encode_bytes(&sections->io, file.at, span_size(file));
    encode_uint(&sections->io, routine);
    encode_uint(&sections->io, event->count);
    encode_uint(&sections->io, 0);
    encode_uint(&sections->io, sum_of(event));
}

static void add_bytes(struct tau_event_sections *sections, uint32_t routine, bool received,
                      const struct tau_event *event)
{
    if (routine == NO_INDEX)
        return;
    encode_uint(&sections->bytes, routine);
    encode_uint(&sections->bytes, received);
    encode_uint(&sections->bytes, sum_of(event));
}

/* The one routine of the list that the thread called, or NO_INDEX if it called more or none. */
static uint32_t sole_routine(const struct tau_names *names, const struct tau_tree *totals,
                             const char *const *routines)
{
    uint32_t found = NO_INDEX;
    for (size_t i = 1; i < totals->nodes.count; i++) {
        uint32_t name = totals->nodes.items[i].name;
        for (size_t j = 0; tau_name(names, name)->is_mpi && routines[j]; j++) {
            if (!span_is(tau_name_text(names, name), routines[j]))
                continue;
            if (found != NO_INDEX)
                return NO_INDEX;
            found = name;
        }
    }
    return found;
}

/* The routine at the end of "Message size sent to node 1 : step => MPI_Send()", or NO_INDEX. */
static uint32_t sender_in_context(struct tau_names *names, struct span text)
{
    if (!span_take(&text, SENT_TO_NODE))
        return NO_INDEX;
    span_split(&text, " : ");
    struct span last = text;
    while (span_size(text))
        last = tau_take_caller(&text);
    uint32_t name = span_size(last) ? tau_names_find(names, last) : NO_INDEX;
    return name != NO_INDEX && tau_name(names, name)->is_mpi ? name : NO_INDEX;
}

/* Only where TAU's figure is one routine's, and means what ours does. For a rooted collective it
 * does not say which way the data went. */
static void add_routine_bytes(struct tau_event_sections *sections, const struct tau_table *table,
                              const struct tau_tree *totals)
{
    static const char *const reducers[] = {"MPI_Allreduce", NULL};
    struct tau_names *names = sections->names;
    bool has_contexts = false;
    for (size_t i = 0; i < table->events.count; i++) {
        uint32_t sender = sender_in_context(names, table->events.items[i].name);
        add_bytes(sections, sender, false, &table->events.items[i]);
        has_contexts |= sender != NO_INDEX;
    }
    bool sent = has_contexts, received = false, reduced = false;
    for (size_t i = 0; i < table->events.count; i++) {
        const struct tau_event *event = &table->events.items[i];
        if (!sent && (sent = span_is(event->name, "Message size sent to all nodes")))
            add_bytes(sections, sole_routine(names, totals, senders), false, event);
        if (!received && (received = span_is(event->name, "Message size received from all nodes")))
            add_bytes(sections, sole_routine(names, totals, receivers), true, event);
        if (!reduced && (reduced = span_is(event->name, "Message size for all-reduce"))) {
            add_bytes(sections, sole_routine(names, totals, reducers), false, event);
            add_bytes(sections, sole_routine(names, totals, reducers), true, event);
        }
    }
}

void tau_events_encode(struct tau_event_sections *sections, uint32_t thread,
                       const struct tau_table *table, const struct tau_tree *totals)
{
    if (table->events.count == 0)
        return;
    encode_events(sections, thread, table);
    encode_flows(sections, thread, table);
    add_routine_bytes(sections, table, totals);
    for (size_t i = 0; i < table->events.count; i++)
        add_io(sections, &table->events.items[i]);
}

void tau_events_free(struct tau_event_sections *sections)
{
    buffer_free(&sections->io);
    buffer_free(&sections->bytes);
    buffer_free(&sections->content);
    buffer_free(&sections->text);
}
