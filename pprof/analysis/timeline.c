/* What each rank or thread did when. */
#include <stdlib.h>

#include "pprof/analysis/strips.h"
#include "pprof/analysis/traced.h"
#include "pprof/model/group_list.h"
#include "pprof/parallel/ordered_map.h"
#include "pprof/util/units.h"

#define USUAL_ROWS 32
#define USUAL_COLUMNS 100
#define FEWEST_COLUMNS 10
#define MOST_COLUMNS 10000
#define MARKS_LISTED 8
/* Up to here, reading them all takes no time to speak of. */
#define FEW_EVENTS 2000000

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),      COLUMN("thread", NULL, UNIT_NUMBER),
    COLUMN("from_s", NULL, UNIT_SECONDS),   COLUMN("to_s", NULL, UNIT_SECONDS),
    COLUMN("name", NULL, UNIT_TEXT),        COLUMN("share", NULL, UNIT_SHARE),
    COLUMN("mpi_share", NULL, UNIT_SHARE),  COLUMN("traced_share", NULL, UNIT_SHARE),
    COLUMN("flush_s", NULL, UNIT_SECONDS),  COLUMN("marks", NULL, UNIT_COUNT),
    COLUMN("last_rank", NULL, UNIT_NUMBER),
};

struct timeline {
    struct study *study;
    struct traced_part part;
    struct picture_request request;
    LIST(struct strip_kind) kinds;
    LIST(size_t) starts; /* of each row among the part's threads, and one more for the end */
    LIST(struct strip) rows;
    bool by_thread, is_exact;
    struct table table;
};

static bool shows(const struct timeline *timeline, const char *what)
{
    const char *shown = timeline->study->query->trace.show;
    return shown && strcmp(shown, what) == 0;
}

static void choose_kinds(struct timeline *timeline)
{
    struct study *study = timeline->study;
    size_t count = study->run.catalog.names.count;
    uint32_t *kinds = pool_allocate(&study->pool, count, sizeof *kinds);
    struct map texts = {0};
    for (size_t i = 0; i < count; i++) {
        const struct name *name = study_name(study, i);
        bool grouped = shows(timeline, "groups");
        const char *text =
            grouped ? pool_copy(&study->pool, name->group, group_length(name->group)) : name->text;
        kinds[i] = map_index(&texts, text, strlen(text));
        if (kinds[i] == timeline->kinds.count)
            LIST_APPEND(timeline->kinds, (struct strip_kind){text, name->is_mpi,
                                                             strcmp(name->text, ROOT_NAME) == 0});
    }
    map_clear(&texts);
    timeline->request.kinds = kinds;
    timeline->request.kind_count = timeline->kinds.count;
}

static const struct trace_thread *thread_at(const struct timeline *timeline, size_t place)
{
    return &timeline->part.trace.threads.items[timeline->part.threads.items[place]];
}

static bool starts_rank(const struct timeline *timeline, size_t place)
{
    return place == 0 || thread_at(timeline, place)->rank != thread_at(timeline, place - 1)->rank;
}

/* Threads if they fit, or else ranks, or else runs of ranks whose length is a power of two. */
static void cut_rows(struct timeline *timeline)
{
    const struct query *query = timeline->study->query;
    size_t threads = timeline->part.threads.count, ranks = 0, in_a_row = 1;
    size_t most = query->trace.rows                                 ? query->trace.rows
                  : timeline->study->sink->for_people && !query->by ? USUAL_ROWS
                                                                    : SIZE_MAX;
    for (size_t i = 0; i < threads; i++)
        ranks += starts_rank(timeline, i);
    timeline->by_thread = threads <= most && !is_by(query, "rank");
    while ((ranks + in_a_row - 1) / in_a_row > most)
        in_a_row *= 2;
    for (size_t i = 0, rank = 0; i < threads; i++)
        if (timeline->by_thread || (starts_rank(timeline, i) && rank++ % in_a_row == 0))
            LIST_APPEND(timeline->starts, i);
    LIST_APPEND(timeline->starts, threads);
}

static size_t label_rows(struct timeline *timeline)
{
    struct pool *pool = &timeline->study->pool;
    size_t widest = strlen("flush");
    for (const size_t *start = timeline->starts.items;
         start + 1 < timeline->starts.items + timeline->starts.count; start++) {
        const struct trace_thread *first = thread_at(timeline, start[0]);
        const struct trace_thread *last = thread_at(timeline, start[1] - 1);
        bool has_siblings =
            !starts_rank(timeline, *start) ||
            (start[1] < timeline->part.threads.count && !starts_rank(timeline, start[1]));
        const char *label = has_siblings ? pool_printf(pool, "%u.%u", first->rank, first->number)
                            : first->rank == last->rank
                                ? pool_printf(pool, "%u", first->rank)
                                : pool_printf(pool, "%u-%u", first->rank, last->rank);
        LIST_APPEND(timeline->rows, (struct strip){label, start[1] - start[0], NULL});
        widest = strlen(label) > widest ? strlen(label) : widest;
    }
    return widest;
}

static size_t count_columns(const struct timeline *timeline, size_t label_width)
{
    size_t count = timeline->study->query->trace.columns, room = timeline->study->sink->width;
    size_t taken = label_width + STRIP_MARGINS;
    if (count == 0)
        count = room == 0                       ? USUAL_COLUMNS
                : room > taken + FEWEST_COLUMNS ? room - taken
                                                : FEWEST_COLUMNS;
    size_t length = (size_t)(timeline->request.to - timeline->request.from);
    count = count < MOST_COLUMNS ? count : MOST_COLUMNS;
    return count < length ? count : length;
}

