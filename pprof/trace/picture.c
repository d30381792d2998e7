#include "pprof/trace/picture.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/trace/records.h"
#include "pprof/trace/thumbnail.h"

/* A thumbnail serves if at least this many of its slices fit in a column. */
#define SLICES_IN_A_COLUMN 2

struct canvas {
    const struct picture_request *request;
    struct picture_column *columns;
    trace_time *starts;  /* of each column, and of one more */
    double **kinds;      /* for each, NULL or its time in each column */
    LIST(uint32_t) used; /* the kinds that have any */
    size_t column;       /* where the last search ended */
    bool used_thumbnail;
};

trace_time picture_column_start(const struct picture_request *request, size_t column)
{
    trace_time length = request->to - request->from, count = (trace_time)request->columns;
    return request->from + length / count * (trace_time)column +
           length % count * (trace_time)column / count;
}

static inline size_t column_at(struct canvas *canvas, trace_time time)
{
    size_t column = canvas->column;
    while (column > 0 && time < canvas->starts[column])
        column--;
    while (column + 1 < canvas->request->columns && time >= canvas->starts[column + 1])
        column++;
    return canvas->column = column;
}

static inline double *row_of(struct canvas *canvas, const struct trace_node *node)
{
    uint32_t kind = canvas->request->kinds[node->name];
    if (!canvas->kinds[kind]) {
        canvas->kinds[kind] = allocate(canvas->request->columns, sizeof(double));
        LIST_APPEND(canvas->used, kind);
    }
    return canvas->kinds[kind];
}

/* The shares of a period that go to each sum. */
struct paint {
    double *row;
    double in_row, traced, in_mpi, flush;
};

static inline void spread(struct canvas *canvas, trace_time from, trace_time to, struct paint paint)
{
    from = from > canvas->request->from ? from : canvas->request->from;
    to = to < canvas->request->to ? to : canvas->request->to;
    while (from < to) {
        size_t at = column_at(canvas, from);
        trace_time until = to < canvas->starts[at + 1] ? to : canvas->starts[at + 1];
        double ns = (double)(until - from);
        if (paint.row)
            paint.row[at] += paint.in_row * ns;
        canvas->columns[at].traced_ns += paint.traced * ns;
        canvas->columns[at].mpi_ns += paint.in_mpi * ns;
        canvas->columns[at].flush_ns += paint.flush * ns;
        from = until;
    }
}

static inline void add_stay(struct canvas *canvas, const struct trace_node *node, trace_time from,
                            trace_time to)
{
    spread(canvas, from, to, (struct paint){row_of(canvas, node), 1, 1, node->in_mpi, 0});
}

/* Marks and flushes at `to` are left to whatever draws from there on. */
static void draw_exactly(struct canvas *canvas, size_t thread, trace_time from, trace_time to)
{
    const struct picture_request *request = canvas->request;
    const struct trace_node *nodes = request->trace->threads.items[thread].nodes;
    from = from > request->from ? from : request->from;
    struct trace_reader *reader =
        trace_reader_open(request->trace, thread, from, to < request->to ? to : request->to);
    const struct event *events;
    trace_time since = 0;
    for (size_t count; (count = trace_reader_next(reader, &events));)
        for (const struct event *event = events; event < events + count; event++) {
            if (event->kind <= EVENT_LEAVE) {
                bool enters = event->kind == EVENT_ENTER;
                if (event->node || !enters)
                    add_stay(canvas, &nodes[enters ? nodes[event->node].parent : event->node],
                             since, event->time);
                since = event->time;
            } else if (event->kind == EVENT_MARK && event->time < to) {
                canvas->columns[column_at(canvas, event->time)].marks++;
            } else if (event->kind == EVENT_FLUSH && event->time < to) {
                spread(canvas, event->time, event->time + event->flush_duration,
                       (struct paint){.flush = 1});
            }
        }
    trace_reader_close(reader);
}

static void draw_thumbnail(struct canvas *canvas, const struct thread_source *source,
                           const struct trace_frame *frame)
{
    const struct clock_map *clock = &source->process->clock;
    const double unit = 1.0 / WHOLE_SLICE;
    struct cursor thumbnail = frame->thumbnail;
    trace_time from = clock_time(clock, frame->first_tick);
    for (unsigned i = 0; i < THUMBNAIL_SLICES; i++) {
        struct slice_picture slice = thumbnail_next(&thumbnail, source->node_count);
        trace_time to = clock_time(clock, thumbnail_slice_start(frame, i + 1));
        spread(canvas, from, to,
               (struct paint){.traced = slice.traced * unit, .in_mpi = slice.in_mpi * unit});
        for (size_t place = 0; place < NODES_IN_A_SLICE && slice.leaders[place].share; place++)
            spread(canvas, from, to,
                   (struct paint){.row = row_of(canvas, &source->nodes[slice.leaders[place].node]),
                                  .in_row = slice.leaders[place].share * unit});
        spread(canvas, from, from + clock_duration(clock, slice.flush_ticks),
               (struct paint){.flush = 1});
        trace_time middle = from + (to - from) / 2;
        if (middle >= canvas->request->from && middle <= canvas->request->to)
            canvas->columns[column_at(canvas, middle)].marks += slice.marks;
        from = to;
    }
    canvas->used_thumbnail = true;
}

