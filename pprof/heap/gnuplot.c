/* A script for gnuplot 5 that carries its own data. */
#include <math.h>
#include <stdlib.h>

#include "pprof/export/gnuplot_script.h"
#include "pprof/export/output_file.h"
#include "pprof/heap/pictures.h"
#include "pprof/heap/places.h"
#include "pprof/heap/timeline.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

#define MOST_PANELS 12
#define MOST_MAP_ROWS 256
#define MOST_RANK_LABELS 8
#define PERIODS 300
#define POINTS 600
#define LONGEST_TITLE 70
#define MAIN_SITES (HEAP_LAYERS - 1) /* the last layer has all the others */
_Static_assert(MAIN_SITES <= GNUPLOT_COLOURS, "each main site has a colour");
/* A smaller part of the highest peak could not be seen. */
#define SMALLEST_SHARE 0.003

/* In pixels. */
#define WIDTH 1200
#define MAP_HEIGHT 280
#define PANEL_HEIGHT 260
#define KEY_HEIGHT 130

struct panel {
    const struct heap_rank *rank;
    uint64_t peak_bytes, resident_bytes;
    LIST(uint32_t) place_of_site;
};

struct picture {
    struct heap_run run;
    struct output_file output;
    struct buffer *script;
    LIST(struct panel) panels;
    struct map places; /* a title, to the most bytes that it held in a rank */
    uint32_t main_places[MAIN_SITES];
    size_t main_count;
    size_t map_rows, ranks_per_row;
    double unit_bytes, highest_bytes;
    const char *unit;
};

static void write_map_data(struct picture *picture)
{
    struct heap_run *run = &picture->run;
    picture->ranks_per_row = (run->ranks.count + MOST_MAP_ROWS - 1) / MOST_MAP_ROWS;
    struct heap_point *highest = allocate(PERIODS, sizeof *highest);
    uint64_t row[PERIODS] = {0};
    buffer_append_text(picture->script, "# Bytes: a row for each rank, a column for each period.\n"
                                        "$map << END\n");
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct playing playing;
        playing_start(&playing, run, &run->ranks.items[i]);
        highest_in_periods(&playing, (struct time_grid){0, run->longest_s, PERIODS}, highest);
        LIST_APPEND(picture->panels,
                    (struct panel){.rank = playing.rank,
                                   .peak_bytes = playing.replay.peak.bytes,
                                   .resident_bytes = playing.replay.peak_resident_bytes});
        picture->highest_bytes = fmax(picture->highest_bytes, (double)playing.replay.peak.bytes);
        playing_stop(&playing);
        bool ends_row = (i + 1) % picture->ranks_per_row == 0 || i + 1 == run->ranks.count;
        for (size_t period = 0; period < PERIODS; period++) {
            uint64_t bytes = highest[period].level.bytes;
            row[period] = bytes > row[period] ? bytes : row[period];
            if (ends_row)
                buffer_printf(picture->script, "%llu%c", (unsigned long long)row[period],
                              period + 1 < PERIODS ? ' ' : '\n');
        }
        if (ends_row) {
            memset(row, 0, sizeof row);
            picture->map_rows++;
        }
        output_file_drain(&picture->output);
    }
    buffer_append_text(picture->script, "END\n");
    free(highest);
}

static int in_rank_order(const void *first, const void *second)
{
    const struct heap_rank *a = ((const struct panel *)first)->rank;
    const struct heap_rank *b = ((const struct panel *)second)->rank;
    return COMPARE(a, b);
}

static int highest_first(const void *first, const void *second)
{
    uint64_t a = ((const struct panel *)first)->peak_bytes;
    uint64_t b = ((const struct panel *)second)->peak_bytes;
    return a != b ? COMPARE(b, a) : in_rank_order(first, second);
}

static void choose_panels(struct picture *picture)
{
    if (picture->panels.count <= MOST_PANELS)
        return;
    qsort(picture->panels.items, picture->panels.count, sizeof(struct panel), highest_first);
    picture->panels.count = MOST_PANELS;
    qsort(picture->panels.items, MOST_PANELS, sizeof(struct panel), in_rank_order);
    messages_add(picture->run.study->messages, SEVERITY_NOTE,
                 "the heat map has all ranks, and the %d with the highest peaks have a plot of "
                 "their own; choose others with --ranks",
                 MOST_PANELS);
}

