/* A script that carries its own data: a column for each folding, with panels for the code, the
 * addresses and each counter on one time axis. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/analysis/sites.h"
#include "pprof/export/gnuplot_script.h"
#include "pprof/export/output_file.h"
#include "pprof/fold/pictures.h"
#include "pprof/util/units.h"

#define MOST_BANDS 8
#define MOST_RATES 6
#define SMALLEST_BAND 0.005 /* of the samples */
#define LONGEST_LABEL 34
#define GREY "#909090"
/* The kinds of access: page faults, stores, and loads by their level. */
#define SORTS (2 + LEVEL_COUNT)

/* In pixels. */
#define LABELS_WIDTH 290
#define WIDTH_OF_ONE 880
#define WIDTH_OF_MANY 580
#define COLUMN_GAP 30
#define RIGHT_MARGIN 90
#define HEAD_HEIGHT 78
#define BAND_HEIGHT 42
#define RATE_HEIGHT 150
#define PANEL_GAP 14
#define FOOT_HEIGHT 76
#define CHARACTER_WIDTH 7.5

/* A function or an object has a band of a panel, within which its lines or addresses rise. */
struct band {
    double samples, positions; /* sums */
    double lowest, highest;
    size_t place; /* from 1 at the top; 0 if it is among the others */
};

struct bands {
    struct map named; /* to struct band */
    size_t count;     /* with that of the others */
    bool has_others;
};

struct drawing {
    const struct fold_set *set;
    struct output_file output;
    struct buffer *script;
    struct bands functions, objects;
    const char *rates[MOST_RATES];
    size_t rate_count;
    bool has_sort[SORTS];
    double longest_s, unit_s;
    const char *unit;
    size_t column_width, width, height;
    struct pool pool;
};

static struct band *band_of(struct bands *bands, const char *name)
{
    bands->named.value_size = sizeof(struct band);
    return map_get(&bands->named, name, strlen(name));
}

static void band_add(struct band *band, double position, double height)
{
    band->lowest = band->samples > 0 ? fmin(band->lowest, height) : height;
    band->highest = fmax(band->highest, height);
    band->positions += position;
    band->samples++;
}

/* The busiest get a band, in the order in which they come in the iteration. */
static void place_bands(struct bands *bands)
{
    struct band *chosen[MOST_BANDS], *all = bands->named.count ? map_value(&bands->named, 0) : NULL;
    double whole = 0;
    for (size_t i = 0; i < bands->named.count; i++)
        whole += all[i].samples;
    while (bands->count < MOST_BANDS) {
        struct band *best = NULL;
        for (size_t i = 0; i < bands->named.count; i++)
            best = !all[i].place && (!best || all[i].samples > best->samples) ? &all[i] : best;
        if (!best || (bands->count && best->samples < SMALLEST_BAND * whole))
            break;
        size_t place = bands->count++;
        for (; place && chosen[place - 1]->positions / chosen[place - 1]->samples >
                            best->positions / best->samples;
             place--)
            (chosen[place] = chosen[place - 1])->place = place + 1;
        (chosen[place] = best)->place = place + 1;
    }
    bands->has_others = bands->count < bands->named.count;
    bands->count += bands->has_others;
}

/* Downwards, from 0 to the number of bands. */
static double depth_in(const struct bands *bands, const struct band *band, double height)
{
    if (!band->place)
        return (double)bands->count - 0.5;
    double span = band->highest - band->lowest;
    return (double)band->place - 0.15 - 0.7 * (span > 0 ? (height - band->lowest) / span : 0.5);
}

/* Lines count downwards, as in an editor. */
static double height_of_code(const struct code *code)
{
    return UINT16_MAX - fmin(code->own_line, UINT16_MAX);
}

static size_t sort_of(const struct access *access)
{
    return access->kind == SAMPLE_FAULT   ? 0
           : access->kind == SAMPLE_STORE ? 1
                                          : 2 + (size_t)access->level;
}

