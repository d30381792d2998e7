#include "pprof/trace/thumbnail.h"

#include <stdlib.h>

#include "pprof/trace/trace.h"
#include "pprof/util/wire.h"

int64_t thumbnail_slice_start(const struct trace_frame *frame, unsigned slice)
{
    int64_t length = frame->last_tick - frame->first_tick;
    return frame->first_tick + length / THUMBNAIL_SLICES * slice +
           length % THUMBNAIL_SLICES * slice / THUMBNAIL_SLICES;
}

static unsigned decode_share(struct cursor *in)
{
    return (unsigned)(decode_uint(in) & WHOLE_SLICE);
}

struct slice_picture thumbnail_next(struct cursor *thumbnail, uint32_t node_count)
{
    struct slice_picture slice = {0};
    uint64_t head = decode_uint(thumbnail);
    if (head & 1) {
        slice.marks = decode_uint(thumbnail);
        slice.flush_ticks = (int64_t)(decode_uint(thumbnail) & (LAST_MOMENT - 1));
    }
    slice.traced = decode_share(thumbnail);
    slice.in_mpi = decode_share(thumbnail);
    for (size_t i = 0; i < head >> 1 && i < NODES_IN_A_SLICE; i++) {
        uint64_t node = decode_uint(thumbnail);
        slice.leaders[i].node = node < node_count ? (uint32_t)node : 0;
        slice.leaders[i].share = decode_share(thumbnail);
    }
    return slice;
}

/* Adds up the stays in a slice. Returns the last of them. */
static const struct stay *add_stays(struct painter *painter, const struct stay *stay, int64_t start,
                                    int64_t end)
{
    int64_t *ticks = painter->ticks.items;
    uint32_t *seen = painter->seen.items;
    for (;; start = (++stay)->tick) {
        int64_t until = stay[1].tick < end ? stay[1].tick : end;
        if (stay->node != NO_INDEX) {
            *seen = stay->node;
            seen += (ticks[stay->node] == 0) & (until > start);
            ticks[stay->node] += until - start;
        }
        if (until == end)
            break;
    }
    painter->seen.count = (size_t)(seen - painter->seen.items);
    return stay;
}

/* Moves the nodes with the most time to the front. */
static size_t choose_leaders(struct painter *painter)
{
    uint32_t *seen = painter->seen.items;
    size_t count = 0;
    for (; count < NODES_IN_A_SLICE && count < painter->seen.count; count++) {
        size_t best = count;
        for (size_t i = count + 1; i < painter->seen.count; i++)
            if (painter->ticks.items[seen[i]] > painter->ticks.items[seen[best]])
                best = i;
        uint32_t node = seen[best];
        seen[best] = seen[count];
        seen[count] = node;
    }
    return count;
}

static uint64_t share_of(int64_t ticks, double per_tick)
{
    return (uint64_t)((double)ticks * per_tick + 0.5);
}

/* Returns the slice's time in MPI. */
static int64_t encode_slice(struct painter *painter, const struct trace_node *nodes, int64_t length,
                            const struct slice_picture *incidents, struct buffer *out)
{
    double per_tick = length ? WHOLE_SLICE / (double)length : 0;
    size_t leaders = choose_leaders(painter), count = 2;
    bool has_incidents = incidents->marks || incidents->flush_ticks;
    encode_uint(out, leaders << 1 | has_incidents);
    if (has_incidents)
        ENCODE_UINTS(out, incidents->marks, incidents->flush_ticks);
    uint64_t fields[2 + 2 * NODES_IN_A_SLICE];
    int64_t traced = 0, in_mpi = 0;
    for (size_t i = 0; i < painter->seen.count; i++) {
        uint32_t node = painter->seen.items[i];
        int64_t ticks = painter->ticks.items[node];
        painter->ticks.items[node] = 0;
        traced += ticks;
        in_mpi += nodes[node].in_mpi ? ticks : 0;
        if (i < leaders) {
            fields[count++] = node;
            fields[count++] = share_of(ticks, per_tick);
        }
    }
    fields[0] = share_of(traced, per_tick);
    fields[1] = share_of(in_mpi, per_tick);
    encode_uints(out, fields, count);
    return in_mpi;
}

void thumbnail_paint(struct painter *painter, const struct trace_node *nodes, uint32_t node_count,
                     struct trace_frame *frame, struct buffer *out)
{
    LIST_RESERVE(painter->ticks, node_count);
    LIST_RESERVE(painter->seen, (size_t)node_count + 1);
    LIST_APPEND(painter->stays, (struct stay){INT64_MAX, NO_INDEX});
    const struct stay *stay = painter->stays.items;
    size_t passed = 0;
    for (unsigned slice = 0; slice < THUMBNAIL_SLICES; slice++) {
        int64_t start = thumbnail_slice_start(frame, slice);
        int64_t end = thumbnail_slice_start(frame, slice + 1);
        struct slice_picture incidents = {0};
        for (; passed < painter->incidents.count; passed++) {
            const struct incident *incident = &painter->incidents.items[passed];
            if (incident->tick >= end && slice + 1 < THUMBNAIL_SLICES)
                break;
            incidents.marks += incident->flush_ticks == NO_TICK;
            incidents.flush_ticks += incident->flush_ticks == NO_TICK ? 0 : incident->flush_ticks;
        }
        stay = add_stays(painter, stay, start, end);
        frame->mpi_ticks += encode_slice(painter, nodes, end - start, &incidents, out);
    }
    painter->stays.count = painter->incidents.count = 0;
}

void painter_free(struct painter *painter)
{
    free(painter->stays.items);
    free(painter->incidents.items);
    free(painter->ticks.items);
    free(painter->seen.items);
}