static void draw_overview(struct canvas *canvas, size_t thread)
{
    const struct picture_request *request = canvas->request;
    const struct thread_source *source = &request->trace->sources.items[thread];
    const struct stream_frames *stream = source->stream;
    const struct clock_map *clock = &source->process->clock;
    double longest = (double)(request->to - request->from) / (double)request->columns *
                     THUMBNAIL_SLICES / SLICES_IN_A_COLUMN;
    if (request->most_frames)
        longest =
            fmax(longest, (double)(request->to - request->from) / (double)request->most_frames);
    trace_time coarse_since = -1;
    for (size_t i = stream_frame_before(stream, clock_first_tick(clock, request->from));
         i < stream->frame_count; i++) {
        const struct trace_frame *frame = &stream->frames[i];
        trace_time first = clock_time(clock, frame->first_tick);
        trace_time last = clock_time(clock, frame->last_tick);
        if (first > request->to)
            break;
        if ((double)(last - first) > longest) {
            coarse_since = coarse_since < 0 ? first : coarse_since;
            continue;
        }
        if (coarse_since >= 0)
            draw_exactly(canvas, thread, coarse_since, first);
        coarse_since = -1;
        draw_thumbnail(canvas, source, frame);
        bool is_last = i + 1 == stream->frame_count;
        if (frame->last_node < source->node_count && (is_last || !frame[1].after_gap))
            add_stay(canvas, &source->nodes[frame->last_node], last,
                     clock_time(clock, is_last ? stream->end_tick : frame[1].first_tick));
    }
    if (coarse_since >= 0)
        draw_exactly(canvas, thread, coarse_since, INT64_MAX);
}

static void choose_leaders(struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->used.count; i++) {
        uint32_t kind = canvas->used.items[i];
        bool is_apart = canvas->request->is_apart && canvas->request->is_apart[kind];
        for (size_t at = 0; at < canvas->request->columns; at++) {
            struct picture_column *column = &canvas->columns[at];
            double ns = canvas->kinds[kind][at];
            double *most = is_apart ? &column->apart_leader_ns : &column->leader_ns;
            column->apart_ns += is_apart ? ns : 0;
            if (ns > *most) {
                *most = ns;
                *(is_apart ? &column->apart_leader : &column->leader) = kind;
            }
        }
        free(canvas->kinds[kind]);
    }
}

bool picture_draw(const struct picture_request *request, const size_t *threads, size_t count,
                  struct picture_column *columns)
{
    struct canvas canvas = {.request = request,
                            .columns = columns,
                            .starts = allocate(request->columns + 1, sizeof(trace_time)),
                            .kinds = allocate(request->kind_count, sizeof(double *))};
    for (size_t i = 0; i < request->columns; i++) {
        columns[i] = (struct picture_column){.leader = NO_INDEX, .apart_leader = NO_INDEX};
        canvas.starts[i] = picture_column_start(request, i);
    }
    canvas.starts[request->columns] = request->to;
    for (size_t i = 0; i < count; i++)
        if (request->is_exact)
            draw_exactly(&canvas, threads[i], 0, INT64_MAX);
        else
            draw_overview(&canvas, threads[i]);
    choose_leaders(&canvas);
    free(canvas.starts);
    free(canvas.kinds);
    free(canvas.used.items);
    return !canvas.used_thumbnail;
}

struct mark_list {
    struct trace_mark *marks;
    size_t count, most;
    struct pool *pool;
};

static void insert_mark(struct mark_list *list, uint32_t rank, const struct event *event)
{
    size_t at = list->count;
    while (at > 0 && list->marks[at - 1].time > event->time)
        at--;
    if (at == list->most)
        return;
    list->count += list->count < list->most;
    memmove(&list->marks[at + 1], &list->marks[at], (list->count - 1 - at) * sizeof *list->marks);
    list->marks[at] =
        (struct trace_mark){event->time, rank, pool_printf(list->pool, "%s", event->mark.name)};
}

static void add_marks_of(struct mark_list *list, const struct picture_request *request,
                         size_t thread)
{
    const struct thread_source *source = &request->trace->sources.items[thread];
    const struct clock_map *clock = &source->process->clock;
    trace_time from = request->from;
    for (size_t i = 0; i < source->stream->frame_count; i++) {
        const struct trace_frame *frame = &source->stream->frames[i];
        if (!frame->marks)
            continue;
        trace_time first = clock_time(clock, frame->first_tick);
        trace_time last = clock_time(clock, frame->last_tick);
        trace_time to = list->count == list->most ? list->marks[list->count - 1].time : request->to;
        struct trace_reader *reader = trace_reader_open(
            request->trace, thread, first > from ? first : from, last < to ? last : to);
        const struct event *events;
        for (size_t count; (count = trace_reader_next(reader, &events));)
            for (const struct event *event = events; event < events + count; event++)
                if (event->kind == EVENT_MARK)
                    insert_mark(list, source->process->rank, event);
        trace_reader_close(reader);
        if (last >= to)
            return;
        from = last < from ? from : last + 1;
    }
}

size_t picture_first_marks(const struct picture_request *request, const size_t *threads,
                           size_t count, struct trace_mark *marks, size_t most, struct pool *pool)
{
    struct mark_list list = {.marks = marks, .most = most, .pool = pool};
    for (size_t i = 0; i < count; i++)
        add_marks_of(&list, request, threads[i]);
    return list.count;
}
