#include "pprof/analysis/trace_size.h"

#include <fnmatch.h>
#include <math.h>

#include "lib/format/trace_records.h"

/* A record's time takes at least two bytes, and an operation's code one. */
#define SHORTEST_HEAD 2
#define OPERATION (SHORTEST_HEAD + 1)
#define POST_SIZE (OPERATION + 1)
#define COMPLETE_SIZE (OPERATION + 2)
#define VALUE_SIZE (OPERATION + 11)
#define USUAL_OFFSET_SIZE 3

/* The first that matches counts. Case is ignored, and a large-count form's "_c". */
static const struct {
    const char *pattern;
    unsigned traits;
} routines[] = {
    {"MPI_File_*", MOVES_DATA},
    {"MPI_*_init", 0},
    {"MPI_Isendrecv*", SENDS | RECEIVES | IS_DEFERRED},
    {"MPI_Sendrecv*", SENDS | RECEIVES},
    {"MPI_I?(b|s|r)send", SENDS | IS_DEFERRED},
    {"MPI_?(b|s|r)send", SENDS},
    {"MPI_@(Irecv|Imrecv|Mrecv)", RECEIVES | IS_DEFERRED},
    {"MPI_Recv", RECEIVES},
    {"MPI_Start?(all)", STARTS},
    {"MPI_@(Test?(all|any|some)|Improbe)", COMPLETES | POLLS},
    {"MPI_@(Wait?(all|any|some)|Mprobe|Request_free|Init?(_thread)|Finalize)", COMPLETES},
    {"MPI_Iprobe", POLLS},
    {"MPI_?(R)@(Put|Get|Accumulate|Get_accumulate)", MOVES_DATA},
    {"MPI_@(Fetch_and_op|Compare_and_swap)", MOVES_DATA},
    {"MPI_Reduce_local", 0},
    {"MPI_I@(Barrier|Bcast|?(All)@(gather|reduce)*|Scatter*|Alltoall*|?(Ex)scan|Neighbor_*)",
     IS_COLLECTIVE | IS_DEFERRED},
    {"MPI_@(Barrier|Bcast|?(All)@(gather|reduce)*|Scatter*|Alltoall*|?(Ex)scan|Neighbor_*)",
     IS_COLLECTIVE},
    {"MPI_@(Comm_@(?(i)dup*|split*|create)|Cart_@(create|sub)|*graph_create*)", IS_COLLECTIVE},
};

