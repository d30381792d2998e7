/* `pprof heap --over-time`: points for programs, and plots for people. */
#include <math.h>
#include <stdlib.h>

#include "pprof/heap/reports.h"
#include "pprof/heap/timeline.h"
#include "pprof/render/cell_text.h"
#include "pprof/util/units.h"

#define USUAL_POINTS 1000
#define MOST_PLOTS_UNASKED 8
#define PLOT_ROWS 8
#define USUAL_WIDTH 80
#define WIDEST 160
#define AXIS_WIDTH 12
#define GAP 2
#define FEWEST_PERIODS 4

static const struct column point_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("time_s", "Time", UNIT_SECONDS, .ascending = true),
    COLUMN("bytes", "Heap", UNIT_BYTES),
    COLUMN("user_bytes", "User's", UNIT_BYTES),
    COLUMN("mpi_bytes", "MPI's", UNIT_BYTES),
    COLUMN("mapped_bytes", "Mapped", UNIT_BYTES, .spare = SPARE_DETAIL),
    COLUMN("resident_bytes", "Resident", UNIT_BYTES, .spare = SPARE_USEFUL),
};

static bool list_points(struct heap_run *run)
{
    struct study *study = run->study;
    size_t most = study->query->heap.points ? study->query->heap.points : USUAL_POINTS;
    struct table table = study_table(study, point_columns, COUNT_OF(point_columns));
    if (!table_choose_order(&table, NULL, study->messages))
        return false;
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct playing playing;
        playing_start(&playing, run, &run->ranks.items[i]);
        struct timeline timeline = timeline_of(&playing, most);
        playing_stop(&playing);
        for (size_t j = 0; j < timeline.points.count; j++) {
            const struct heap_point *point = &timeline.points.items[j];
            TABLE_PUT(
                &table, count_cell(run->ranks.items[i].rank), real_cell(point->time_s),
                count_cell(point->level.bytes), count_cell(point->level.layers[HEAP_OWNER_USER]),
                count_cell(point->level.layers[HEAP_OWNER_MPI]), count_cell(point->mapped_bytes),
                point->resident_bytes ? count_cell(point->resident_bytes) : EMPTY_CELL);
        }
        table_flush(&table, heading_of_rank(run, &run->ranks.items[i], &table.pool));
        free(timeline.points.items);
    }
    table_finish(&table);
    return true;
}

/* One rank of one run. */
struct plot {
    struct heap_point *highest; /* for each period; NULL if the run lacks the rank */
    uint64_t peak_bytes;
    double peak_s;
};

/* All plots share both scales. */
struct plots {
    const struct heap_run *widest;
    size_t run_count, rank_count;
    size_t periods;
    double end_s, top_bytes;
    bool unicode;
    struct plot *plots; /* for each rank of the widest run, one for each run */
    struct pool pool;
};

static void measure(struct plots *plots, struct plot *plot, struct heap_run *run, uint32_t number)
{
    const struct heap_rank *rank = heap_run_rank(run, number);
    if (!rank)
        return;
    struct playing playing;
    playing_start(&playing, run, rank);
    plot->highest = pool_allocate(&plots->pool, plots->periods, sizeof *plot->highest);
    highest_in_periods(&playing, (struct time_grid){0, plots->end_s, plots->periods},
                       plot->highest);
    plot->peak_bytes = playing.replay.peak.bytes;
    plot->peak_s = playing.replay.peak_s;
    plots->top_bytes = fmax(plots->top_bytes, (double)plot->peak_bytes);
    playing_stop(&playing);
}