/* A thread that never waits has the CPU all the time, which needs no panel beside others. */
static bool is_worth_a_panel(const struct fold_set *set, const char *name)
{
    for (const struct folding *folding = set->foldings; folding < set->foldings + set->count;
         folding++) {
        uint32_t counter = folding_counter(folding, name);
        for (size_t i = 0; counter != NO_INDEX && i < folding->slices.count; i++) {
            const struct stretch *slice = &folding->slices.items[i];
            double rate = folding_rate(folding, counter, slice->from, slice->to);
            if (counter == folding->known.cpu_time ? rate < 0.9 || set->counters->names.count == 1
                                                   : rate > 0)
                return true;
        }
    }
    return false;
}

static void survey(struct drawing *drawing)
{
    const struct fold_set *set = drawing->set;
    for (const struct folding *folding = set->foldings; folding < set->foldings + set->count;
         folding++) {
        drawing->longest_s = fmax(drawing->longest_s, folding->seconds);
        for (size_t i = 0; i < folding->dots.count; i++) {
            const struct code *code = code_of(folding, &folding->dots.items[i]);
            band_add(band_of(&drawing->functions, code->function), folding->dots.items[i].position,
                     height_of_code(code));
        }
        for (size_t i = 0; i < folding->accesses.count; i++) {
            const struct access *access = &folding->accesses.items[i];
            band_add(band_of(&drawing->objects, object_of(folding, access->object)->name),
                     access->position, (double)access->offset);
            drawing->has_sort[sort_of(access)] = true;
        }
    }
    place_bands(&drawing->functions);
    place_bands(&drawing->objects);
    for (size_t i = 0; i < set->counters->names.count; i++) {
        const char *name = map_key(&set->counters->names, i);
        if (!is_worth_a_panel(set, name))
            continue;
        if (drawing->rate_count == MOST_RATES)
            messages_add(set->study->messages, SEVERITY_NOTE,
                         "only the first %d counters have a panel; --format csv has all",
                         MOST_RATES);
        else
            drawing->rates[drawing->rate_count++] = name;
    }
}

static size_t height_of_bands(const struct bands *bands)
{
    return bands->count ? (bands->count < 3 ? 3 : bands->count) * BAND_HEIGHT : 0;
}

static void lay_out(struct drawing *drawing)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0, count = drawing->set->count;
    for (drawing->unit_s = 1; drawing->longest_s < drawing->unit_s && unit + 1 < COUNT_OF(units);
         unit++)
        drawing->unit_s /= 1000;
    drawing->unit = units[unit];
    drawing->column_width = count == 1 ? WIDTH_OF_ONE : WIDTH_OF_MANY;
    drawing->width =
        LABELS_WIDTH + count * (drawing->column_width + COLUMN_GAP) + RIGHT_MARGIN - COLUMN_GAP;
    drawing->height = HEAD_HEIGHT + height_of_bands(&drawing->functions) +
                      height_of_bands(&drawing->objects) +
                      (drawing->objects.count ? PANEL_GAP : 0) +
                      drawing->rate_count * (RATE_HEIGHT + PANEL_GAP) + FOOT_HEIGHT;
}

static double time_at(const struct drawing *drawing, const struct folding *folding, double position)
{
    return position * folding->seconds / drawing->unit_s;
}

static void write_dots(struct drawing *drawing, size_t column)
{
    const struct folding *folding = &drawing->set->foldings[column];
    buffer_printf(drawing->script,
                  "# Time, depth and colour of each sample, and each counter's progress.\n"
                  "$samples%zu << END\n",
                  column);
    for (const struct dot *dot = folding->dots.items;
         dot < folding->dots.items + folding->dots.count; dot++) {
        const struct code *code = code_of(folding, dot);
        const struct band *band = band_of(&drawing->functions, code->function);
        const char *colour =
            band->place ? gnuplot_colours[(band->place - 1) % (GNUPLOT_COLOURS - 1)] : GREY;
        buffer_printf(drawing->script, "%.6g %.4f 0x%s", time_at(drawing, folding, dot->position),
                      depth_in(&drawing->functions, band, height_of_code(code)), colour + 1);
        for (size_t i = 0; i < drawing->rate_count; i++) {
            double progress = folding_progress(folding, dot, drawing->rates[i]);
            buffer_printf(drawing->script, isnan(progress) ? " NaN" : " %.4f", progress);
        }
        buffer_append_text(drawing->script, "\n");
    }
    buffer_append_text(drawing->script, "END\n");
}