static void weigh_places(struct picture *picture, struct panel *panel)
{
    struct heap_run *run = &picture->run;
    struct playing playing;
    playing_start(&playing, run, panel->rank);
    playing_run_to_end(&playing);
    const struct heap_books *books = &playing.replay.books;
    const struct profile *profile = heap_run_profile(run, panel->rank);
    struct pool pool = {0};
    double *weights =
        pool_allocate(&pool, picture->places.count + books->sites.count, sizeof *weights);
    for (size_t i = 0; i < books->sites.count; i++) {
        const struct heap_site *site = &books->sites.items[i];
        struct heap_place place =
            place_of_site(run, profile, site, stack_of_site(run, books, site, &pool));
        const char *title = heap_place_text(&place, &pool);
        uint32_t index = map_index(&picture->places, title, strlen(title));
        LIST_APPEND(panel->place_of_site, index);
        weights[index] += (double)site->usage.most_bytes;
        double *most = map_value(&picture->places, index);
        *most = fmax(*most, weights[index]);
    }
    pool_free(&pool);
    playing_stop(&playing);
}

static void choose_main_places(struct picture *picture)
{
    for (size_t i = 0; i < picture->panels.count; i++)
        weigh_places(picture, &picture->panels.items[i]);
    while (picture->places.count && picture->main_count < MAIN_SITES) {
        double *weights = map_value(&picture->places, 0);
        uint32_t heaviest = 0;
        for (uint32_t i = 1; i < picture->places.count; i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        if (weights[heaviest] <= SMALLEST_SHARE * picture->highest_bytes)
            break;
        picture->main_places[picture->main_count++] = heaviest;
        weights[heaviest] = 0;
    }
}

/* The resident size is known only at the moments when it was read. */
static void write_point(struct picture *picture, double time_s, const struct heap_point *point,
                        bool was_read)
{
    buffer_printf(picture->script, was_read ? "%.9g %llu" : "%.9g NaN", time_s,
                  (unsigned long long)point->resident_bytes);
    uint64_t top = 0;
    for (size_t layer = 0; layer <= picture->main_count; layer++)
        buffer_printf(picture->script, " %llu",
                      (unsigned long long)(top += point->level.layers[layer]));
    buffer_append_text(picture->script, "\n");
}

static void write_panel_data(struct picture *picture, const struct panel *panel)
{
    uint8_t *layers = allocate(panel->place_of_site.count, 1);
    for (size_t site = 0; site < panel->place_of_site.count; site++)
        while (layers[site] < picture->main_count &&
               picture->main_places[layers[site]] != panel->place_of_site.items[site])
            layers[site]++;
    struct playing playing;
    playing_start(&playing, &picture->run, panel->rank);
    playing.replay.source.layers = layers;
    playing.replay.source.layer_count = panel->place_of_site.count;
    struct timeline timeline = timeline_of(&playing, POINTS);
    playing_stop(&playing);
    buffer_printf(picture->script,
                  "# Seconds, resident bytes, and the top of each layer.\n$rank%u << END\n",
                  panel->rank->rank);
    for (size_t i = 0; i < timeline.points.count; i++) {
        const struct heap_point *point = &timeline.points.items[i];
        if (i > 0)
            write_point(picture, point->time_s, point - 1, false);
        write_point(picture, point->time_s, point,
                    point->resident_bytes != (i ? point[-1].resident_bytes : 0));
    }
    buffer_append_text(picture->script, "END\n");
    output_file_drain(&picture->output);
    free(timeline.points.items);
    free(layers);
}

static size_t columns_of(const struct picture *picture)
{
    return picture->panels.count > 1 ? 2 : 1;
}

static size_t height_of(const struct picture *picture)
{
    size_t rows = (picture->panels.count + columns_of(picture) - 1) / columns_of(picture);
    return MAP_HEIGHT + rows * PANEL_HEIGHT + KEY_HEIGHT;
}

/* Pixels count from the top left. */
static void set_margins(struct picture *picture, size_t left, size_t right, size_t top,
                        size_t bottom)
{
    gnuplot_append_margins(picture->script, (struct gnuplot_frame){left, right, top, bottom}, WIDTH,
                           height_of(picture));
}

static void write_settings(struct picture *picture)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (picture->unit_bytes = 1;
         picture->highest_bytes >= 2048 * picture->unit_bytes && unit + 1 < COUNT_OF(units); unit++)
        picture->unit_bytes *= 1024;
    picture->unit = units[unit];
    gnuplot_append_terminal(picture->script, "heap", WIDTH, height_of(picture));
    buffer_printf(picture->script,
                  "unit = %.1f; end = %.9g; highest = %.1f / unit\n"
                  "set multiplot\n"
                  "unset key\n"
                  "set tics out nomirror scale 0.5\n"
                  "set xrange [0:end]\n"
                  "set xlabel 'seconds' offset 0,0.5\n",
                  picture->unit_bytes, fmax(picture->run.longest_s, 1e-6),
                  fmax(picture->highest_bytes, 1));
}

