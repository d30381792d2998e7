#include "pprof/structure/histograms.h"

#include <math.h>
#include <string.h>

#include "pprof/util/units.h"

#define STRIP_WIDTH 60
#define NARROWEST_STRIP 24
#define LABEL_WIDTH 12
#define TICK_DISTANCE 12
/* The axis leaves out this share of the time at either end. */
#define CUT_SHARE 0.002

static const struct scale {
    const char *name, *title;
    double unit; /* the lower edge of the first bin */
    double bins_per_doubling;
} scales[METRIC_COUNT] = {
    [METRIC_DURATION] = {"duration_s", "duration", 1e-9, 8},
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions", 1, 8},
    [METRIC_FREQUENCY] = {"frequency_hz", "clock frequency", 1e6, 32},
};

const char *metric_name(enum burst_metric metric)
{
    return scales[metric].name;
}

static double value_at(enum burst_metric metric, double bin)
{
    return scales[metric].unit * exp2(bin / scales[metric].bins_per_doubling);
}

double bin_edge(enum burst_metric metric, size_t bin)
{
    return value_at(metric, (double)bin);
}

static void add(struct histograms *histograms, enum burst_metric metric, double value, double ns)
{
    if (value <= 0)
        return;
    double place = scales[metric].bins_per_doubling * log2(value / scales[metric].unit);
    struct bin *bin = &histograms->bins[metric][(size_t)fmin(fmax(place, 0), HISTOGRAM_BINS - 1)];
    bin->bursts++;
    bin->ns += ns;
}

void histograms_add(struct histograms *histograms, const struct known_counters *counters,
                    const struct burst *burst)
{
    double ns = instance_ns(burst->time);
    add(histograms, METRIC_DURATION, ns / 1e9, ns);
    if (counters->instructions != NO_INDEX)
        add(histograms, METRIC_INSTRUCTIONS, burst->gained[counters->instructions], ns);
    if (counters->cycles != NO_INDEX)
        add(histograms, METRIC_FREQUENCY, burst->gained[counters->cycles] / ns * 1e9, ns);
}

struct axis {
    enum burst_metric metric;
    size_t first, end; /* bins */
    size_t width;
};

static double time_in_bin(const struct histogram_row *rows, size_t count, enum burst_metric metric,
                          size_t bin)
{
    double ns = 0;
    for (size_t i = 0; i < count; i++)
        ns += rows[i].histograms.bins[metric][bin].ns;
    return ns;
}

/* False if nothing was measured. */
static bool fit_axis(struct axis *axis, const struct histogram_row *rows, size_t count)
{
    double whole = 0, sum = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        whole += time_in_bin(rows, count, axis->metric, bin);
    for (size_t bin = 0; bin < HISTOGRAM_BINS && sum < (1 - CUT_SHARE) * whole; bin++) {
        sum += time_in_bin(rows, count, axis->metric, bin);
        axis->first = sum <= CUT_SHARE * whole ? bin + 1 : axis->first;
        axis->end = bin + 1;
    }
    do {
        axis->first -= axis->first > 0;
        axis->end += axis->end < HISTOGRAM_BINS;
    } while (4 * (axis->end - axis->first) < axis->width);
    return whole > 0;
}

static double bin_of_column(const struct axis *axis, size_t column)
{
    return (double)axis->first + (double)(column * (axis->end - axis->first)) / (double)axis->width;
}

static void draw_strip(struct buffer *out, const struct axis *axis, const struct bin *bins,
                       bool unicode)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const shades[] = {" ", ".", ":", "-", "=", "+", "*", "#", "@"};
    double heights[STRIP_WIDTH] = {0}, highest = 0;
    for (size_t column = 0; column < axis->width; column++) {
        size_t bin = (size_t)bin_of_column(axis, column);
        do
            heights[column] += bins[bin].ns;
        while (++bin < (size_t)bin_of_column(axis, column + 1));
        highest = fmax(highest, heights[column]);
    }
    for (size_t column = 0; column < axis->width; column++) {
        double share = highest > 0 ? heights[column] / highest : 0;
        buffer_append_text(out,
                           (unicode ? blocks : shades)[share < 0.002 ? 0 : (int)ceil(8 * share)]);
    }
}

static void draw_ticks(struct buffer *out, const struct axis *axis)
{
    buffer_printf(out, "%*s", LABEL_WIDTH + 1, "");
    for (size_t column = 0; column + TICK_DISTANCE <= axis->width; column += TICK_DISTANCE) {
        double value = value_at(axis->metric, bin_of_column(axis, column));
        size_t start = out->size;
        if (axis->metric == METRIC_DURATION)
            buffer_printf(out, "^%s", readable_seconds(value).text);
        else if (axis->metric == METRIC_FREQUENCY)
            buffer_printf(out, "^%.2f GHz", value / 1e9);
        else
            buffer_printf(out, "^%s", readable_prefixed(value).text);
        if (column + 2 * (size_t)TICK_DISTANCE <= axis->width && out->size - start < TICK_DISTANCE)
            buffer_printf(out, "%*s", (int)(TICK_DISTANCE - (out->size - start)), "");
    }
    buffer_append_text(out, "\n");
}

void histograms_draw(const struct histogram_row *rows, size_t count, struct sink *sink,
                     bool unicode)
{
    size_t room = sink->width ? sink->width : SIZE_MAX;
    size_t width = room >= STRIP_WIDTH + LABEL_WIDTH + 2       ? STRIP_WIDTH
                   : room >= NARROWEST_STRIP + LABEL_WIDTH + 2 ? room - LABEL_WIDTH - 2
                                                               : NARROWEST_STRIP;
    struct pool pool = {0};
    for (enum burst_metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct axis axis = {.metric = metric, .width = width};
        if (!fit_axis(&axis, rows, count))
            continue;
        struct buffer lines = {0};
        for (const struct histogram_row *row = rows; row < rows + count; row++) {
            buffer_printf(&lines, "%-*s|", LABEL_WIDTH,
                          row->ranks.first == row->ranks.last
                              ? pool_printf(&pool, "rank %u", row->ranks.first)
                              : pool_printf(&pool, "%u-%u", row->ranks.first, row->ranks.last));
            draw_strip(&lines, &axis, row->histograms.bins[metric], unicode);
            buffer_append_text(&lines, "|\n");
        }
        draw_ticks(&lines, &axis);
        sink->verbatim(sink,
                       pool_printf(&pool, "Time in bursts, by their %s", scales[metric].title),
                       buffer_text(&lines));
        buffer_free(&lines);
    }
    pool_free(&pool);
}
