#include "pprof/render/cell_text.h"

#include <math.h>

#include "pprof/render/data.h"
#include "pprof/render/unicode.h"
#include "pprof/util/units.h"

#define DEEPEST_INDENT 40

void append_repeated(struct buffer *out, const char *text, size_t times)
{
    while (times-- > 0)
        buffer_append_text(out, text);
}

/* Past the deepest indentation, a number says how deep a row is. */
static void append_path(struct buffer *out, const struct path *path, size_t terminal_width)
{
    size_t deepest = terminal_width && terminal_width / 10 < DEEPEST_INDENT ? terminal_width / 10
                                                                            : DEEPEST_INDENT;
    append_repeated(out, "  ", path->depth < deepest ? path->depth : deepest);
    if (path->depth > deepest)
        buffer_printf(out, "[%zu] ", path->depth);
    unicode_append_safe(out, path->name);
}

static void append_bar(struct buffer *out, double share, const struct terminal *terminal)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    double cells = fmin(fmax(share, 0), 1) * (double)bar_width(terminal);
    if (!terminal->unicode) {
        append_repeated(out, "#", (size_t)lround(cells));
        return;
    }
    size_t steps = (size_t)lround(8 * cells);
    append_repeated(out, "█", steps / 8);
    buffer_append_text(out, eighths[steps % 8]);
}

/* Without the error that the sums in seconds picked up, so that halves round as TAU's do. */
static double microseconds(double seconds)
{
    return seconds < 1e3 ? round(seconds * 1e12) / 1e6 : seconds * 1e6;
}

/* TAU's mixed notation: 0.544, 229, 1,500, 2:03.250 and 1:02:03.250. */
static void append_clock(struct buffer *out, double seconds)
{
    if (seconds < 1e-3 || seconds > 1e12) {
        buffer_printf(out, "%.3G", microseconds(seconds) / 1e3);
        return;
    }
    /* The nudge keeps a rounding error from costing a whole millisecond. */
    unsigned long long ms = (unsigned long long)(seconds * 1e3 + 1e-6);
    if (ms < 60000)
        buffer_append_text(out, readable_count(ms).text);
    else if (ms < 3600000)
        buffer_printf(out, "%llu:%02llu.%03llu", ms / 60000, ms / 1000 % 60, ms % 1000);
    else
        buffer_printf(out, "%llu:%02llu:%02llu.%03llu", ms / 3600000, ms / 60000 % 60,
                      ms / 1000 % 60, ms % 1000);
}

static void append_count(struct buffer *out, const struct cell *cell)
{
    double number = cell_number(cell);
    uint64_t size = cell->kind == CELL_COUNT ? cell->count : (uint64_t)fabs(round(number));
    buffer_printf(out, "%s%s", number < 0 ? "-" : "", readable_count(size).text);
}

static void append_number(struct buffer *out, const struct cell *cell, enum unit unit)
{
    double number = cell_number(cell);
    switch (unit) {
    case UNIT_COUNT:
        append_count(out, cell);
        break;
    case UNIT_SECONDS:
        buffer_append_text(out, readable_seconds(number).text);
        break;
    case UNIT_BYTES:
    case UNIT_BANDWIDTH:
        buffer_printf(out, "%s%s", readable_bytes(number).text, unit == UNIT_BYTES ? "" : "/s");
        break;
    case UNIT_SHARE:
        buffer_append_text(out, readable_share(number).text);
        break;
    case UNIT_RATIO:
        buffer_printf(out, "%.2f", number);
        break;
    case UNIT_VALUE:
        buffer_printf(out, "%.6g", number);
        break;
    case UNIT_AMOUNT:
        buffer_append_text(out, readable_prefixed(number).text);
        break;
    case UNIT_TAU_PERCENT:
        buffer_printf(out, "%.1f", 100 * number);
        break;
    case UNIT_TAU_CLOCK:
        append_clock(out, number);
        break;
    case UNIT_TAU_MILLISECONDS:
        buffer_printf(out, number < 0.1 ? "%.3f" : "%.0f", number * 1e3);
        break;
    case UNIT_TAU_MICROSECONDS:
        buffer_printf(out, "%.0f", microseconds(number));
        break;
    default:
        if (cell->kind == CELL_REAL)
            buffer_printf(out, number < 1e5 ? "%.6G" : "%.0f", number);
        else
            data_append_number(out, cell);
    }
}

void cell_text(struct buffer *out, const struct cell *cell, enum unit unit,
               const struct terminal *terminal)
{
    buffer_clear(out);
    if (cell->kind == CELL_TEXT)
        unicode_append_safe(out, cell->text);
    else if (cell->kind == CELL_PATH)
        append_path(out, cell->path, terminal->width);
    else if (cell->kind != CELL_EMPTY && unit == UNIT_BAR)
        append_bar(out, cell_number(cell), terminal);
    else if (cell->kind != CELL_EMPTY)
        append_number(out, cell, unit);
}