/* The user's memory lies at the bottom, and MPI's on top of it. Row 0 is the lowest. */
static const char *glyph(const struct plots *plots, const struct heap_level *level, size_t row)
{
    static const char *const eighths[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double rows_per_byte = PLOT_ROWS / plots->top_bytes;
    double filled = fmin((double)level->bytes * rows_per_byte - (double)row, 1);
    double by_user = (double)level->layers[HEAP_OWNER_USER] * rows_per_byte - (double)row;
    if (filled <= (row ? 1.0 / 16 : 0))
        return " ";
    if (by_user < filled / 2 && filled >= 0.25)
        return plots->unicode ? "░" : ":";
    if (by_user < filled / 2)
        return ".";
    if (!plots->unicode)
        return filled < 0.5 ? "_" : "#";
    return eighths[(size_t)fmax(round(8 * filled), 1) - 1];
}

static void put_line(struct table *table, struct buffer *line)
{
    TABLE_PUT(table, text_cell(pool_take_text(&table->pool, line)));
}

static void put_rows(const struct plots *plots, const struct plot *plot, struct table *table)
{
    struct buffer line = {0};
    for (size_t row = PLOT_ROWS; row-- > 0;) {
        bool has_label = row == PLOT_ROWS - 1 || row == PLOT_ROWS / 2 - 1;
        double bytes = plots->top_bytes * (double)(row + 1) / PLOT_ROWS;
        buffer_printf(&line, "%*s ", AXIS_WIDTH - 2, has_label ? readable_bytes(bytes).text : "");
        for (size_t run = 0; run < plots->run_count; run++) {
            append_repeated(&line, " ", run ? GAP - 1 : 0);
            buffer_append_text(&line, plots->unicode ? "│" : "|");
            for (size_t i = 0; i < plots->periods; i++)
                buffer_append_text(&line, plot[run].highest
                                              ? glyph(plots, &plot[run].highest[i].level, row)
                                              : " ");
        }
        put_line(table, &line);
    }
    append_repeated(&line, " ", AXIS_WIDTH - 1);
    for (size_t run = 0; run < plots->run_count; run++) {
        append_repeated(&line, " ", run ? GAP - 1 : 0);
        buffer_append_text(&line, plots->unicode ? "└" : "+");
        append_repeated(&line, plots->unicode ? "─" : "-", plots->periods);
    }
    put_line(table, &line);
    append_repeated(&line, " ", AXIS_WIDTH - 1);
    for (size_t run = 0; run < plots->run_count; run++)
        buffer_printf(&line, "%*s0%*s", run ? GAP - 1 : 0, "", (int)plots->periods,
                      readable_seconds(plots->end_s).text);
    put_line(table, &line);
}

static void draw_rank(struct plots *plots, size_t index, struct table *table)
{
    const struct plot *plot = &plots->plots[index * plots->run_count];
    const struct heap_rank *rank = &plots->widest->ranks.items[index];
    struct pool *pool = &table->pool;
    const char *heading = plots->run_count == 1 ? heading_of_rank(plots->widest, rank, pool)
                                                : pool_printf(pool, "Rank %u", rank->rank);
    for (size_t run = 0; run < plots->run_count; run++)
        if (plot[run].highest)
            heading = pool_printf(pool, "%s%s %s%s at %s", heading, run ? ";" : ":",
                                  plots->run_count == 1
                                      ? "peak of "
                                      : pool_printf(pool, "%c peaks with ", 'A' + (int)run),
                                  readable_bytes((double)plot[run].peak_bytes).text,
                                  readable_seconds(plot[run].peak_s).text);
    put_rows(plots, plot, table);
    if (index + 1 == plots->rank_count)
        TABLE_PUT(table,
                  text_cell(pool_printf(pool, "%*s%s", AXIS_WIDTH, "",
                                        plots->unicode ? "█ user  ░ MPI" : "# user  : MPI")));
    table_flush(table, heading);
}

void plot_over_time(struct heap_run *runs, size_t count)
{
    static const struct column line_column = COLUMN(NULL, "", UNIT_TEXT, .label = true);
    struct study *study = runs->study;
    const struct query *query = study->query;
    size_t width = study->sink->width ? study->sink->width : USUAL_WIDTH;
    size_t each = ((width < WIDEST ? width : WIDEST) - AXIS_WIDTH + GAP) / count;
    const struct heap_run *widest = heap_run_widest(runs, count);
    struct plots plots = {.widest = widest,
                          .run_count = count,
                          .rank_count = widest->ranks.count,
                          .periods = each > GAP + FEWEST_PERIODS ? each - GAP : FEWEST_PERIODS,
                          .top_bytes = 1,
                          .unicode = study->sink->unicode};
    if (plots.rank_count > MOST_PLOTS_UNASKED && !query->ranks.ranges.count) {
        plots.rank_count = MOST_PLOTS_UNASKED;
        messages_add(study->messages, SEVERITY_NOTE,
                     "only the first %d ranks are plotted; choose others with --ranks, or see all "
                     "with `pprof export --to gnuplot`",
                     MOST_PLOTS_UNASKED);
    }
    for (size_t run = 0; run < count; run++)
        plots.end_s = fmax(plots.end_s, runs[run].longest_s);
    plots.plots = pool_allocate(&plots.pool, plots.rank_count * count, sizeof *plots.plots);
    for (size_t i = 0; i < plots.rank_count * count; i++)
        measure(&plots, &plots.plots[i], &runs[i % count], widest->ranks.items[i / count].rank);

    struct table table = study_table(study, &line_column, 1);
    table.style = STYLE_HEADLESS;
    for (size_t i = 0; i < plots.rank_count; i++)
        draw_rank(&plots, i, &table);
    table_finish(&table);
    pool_free(&plots.pool);
}

bool report_over_time(struct heap_run *run)
{
    if (!run->study->sink->for_people || run->study->query->heap.points)
        return list_points(run);
    plot_over_time(run, 1);
    return true;
}
