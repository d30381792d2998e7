#include "pprof/trace/window.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "pprof/trace/caveats.h"
#include "pprof/trace/derive.h"
#include "pprof/util/wire.h"

#define MOST_BYTES_KEPT ((size_t)128 << 20)

/* No two threads read one rank at a time. */
struct kept_sums {
    const struct trace_index *index; /* of the window that owns them */
    _Atomic size_t bytes;
    struct process_sums processes[];
};

static trace_time time_of(double seconds)
{
    return llround(fmin(seconds * 1e9, (double)LAST_MOMENT));
}

bool period_of_query(const struct trace_query *query, trace_time end,
                     struct period_of_trace *period, struct messages *messages)
{
    period->from = query->from.given ? time_of(query->from.value) : 0;
    period->to = query->to.given ? time_of(query->to.value) : INT64_MAX;
    if (period->to <= period->from)
        return FAIL(messages, "the window is empty: --to %g must be later than --from %g",
                    query->to.value, query->from.value);
    if (period->from > end)
        return FAIL(messages, "--from %g is past the end of the trace, which lasts %.9g s",
                    query->from.value, (double)end / 1e9);
    if (period->to >= end)
        period->to = INT64_MAX;
    return true;
}

static trace_time end_of(const struct trace_index *index)
{
    trace_time end = 0;
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        trace_time own = clock_time(&process->clock, process->last_tick);
        end = own > end ? own : end;
    }
    return end;
}

static const char *nowhere(void *context, uint32_t site, struct pool *pool)
{
    (void)context, (void)site, (void)pool;
    return "";
}

/* Reads the profiles into a catalog of its own, so that a report comes out the same whether or not
 * it had to make the index. */
static struct trace_index *make_index(struct run *run, struct messages *messages)
{
    struct run copy = *run;
    catalog_init(&copy.catalog);
    copy.catalog.locator.locate = nowhere;
    copy.decoder = (struct decoder){.catalog = &copy.catalog};
    copy.profile = (struct profile){0};
    copy.loaded = NULL;
    copy.members.items = memcpy(allocate(run->members.count, sizeof(struct member)),
                                run->members.items, run->members.count * sizeof(struct member));
    struct trace trace;
    struct trace_index *index = NULL;
    if (trace_open(&trace, &copy, messages)) {
        index = trace.index;
        trace.index = NULL;
    }
    trace_close(&trace);
    run->index = copy.index;
    free(copy.members.items);
    profile_free(&copy.profile);
    decoder_free(&copy.decoder);
    catalog_free(&copy.catalog);
    return index;
}

bool window_open(struct trace_window *window, struct run *run, const struct trace_query *query,
                 struct messages *messages)
{
    *window = (struct trace_window){0};
    if (run_is_imported(run))
        return explain_lack_of_trace(run, NULL, messages);
    window->index = trace_index_new(run);
    if (trace_index_load(window->index, run)) {
        warn_about_trace(window->index, run, messages);
    } else {
        trace_index_free(window->index);
        window->index = make_index(run, messages);
    }
    if (!window->index)
        return false;
    window->kept = allocate(1, sizeof *window->kept +
                                   window->index->processes.count * sizeof(struct process_sums));
    window->kept->index = window->index;
    return period_of_query(query, end_of(window->index), &window->period, messages);
}

void window_close(struct trace_window *window)
{
    if (window->kept && window->kept->index == window->index) {
        for (size_t i = 0; i < window->index->processes.count; i++)
            process_sums_free(&window->kept->processes[i]);
        free(window->kept);
    }
    trace_index_free(window->index);
    *window = (struct trace_window){0};
}

bool window_lacks(const struct trace_window *window, uint32_t rank)
{
    return window->index && !trace_index_find(window->index, rank);
}

trace_time window_time(const struct trace_window *window, uint32_t rank, uint64_t tick)
{
    return clock_time(&trace_index_find(window->index, rank)->clock, (int64_t)tick);
}

void window_describe(const struct trace_window *window, const struct run *run,
                     const uint32_t *members, size_t count, struct buffer *out)
{
    encode_uint(out, window->index != NULL);
    if (!window->index)
        return;
    WIRE_PUT(out, window->period);
    ENCODE_UINTS(out, count);
    for (size_t i = 0; i < count; i++)
        stream_index_describe(&window->index->streams, run->members.items[members[i]].rank, out);
    struct buffer encoded = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = run->members.items[members[i]].rank;
        const struct process_index *process = trace_index_find(window->index, rank);
        buffer_clear(&encoded);
        if (process)
            process_index_encode(process, &encoded);
        encode_uint(out, rank);
        encode_bytes(out, encoded.bytes, encoded.size);
        out->failed |= encoded.failed;
    }
    buffer_free(&encoded);
}

void window_take(struct trace_window *window, struct cursor *in)
{
    *window = (struct trace_window){0};
    if (!decode_uint(in))
        return;
    window->index = trace_index_new(NULL);
    WIRE_TAKE(in, window->period);
    size_t count = decode_count(in);
    stream_index_take(&window->index->streams, count, in);
    while (count-- > 0) {
        uint32_t rank = (uint32_t)decode_uint(in);
        struct cursor encoded = decode_bytes(in);
        if (cursor_left(&encoded))
            trace_index_decode(window->index, rank, encoded);
    }
}

const struct profile *window_read(const struct trace_window *window, struct run *run,
                                  struct member *member)
{
    if (!window->index)
        return run_read(run, member);
    if (run->loaded == member && run->is_derived)
        return &run->profile;
    const struct process_index *process = trace_index_find(window->index, member->rank);
    if (!process || !run_read(run, member))
        return NULL;
    struct kept_sums *kept = window->kept;
    struct process_sums unkept = {0}, *sums = &unkept;
    if (kept)
        sums = &kept->processes[trace_index_find(kept->index, member->rank) -
                                kept->index->processes.items];
    bool is_new = sums->threads.count == 0;
    derive_profile(run, window->index, process, window->period, sums);
    size_t size = is_new ? process_sums_size(sums) : 0;
    if (!kept || (is_new && atomic_fetch_add(&kept->bytes, size) + size > MOST_BYTES_KEPT)) {
        process_sums_free(sums);
        *sums = (struct process_sums){0};
    }
    run->is_derived = true;
    trace_index_review(window->index, run, run->index.messages);
    return &run->profile;
}