static void write_accesses(struct drawing *drawing, size_t column)
{
    const struct folding *folding = &drawing->set->foldings[column];
    buffer_printf(
        drawing->script,
        "# Time, depth, sort and cycles of each access.\n$accesses%zu << END\n-1 0 -1 0\n", column);
    for (size_t i = 0; i < folding->accesses.count; i++) {
        const struct access *access = &folding->accesses.items[i];
        const struct band *band =
            band_of(&drawing->objects, object_of(folding, access->object)->name);
        buffer_printf(drawing->script, "%.6g %.4f %zu %u\n",
                      time_at(drawing, folding, access->position),
                      depth_in(&drawing->objects, band, (double)access->offset), sort_of(access),
                      access->cost);
    }
    buffer_append_text(drawing->script, "END\n");
}

static void write_curve(struct drawing *drawing, size_t column, size_t rate)
{
    const struct folding *folding = &drawing->set->foldings[column];
    uint32_t counter = folding_counter(folding, drawing->rates[rate]);
    buffer_printf(drawing->script, "# Time, progress and rate.\n$curve%zu_%zu << END\n", column,
                  rate);
    const struct curve *curve =
        counter == NO_INDEX ? NULL : &folding->counters.items[counter].curve;
    for (size_t i = 0; curve && i + 1 < curve->count; i++)
        for (size_t end = i; end <= i + 1; end++)
            buffer_printf(
                drawing->script, "%.6g %.4f %.6g\n",
                time_at(drawing, folding, curve->positions[end]), curve->values[end],
                folding_rate(folding, counter, curve->positions[i], curve->positions[i + 1]));
    buffer_append_text(drawing->script, curve ? "END\n" : "-1 0 0\nEND\n");
}

/* Advances `top` past the panel. */
static void begin_panel(struct drawing *drawing, size_t column, size_t *top, size_t height)
{
    size_t left = LABELS_WIDTH + column * (drawing->column_width + COLUMN_GAP);
    gnuplot_append_margins(
        drawing->script,
        (struct gnuplot_frame){left, left + drawing->column_width, *top, *top + height},
        drawing->width, drawing->height);
    *top += height + PANEL_GAP;
    if (*top + FOOT_HEIGHT > drawing->height)
        buffer_printf(drawing->script, "set format x '%%g'; set xlabel 'time (%s)'\n",
                      drawing->unit);
}

static void label_bands(struct drawing *drawing, const struct bands *bands, size_t column)
{
    struct buffer *script = drawing->script;
    buffer_printf(script, "set yrange [%zu:0]\nset ytics scale 0,0 ('' 0 1", bands->count);
    for (size_t i = 0; i < bands->named.count; i++) {
        const struct band *band = map_value(&bands->named, i);
        if (band->place)
            buffer_printf(script, ", '' %zu 1", band->place);
        if (!band->place || column)
            continue;
        buffer_append_text(script, ", ");
        gnuplot_append_quoted(script, map_key(&bands->named, i), LONGEST_LABEL);
        buffer_printf(script, " %.1f", (double)band->place - 0.5);
    }
    if (bands->has_others && !column)
        buffer_printf(script, ", 'others' %.1f", (double)bands->count - 0.5);
    buffer_append_text(script,
                       ")\nset grid noytics mytics lt 1 lc rgb '#dddddd', lt 1 lc rgb '#dddddd'\n");
}