unsigned routine_traits(const struct name *name)
{
    char text[64];
    size_t length = strnlen(name->text, sizeof text - 1);
    length -= length > 2 && strcmp(name->text + length - 2, "_c") == 0 ? 2 : 0;
    *(char *)mempcpy(text, name->text, length) = '\0';
    for (size_t i = 0; name->is_mpi && i < COUNT_OF(routines); i++)
        if (fnmatch(routines[i].pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return routines[i].traits;
    return 0;
}

static double uint_size(double value)
{
    return value < 128 ? 1 : floor(log2(value) / 7) + 1;
}

/* Of the numbers from 0 up to `count`, on average. */
static double ordinal_size(double count)
{
    double size = 1;
    for (int bits = 7; bits < 64 && count > ldexp(1, bits); bits += 7)
        size += 1 - ldexp(1, bits) / count;
    return size;
}

static double head_size(double ticks)
{
    return fmax(SHORTEST_HEAD, uint_size(ticks * (1 << RECORD_TYPE_BITS)));
}

static double mean(double sum, uint64_t count)
{
    return count ? sum / (double)count : 0;
}

struct sizer {
    const struct profile *profile;
    const struct size_model *model;
    double message_size; /* of a send; the rank's receives are taken to be alike */
    double messages_for_a_start;
};

static void size_messages(struct sizer *sizer)
{
    const struct profile *profile = sizer->profile;
    double bytes = 0;
    uint64_t messages = 0, sends = 0, starts = 0;
    for (size_t i = 0; i < profile->flows.count; i++) {
        const struct flow *flow = &profile->flows.items[i];
        double count = (double)flow->traffic.messages;
        messages += flow->traffic.messages;
        bytes += count * (OPERATION + 2 + uint_size(2 * (double)flow->destination) +
                          uint_size((double)flow->tag) + uint_size((double)flow->traffic.longest) +
                          ordinal_size(count));
    }
    sizer->message_size = messages ? bytes / (double)messages : OPERATION + 8;
    for (size_t i = 0; i < profile->threads.count; i++)
        for (size_t at = 0; at < profile->threads.items[i].node_count; at++) {
            const struct node *node = &profile->threads.items[i].nodes[at];
            unsigned traits = sizer->model->traits[node->name];
            sends += traits & SENDS ? node->calls : 0;
            starts += traits & STARTS ? node->calls : 0;
        }
    sizer->messages_for_a_start = messages > sends ? mean((double)(messages - sends), starts) : 0;
}

/* For one call. */
static double operations_size(const struct sizer *sizer, const struct node *node)
{
    unsigned traits = sizer->model->traits[node->name];
    bool deferred = traits & IS_DEFERRED;
    double send = sizer->message_size, receive = sizer->message_size, size = 0;
    double data = !node->mpi ? 2
                             : uint_size(mean((double)node->mpi->bytes_sent, node->calls)) +
                                   uint_size(mean((double)node->mpi->bytes_received, node->calls));
    if (traits & SENDS)
        size += send + (deferred ? COMPLETE_SIZE : 0);
    if (traits & RECEIVES)
        size += receive + (deferred ? POST_SIZE : 0);
    if (traits & STARTS)
        size += sizer->messages_for_a_start * (send + COMPLETE_SIZE + POST_SIZE + receive);
    if (traits & IS_COLLECTIVE)
        size += OPERATION + 4 + data + ordinal_size((double)node->calls) +
                (deferred ? COMPLETE_SIZE : 0);
    if (traits & MOVES_DATA)
        size += OPERATION + 2 + data + USUAL_OFFSET_SIZE;
    return size;
}

/* A node's own time comes in stretches, each ended by a record: its exit, or a child's entry. */
static double stretch_size(const struct sizer *sizer, const struct thread *thread, size_t index)
{
    const struct node *node = &thread->nodes[index];
    uint64_t stretches = node->calls + node->child_calls, timed = 0;
    double size = 0;
    for (size_t i = 0; node->mpi && !node->child_calls && i < node->mpi->bucket_count; i++) {
        const struct bucket_count *bucket = &node->mpi->histogram[i];
        size += (double)bucket->calls * head_size(duration_bucket_start(bucket->bucket));
        timed += bucket->calls;
    }
    size = timed ? size / (double)timed : head_size(mean((double)node->own_ticks, stretches));
    if (!thread->exclusive_counts || sizer->model->measured == 0)
        return size;
    size_t width = sizer->profile->counters.count;
    size += OPERATION + 1;
    for (size_t i = 0; i < sizer->model->measured && i < width; i++)
        size += uint_size(
            2 * fabs(mean((double)thread->exclusive_counts[index * width + i], stretches)));
    return size;
}

double trace_size_of(const struct profile *profile, const struct size_model *model)
{
    struct sizer sizer = {.profile = profile, .model = model};
    double others = 0;
    size_messages(&sizer);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        for (size_t at = 1; at < thread->node_count; at++) {
            const struct node *node = &thread->nodes[at];
            double call = stretch_size(&sizer, thread, node->parent) + uint_size((double)at) +
                          stretch_size(&sizer, thread, at) + operations_size(&sizer, node);
            model->add(model->state, node, call * (double)node->calls);
        }
        for (size_t at = 0; at < thread->event_count; at++)
            others += VALUE_SIZE * (double)thread->events[at].count;
    }
    return others;
}