static bool draw_row(void *context, struct cursor task, struct buffer *result)
{
    const struct timeline *timeline = context;
    const size_t *start = &timeline->starts.items[decode_uint(&task)];
    struct picture_column *cells = allocate(timeline->request.columns, sizeof *cells);
    encode_uint(result, picture_draw(&timeline->request, &timeline->part.threads.items[*start],
                                     start[1] - *start, cells));
    buffer_append(result, cells, timeline->request.columns * sizeof *cells);
    free(cells);
    return true;
}

static void describe_row(void *state, size_t row, struct buffer *task)
{
    (void)state;
    encode_uint(task, row);
}

static void put_cells(struct timeline *timeline, size_t row, struct cursor *in)
{
    const size_t *start = &timeline->starts.items[row];
    const struct trace_thread *first = thread_at(timeline, *start);
    for (size_t i = 0; i < timeline->request.columns; i++) {
        struct picture_column cell;
        WIRE_TAKE(in, cell);
        trace_time from = picture_column_start(&timeline->request, i);
        trace_time to = picture_column_start(&timeline->request, i + 1);
        double whole = (double)(to - from) * (double)(start[1] - *start);
        TABLE_PUT(
            &timeline->table, count_cell(first->rank),
            timeline->by_thread ? count_cell(first->number) : EMPTY_CELL,
            real_cell(seconds_of(from)), real_cell(seconds_of(to)),
            text_cell(cell.leader == NO_INDEX ? NULL : timeline->kinds.items[cell.leader].name),
            real_cell(cell.leader_ns / whole), real_cell(cell.mpi_ns / whole),
            real_cell(cell.traced_ns / whole), real_cell(cell.flush_ns / 1e9),
            count_cell(cell.marks), count_cell(thread_at(timeline, start[1] - 1)->rank));
    }
    table_flush(&timeline->table, NULL);
}

static bool take_row(void *state, size_t row, struct cursor result)
{
    struct timeline *timeline = state;
    struct sink *sink = timeline->study->sink;
    timeline->is_exact &= decode_uint(&result) != 0;
    if (sink->strips)
        timeline->rows.items[row].columns =
            memcpy(pool_allocate(&timeline->study->pool, cursor_left(&result), 1), result.at,
                   cursor_left(&result));
    else
        put_cells(timeline, row, &result);
    return sink->strips || !sink_is_closed(sink);
}

static void show_strips(struct timeline *timeline)
{
    struct study *study = timeline->study;
    const struct picture_request *request = &timeline->request;
    struct trace_mark marks[MARKS_LISTED];
    double column_s = seconds_of(request->to - request->from) / (double)request->columns;
    study->sink->strips(
        study->sink,
        &(struct strips){
            .heading = pool_printf(&study->pool, "Timeline from %.9g s to %.9g s, %s a column",
                                   seconds_of(request->from), seconds_of(request->to),
                                   readable_seconds(column_s).text),
            .request = request,
            .rows = timeline->rows.items,
            .row_count = timeline->rows.count,
            .kinds = shows(timeline, "mpi") ? NULL : timeline->kinds.items,
            .marks = marks,
            .mark_count = picture_first_marks(request, timeline->part.threads.items,
                                              timeline->part.threads.count, marks, MARKS_LISTED,
                                              &study->pool),
        });
}

static void draw(struct timeline *timeline)
{
    static const struct job job = {"timeline", draw_row};
    struct study *study = timeline->study;
    const struct traced_part *part = &timeline->part;
    uint64_t events = 0;
    for (size_t i = 0; i < part->threads.count; i++)
        events += thread_at(timeline, i)->event_count;
    timeline->request = (struct picture_request){
        .trace = &part->trace,
        .from = part->from,
        .to = part->to > part->from ? part->to : part->from + 1,
        .is_exact = query_has_window(&study->query->trace) || events <= FEW_EVENTS,
    };
    choose_kinds(timeline);
    cut_rows(timeline);
    timeline->request.columns = count_columns(timeline, label_rows(timeline));
    if (!study->sink->strips)
        timeline->table = study_table(study, columns, COUNT_OF(columns));
    ordered_map(&(struct plan){.job = &job,
                               .context = timeline,
                               .stays_here = true,
                               .block_count = timeline->rows.count,
                               .state = timeline,
                               .describe = describe_row,
                               .merge = take_row});
    if (study->sink->strips)
        show_strips(timeline);
    else
        table_finish(&timeline->table);
    if (!timeline->is_exact)
        messages_add(
            study->messages, SEVERITY_NOTE,
            "this overview is drawn from thumbnails; a window, with --from or --to, is exact");
}

bool report_timeline(struct study *study)
{
    if (study->query->trace.columns > MOST_COLUMNS)
        return FAIL(study->messages, "--columns takes at most %d; narrow the window instead",
                    MOST_COLUMNS);
    struct timeline timeline = {.study = study, .is_exact = true};
    bool opened = traced_part_open(&timeline.part, study);
    if (opened)
        draw(&timeline);
    traced_part_close(&timeline.part);
    free(timeline.kinds.items);
    free(timeline.starts.items);
    free(timeline.rows.items);
    return opened;
}