/* Lines between the phases, through all panels, and above each what there is room to say. */
static void mark_phases(struct drawing *drawing, const struct folding *folding)
{
    struct buffer *script = drawing->script;
    buffer_append_text(script, "unset arrow; unset label\n");
    for (const struct stretch *phase = folding->phases.items;
         phase < folding->phases.items + folding->phases.count; phase++) {
        double end = time_at(drawing, folding, phase->to);
        buffer_printf(
            script,
            "set arrow from %.6g, graph 0 to %.6g, graph 1 nohead front dt 2 lc rgb '#606060'\n",
            end, end);
        const struct code *code = phase->code;
        const char *line = code && code->frame ? place_line(code->frame, &drawing->pool) : NULL;
        double room = (phase->to - phase->from) * folding->seconds / drawing->longest_s *
                      (double)drawing->column_width / CHARACTER_WIDTH;
        if (!line || room < (double)strlen(line))
            continue;
        buffer_append_text(script, "set label ");
        gnuplot_append_quoted(script, line, SIZE_MAX);
        buffer_printf(script, " at %.6g, graph 1 center offset 0,0.6 tc rgb '#404040'\n",
                      time_at(drawing, folding, (phase->from + phase->to) / 2));
    }
}

static void draw_code(struct drawing *drawing, size_t column, size_t *top)
{
    const struct folding *folding = &drawing->set->foldings[column];
    struct buffer *script = drawing->script;
    size_t room = (size_t)((double)drawing->column_width / CHARACTER_WIDTH);
    buffer_append_text(
        script, "\nset format x ''; unset xlabel; unset ylabel; unset y2tics; unset y2label\n");
    begin_panel(drawing, column, top, height_of_bands(&drawing->functions));
    mark_phases(drawing, folding);
    const char *lines[] = {folding_name(folding, drawing->set->has_several_runs, &drawing->pool),
                           folding_basis(folding, &drawing->pool)};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        buffer_append_text(script, "set label ");
        gnuplot_append_quoted(script, lines[i], room);
        buffer_printf(script, " at graph 0.5, graph 1 center offset 0,%s\n",
                      i ? "2.1" : "3.3 font ',11'");
    }
    label_bands(drawing, &drawing->functions, column);
    buffer_printf(script,
                  "plot $samples%zu using 1:2:3 with points pt 7 ps 0.45 lc rgb variable notitle\n"
                  "unset label\n",
                  column);
}

static void draw_accesses(struct drawing *drawing, size_t column, size_t *top)
{
    static const char *const colours[SORTS] = {"#0072b2", "#000000", GREY,
                                               "#009e73", "#56b4e9", "#0072b2",
                                               "#e69f00", "#d55e00", "#cc79a7"};
    struct buffer *script = drawing->script;
    begin_panel(drawing, column, top, height_of_bands(&drawing->objects));
    label_bands(drawing, &drawing->objects, column);
    if (column == 0)
        buffer_printf(script,
                      "set key at screen 0.5, %.4f center horizontal samplen 1 Left reverse\n",
                      12.0 / (double)drawing->height);
    const char *separator = "plot ";
    for (size_t sort = 0; sort < SORTS; sort++) {
        if (!drawing->has_sort[sort])
            continue;
        /* A dearer access is a larger point. One outside the frame keeps the plot from being empty.
         */
        buffer_printf(script,
                      "%s$accesses%zu using ($3 == %zu || $3 < 0 ? $1 : NaN):2:(0.4 + log10(1 + $4 "
                      "/ 10.0) / 2) "
                      "with points pt %d ps variable lc rgb '%s' title '%s%s'",
                      separator, column, sort, sort == 1 ? 1 : 7, colours[sort],
                      sort == 0   ? "page fault"
                      : sort == 1 ? "store"
                      : sort == 2 ? "load"
                                  : "load from ",
                      sort > 2 ? memory_level_name((enum memory_level)(sort - 2)) : "");
        separator = ", \\\n     ";
    }
    buffer_append_text(script, "\nunset key\n");
}

/* Over all columns. A spike narrower than a slice may run off the top. */
static double highest_rate(const struct fold_set *set, const char *name)
{
    double highest = 0;
    for (const struct folding *folding = set->foldings; folding < set->foldings + set->count;
         folding++) {
        uint32_t counter = folding_counter(folding, name);
        for (size_t i = 0; counter != NO_INDEX && i < folding->slices.count; i++)
            highest = fmax(highest, folding_rate(folding, counter, folding->slices.items[i].from,
                                                 folding->slices.items[i].to));
    }
    return highest > 0 ? highest : 1;
}

