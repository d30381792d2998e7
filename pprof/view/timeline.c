/* The route `timeline`: what each row did in each column. A cell has a lower part for MPI, or for
 * the routines that were asked for, and an upper part for the rest. */
#include <math.h>
#include <stdlib.h>

#include "pprof/convert/digits.h"
#include "pprof/parallel/ordered_map.h"
#include "pprof/trace/picture.h"
#include "pprof/trace/records.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

/* Reading this many takes a few hundredths of a second. */
#define USUAL_BUDGET 3e6
#define USUAL_LEVELS 16
#define MOST_LEVELS 100
#define MOST_MARKS 200

struct drawing {
    const struct scene *scene;
    struct picture_request request;
    bool lower_is_mpi, is_exact;
    size_t levels;
    bool *is_named; /* for each name, whether a cell has it */
    struct table table;
};

/* Names are numbers in the catalog, or -1. */
struct stripe {
    int32_t columns, upper, lower, level;
};

static struct stripe stripe_of(const struct drawing *drawing, const struct picture_column *column)
{
    double lower_ns = drawing->lower_is_mpi ? column->mpi_ns : column->apart_ns;
    double share = column->traced_ns > 0 ? fmin(lower_ns / column->traced_ns, 1) : 0;
    double scaled = share * (double)drawing->levels;
    /* A routine that was asked for shows wherever it ran at all. */
    int32_t level = (int32_t)(drawing->lower_is_mpi ? round(scaled) : ceil(scaled));
    return (struct stripe){1, level < (int32_t)drawing->levels ? (int32_t)column->leader : -1,
                           level ? (int32_t)column->apart_leader : -1, level};
}

static bool draw_row(void *context, struct cursor task, struct buffer *result)
{
    const struct drawing *drawing = context;
    const struct scene_row *row = &drawing->scene->rows.items[decode_uint(&task)];
    size_t count = drawing->request.columns;
    struct picture_column *columns = allocate(count, sizeof *columns);
    encode_uint(result, picture_draw(&drawing->request, &drawing->scene->threads.items[row->first],
                                     row->count, columns));
    struct stripe last = stripe_of(drawing, columns);
    for (size_t i = 1; i < count; i++) {
        struct stripe next = stripe_of(drawing, &columns[i]);
        if (next.upper == last.upper && next.lower == last.lower && next.level == last.level) {
            last.columns++;
        } else {
            WIRE_PUT(result, last);
            last = next;
        }
    }
    WIRE_PUT(result, last);
    free(columns);
    return true;
}

static void describe_row(void *state, size_t row, struct buffer *task)
{
    (void)state;
    encode_uint(task, row);
}

static bool take_row(void *state, size_t row, struct cursor result)
{
    struct drawing *drawing = state;
    struct buffer text = {0};
    drawing->is_exact &= decode_uint(&result) != 0;
    while (cursor_left(&result)) {
        struct stripe stripe;
        WIRE_TAKE(&result, stripe);
        append_number(&text, ' ', stripe.columns);
        append_number(&text, ' ', stripe.upper);
        append_number(&text, ' ', stripe.lower);
        append_number(&text, ' ', stripe.level);
        drawing->is_named[stripe.upper + 1] = drawing->is_named[stripe.lower + 1] = true;
    }
    if (text.failed)
        out_of_memory();
    TABLE_PUT(&drawing->table, text_cell(drawing->scene->rows.items[row].name),
              count_cell(drawing->levels), text_cell(text.bytes + 1));
    table_flush(&drawing->table, NULL);
    buffer_free(&text);
    return true;
}

static void choose_kinds(struct drawing *drawing, struct exchange *exchange)
{
    const struct study *study = &exchange->run->study;
    const char *match = request_value(exchange->request, "match");
    size_t count = study->run.catalog.names.count;
    uint32_t *kinds = pool_allocate(&exchange->pool, count, sizeof *kinds);
    bool *is_apart = pool_allocate(&exchange->pool, count, sizeof *is_apart);
    drawing->lower_is_mpi = !match || !*match;
    for (uint32_t i = 0; i < count; i++) {
        const struct name *name = study_name(study, i);
        kinds[i] = i;
        is_apart[i] = drawing->lower_is_mpi
                          ? name->is_mpi
                          : strcasestr(name->text, match) || strcasecmp(name->group, match) == 0;
    }
    drawing->request.kinds = kinds;
    drawing->request.is_apart = is_apart;
    drawing->request.kind_count = count;
    drawing->is_named = pool_allocate(&exchange->pool, count + 1, sizeof(bool));
}

/* How many frames of each thread the budget pays for. */
static size_t affordable_frames(const struct scene *scene, double budget)
{
    double events_in_a_frame_of_each = 1;
    for (size_t i = 0; i < scene->threads.count; i++) {
        const struct stream_frames *stream =
            scene->trace->sources.items[scene->threads.items[i]].stream;
        events_in_a_frame_of_each +=
            (double)stream_event_count(stream) / (double)stream->frame_count;
    }
    return (size_t)fmax(1, budget / events_in_a_frame_of_each);
}

static void put_names(const struct drawing *drawing, struct exchange *exchange)
{
    struct table table = exchange_table(exchange, "names", "number,name,group");
    for (size_t i = 0; i < drawing->request.kind_count; i++) {
        const struct name *name = study_name(&exchange->run->study, i);
        if (drawing->is_named[i + 1])
            TABLE_PUT(&table, count_cell(i), text_cell(name->text), text_cell(name->group));
    }
    table_finish(&table);
}

static void put_marks(const struct drawing *drawing, struct exchange *exchange)
{
    const struct scene *scene = drawing->scene;
    struct trace_mark marks[MOST_MARKS];
    size_t count = picture_first_marks(&drawing->request, scene->threads.items,
                                       scene->threads.count, marks, MOST_MARKS, &exchange->pool);
    struct table table = exchange_table(exchange, "marks", "time_s,rank,name");
    for (size_t i = 0; i < count; i++)
        TABLE_PUT(&table, moment(marks[i].time), count_cell(marks[i].rank),
                  text_cell(marks[i].name));
    table_finish(&table);
}

void answer_timeline(struct exchange *exchange, const struct scene *scene)
{
    static const struct job job = {"view rows", draw_row};
    struct drawing drawing = {.scene = scene, .is_exact = true, .levels = USUAL_LEVELS};
    double budget = USUAL_BUDGET;
    if (!exchange_number(exchange, "budget", 0, 1e15, &budget) ||
        !exchange_count(exchange, "levels", MOST_LEVELS, &drawing.levels))
        return;
    drawing.request = (struct picture_request){.trace = scene->trace,
                                               .from = scene->from,
                                               .to = scene->to,
                                               .columns = scene->columns,
                                               .is_exact = scene_events(scene) <= budget,
                                               .most_frames = affordable_frames(scene, budget)};
    choose_kinds(&drawing, exchange);
    drawing.table = exchange_table(exchange, "rows", "row,levels,stripes");
    ordered_map(&(struct plan){.job = &job,
                               .context = &drawing,
                               .stays_here = true,
                               .block_count = scene->rows.count,
                               .state = &drawing,
                               .describe = describe_row,
                               .merge = take_row});
    table_finish(&drawing.table);
    put_names(&drawing, exchange);
    put_marks(&drawing, exchange);
    scene_put(scene, exchange, drawing.is_exact);
}