static void write_map(struct picture *picture)
{
    const struct heap_run *run = &picture->run;
    struct buffer *script = picture->script;
    const char *program = run_fact(&run->study->run, "program");
    set_margins(picture, 80, WIDTH - 160, 40, MAP_HEIGHT - 55);
    buffer_append_text(script, "set title 'The heap of ' . ");
    gnuplot_append_quoted(script, program ? program : run->study->run.name, LONGEST_TITLE);
    buffer_append_text(script, " offset 0,-0.5\nset ylabel 'rank'\nset ytics (");
    size_t step = (picture->map_rows + MOST_RANK_LABELS - 1) / MOST_RANK_LABELS;
    for (size_t row = 0; row < picture->map_rows; row += step)
        buffer_printf(script, "%s'%u' %zu", row ? ", " : "",
                      run->ranks.items[row * picture->ranks_per_row].rank, row);
    buffer_printf(script,
                  ")\nset yrange [%zu - 0.5:-0.5]\n"
                  "set cbrange [0:highest]; set cblabel '%s'\n"
                  "set palette defined (0 '#ffffff', 1 '#fde9a2', 2 '#f8a04b', 3 '#d4382a', "
                  "4 '#5e0a24')\n"
                  "set style fill solid 1 noborder\n"
                  "period = end / %d\n"
                  "plot $map matrix using (($1 + 0.5) * period):2:(period / 2):(0.5):($3 / unit) "
                  "with boxxyerror lc palette fill solid 1 border\n"
                  "unset colorbox\nset ytics autofreq\n"
                  "set yrange [0:1.08 * highest]; set ylabel '%s'\n",
                  picture->map_rows, picture->unit, PERIODS, picture->unit);
}

static void write_panel(struct picture *picture, size_t index)
{
    const struct panel *panel = &picture->panels.items[index];
    struct buffer *script = picture->script;
    size_t width = (WIDTH - 40) / columns_of(picture), left = index % columns_of(picture) * width;
    size_t top = MAP_HEIGHT + index / columns_of(picture) * PANEL_HEIGHT;
    uint32_t rank = panel->rank->rank;
    set_margins(picture, left + 80, left + width, top + 35, top + PANEL_HEIGHT - 50);
    if (index + 1 == picture->panels.count)
        buffer_printf(script,
                      "set key at screen 0.05,%.4f left top Left reverse invert vertical "
                      "maxrows 5 samplen 2\n",
                      (KEY_HEIGHT - 10.0) / (double)height_of(picture));
    buffer_printf(script, "set title 'Rank %u: peak %s, resident %s' offset 0,-0.5\n", rank,
                  readable_bytes((double)panel->peak_bytes).text,
                  readable_bytes((double)panel->resident_bytes).text);
    buffer_append_text(script, "plot ");
    for (size_t layer = picture->main_count + 1; layer-- > 0;) {
        bool is_main = layer < picture->main_count;
        buffer_printf(script,
                      "$rank%u using 1:($%zu / unit) with filledcurves y=0 lc rgb '%s' title ",
                      rank, layer + 3, is_main ? gnuplot_colours[layer] : "#b0b0b0");
        gnuplot_append_quoted(script,
                              is_main ? map_key(&picture->places, picture->main_places[layer])
                                      : "other sites",
                              LONGEST_TITLE);
        buffer_append_text(script, ", \\\n     ");
    }
    /* A filled area of no width would hide a brief peak. */
    buffer_printf(script,
                  "$rank%u using 1:($%zu / unit) with lines lc rgb '#606060' notitle, \\\n"
                  "     $rank%u using 1:($2 / unit) with points pt 7 ps 0.4 lc rgb 'black' "
                  "title 'resident size'\n",
                  rank, picture->main_count + 3, rank);
}

static void write_script(struct picture *picture)
{
    buffer_append_text(
        picture->script = &picture->output.text,
        "# A heap profile by profmpi. `gnuplot SCRIPT` draws it in SCRIPT.png; for "
        "another format, as in\n"
        "# gnuplot -e \"set terminal pdf size 12,8; set output 'heap.pdf'\" SCRIPT\n");
    write_map_data(picture);
    choose_panels(picture);
    choose_main_places(picture);
    for (size_t i = 0; i < picture->panels.count; i++)
        write_panel_data(picture, &picture->panels.items[i]);
    write_settings(picture);
    write_map(picture);
    for (size_t i = 0; i < picture->panels.count; i++) {
        write_panel(picture, i);
        free(picture->panels.items[i].place_of_site.items);
    }
    buffer_append_text(picture->script, "unset multiplot\nunset output\n");
    free(picture->panels.items);
    map_clear(&picture->places);
}

bool export_heap_gnuplot(struct study *study)
{
    struct picture picture = {.places.value_size = sizeof(double)};
    bool opened = heap_run_open(&picture.run, study) && output_file_open(&picture.output, study);
    if (opened)
        write_script(&picture);
    heap_run_close(&picture.run);
    return opened && output_file_close(&picture.output);
}