static void draw_rate(struct drawing *drawing, size_t column, size_t rate, size_t *top)
{
    struct buffer *script = drawing->script;
    bool is_last = column + 1 == drawing->set->count;
    double highest = highest_rate(drawing->set, drawing->rates[rate]);
    begin_panel(drawing, column, top, RATE_HEIGHT);
    buffer_printf(
        script,
        "unset grid; set yrange [0:%.6g]; set ytics autofreq scale 0.5; set format y '%s'\n"
        "set y2range [0:1]; set y2tics 0, 0.5 scale 0.5; set format y2 '%s'\n%s",
        1.1 * highest,
        column           ? ""
        : highest < 1000 ? "%g"
                         : "%.1s %c",
        is_last ? "%g" : "", is_last ? "set y2label 'progress' tc rgb '#d55e00'\n" : "");
    if (column == 0) {
        buffer_append_text(script, "set label ");
        gnuplot_append_quoted(script, drawing->rates[rate], LONGEST_LABEL - 10);
        buffer_append_text(
            script,
            " at graph 0, 0.5 right offset -9,0.5 tc rgb '#0072b2'\n"
            "set label 'per second' at graph 0, 0.5 right offset -9,-0.5 tc rgb '#0072b2'\n");
    }
    buffer_printf(
        script,
        "plot $curve%zu_%zu using 1:3 with filledcurves y=0 lc rgb '#d6e8f4' notitle, \\\n"
        "     $samples%zu using 1:%zu axes x1y2 with points pt 7 ps 0.25 lc rgb '" GREY
        "' notitle, \\\n"
        "     $curve%zu_%zu using 1:2 axes x1y2 with lines lc rgb '#d55e00' notitle, \\\n"
        "     $curve%zu_%zu using 1:3 with lines lw 2 lc rgb '#0072b2' notitle\n"
        "unset label\n",
        column, rate, column, rate + 4, column, rate, column, rate);
}

static void write_script(struct drawing *drawing)
{
    buffer_append_text(
        drawing->script,
        "# Folded samples by profmpi. `gnuplot SCRIPT` draws them in SCRIPT.png; for "
        "another format, as in\n"
        "# gnuplot -e \"set terminal pdf size 12,8; set output 'fold.pdf'\" SCRIPT\n");
    for (size_t column = 0; column < drawing->set->count; column++) {
        write_dots(drawing, column);
        write_accesses(drawing, column);
        for (size_t rate = 0; rate < drawing->rate_count; rate++)
            write_curve(drawing, column, rate);
        output_file_drain(&drawing->output);
    }
    gnuplot_append_terminal(drawing->script, "fold", drawing->width, drawing->height);
    buffer_printf(
        drawing->script,
        "set multiplot\nunset key\nset tics out nomirror scale 0.5\nset xrange [0:%.6g]\n",
        drawing->longest_s / drawing->unit_s);
    for (size_t column = 0; column < drawing->set->count; column++) {
        size_t top = HEAD_HEIGHT;
        draw_code(drawing, column, &top);
        if (drawing->objects.count)
            draw_accesses(drawing, column, &top);
        for (size_t rate = 0; rate < drawing->rate_count; rate++)
            draw_rate(drawing, column, rate, &top);
    }
    buffer_append_text(drawing->script, "unset multiplot\nunset output\n");
}

bool fold_write_gnuplot(const struct fold_set *set)
{
    struct drawing drawing = {.set = set, .script = &drawing.output.text};
    if (!output_file_open(&drawing.output, set->study))
        return false;
    survey(&drawing);
    lay_out(&drawing);
    write_script(&drawing);
    map_clear(&drawing.functions.named);
    map_clear(&drawing.objects.named);
    pool_free(&drawing.pool);
    return output_file_close(&drawing.output);
}
