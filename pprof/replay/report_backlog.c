/* `pprof messages --in-flight`: what had been sent and not yet received, over time. */
#include <math.h>
#include <stdlib.h>

#include "pprof/render/cell_text.h"
#include "pprof/replay/job.h"
#include "pprof/replay/reports.h"
#include "pprof/util/units.h"

#define USUAL_POINTS 1000
#define MOST_POINTS 1000000
#define PLOT_ROWS 8
#define USUAL_WIDTH 80
#define WIDEST 160
#define AXIS_WIDTH 12

/* A change, or the sum of all changes up to a time. */
struct level {
    trace_time time;
    int64_t messages, bytes;
};

static bool counts(const struct harvest *harvest, uint32_t sender, int32_t destination)
{
    return scope_has_rank(harvest->scope, harvest->trace->threads.items[sender].rank) ||
           scope_has_rank(harvest->scope, (uint32_t)destination);
}

static void record_departure(struct harvest *harvest, const struct operation *send)
{
    struct level change = {send->time, 1, (int64_t)send->bytes};
    if (counts(harvest, send->thread, send->peer))
        WIRE_PUT(&harvest->records, change);
}

static void record_arrival(struct harvest *harvest, const struct message *message)
{
    struct level change = {message->received > message->sent ? message->received : message->sent,
                           -1, -(int64_t)message->bytes};
    if ((message->fate == MESSAGE_ARRIVED || message->fate == MESSAGE_CANCELLED) &&
        counts(harvest, message->sender, message->destination))
        WIRE_PUT(&harvest->records, change);
}

const struct inquiry backlog_inquiry = {.name = "backlog",
                                        .departure = record_departure,
                                        .message = record_arrival,
                                        .has_many_records = true};

struct bin {
    struct level most_messages, most_bytes, last;
    bool has_change;
};

struct backlog {
    trace_time from, to; /* both within it */
    struct level now, at_start;
    bool is_noted;
    struct bin *periods;
    size_t period_count;
    LIST(struct level) steps; /* every level, until there are more than `most_steps` */
    size_t most_steps;
};

static void note_level(struct backlog *backlog)
{
    struct level now = backlog->now;
    if (backlog->is_noted || now.time > backlog->to)
        return;
    backlog->is_noted = true;
    if (now.time <= backlog->from) {
        backlog->at_start = (struct level){backlog->from, now.messages, now.bytes};
        return;
    }
    if (backlog->steps.count <= backlog->most_steps)
        LIST_APPEND(backlog->steps, now);
    double share = (double)(now.time - backlog->from) / (double)(backlog->to - backlog->from);
    size_t index = (size_t)(share * (double)backlog->period_count);
    struct bin *period = &backlog->periods[index - (index == backlog->period_count)];
    if (!period->has_change || now.messages > period->most_messages.messages)
        period->most_messages = now;
    if (!period->has_change || now.bytes > period->most_bytes.bytes)
        period->most_bytes = now;
    period->last = now;
    period->has_change = true;
}

/* Changes at one moment make one level. */
static void apply_change(void *state, const void *record)
{
    struct backlog *backlog = state;
    const struct level *change = record;
    if (change->time > backlog->now.time) {
        note_level(backlog);
        backlog->now.time = change->time;
    }
    backlog->now.messages += change->messages;
    backlog->now.bytes += change->bytes;
    backlog->is_noted = false;
}

static void put_level(struct table *table, const struct level *level)
{
    TABLE_PUT(table, time_cell(level->time), moment_cell(table, level->time),
              integer_cell(level->messages), integer_cell(level->bytes));
}

static void list_levels(struct study *study, const struct backlog *backlog)
{
    static const struct column columns[] = {
        COLUMN("time_s", NULL, UNIT_SECONDS),
        COLUMN(NULL, "Time", UNIT_NUMBER),
        COLUMN("messages", "Messages", UNIT_COUNT),
        COLUMN("bytes", "Bytes", UNIT_BYTES),
    };
    struct table table = study_table(study, columns, COUNT_OF(columns));
    put_level(&table, &backlog->at_start);
    bool is_complete = backlog->steps.count <= backlog->most_steps;
    for (size_t i = 0; is_complete && i < backlog->steps.count; i++)
        put_level(&table, &backlog->steps.items[i]);
    for (size_t i = 0; !is_complete && i < backlog->period_count; i++) {
        const struct bin *period = &backlog->periods[i];
        bool bytes_first = period->most_bytes.time < period->most_messages.time;
        const struct level *kept[] = {bytes_first ? &period->most_bytes : &period->most_messages,
                                      bytes_first ? &period->most_messages : &period->most_bytes,
                                      &period->last};
        for (size_t j = 0; period->has_change && j < COUNT_OF(kept); j++)
            if (j == 0 || kept[j]->time > kept[j - 1]->time)
                put_level(&table, kept[j]);
    }
    ranking_finish(study, &table, "Messages in flight", 0);
}

static const char *glyph(double filled, bool is_lowest, bool unicode)
{
    static const char *const eighths[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (filled <= (is_lowest ? 0 : 1.0 / 16))
        return " ";
    if (!unicode)
        return filled < 0.5 ? "_" : "#";
    return eighths[(size_t)fmax(round(8 * fmin(filled, 1)), 1) - 1];
}

static struct readable readable_amount(double amount, bool of_bytes)
{
    return of_bytes ? readable_bytes(amount) : readable_count((uint64_t)amount);
}

static void end_line(struct table *table, struct buffer *line)
{
    TABLE_PUT(table, text_cell(pool_take_text(&table->pool, line)));
}

static int64_t amount_of(const struct level *level, bool of_bytes)
{
    return of_bytes ? level->bytes : level->messages;
}

/* Each column shows the most in its period. Returns the peak. */
static struct level measure_heights(const struct backlog *backlog, bool of_bytes, double *heights)
{
    struct level peak = backlog->at_start, carried = peak;
    for (size_t i = 0; i < backlog->period_count; i++) {
        const struct bin *period = &backlog->periods[i];
        const struct level *most = of_bytes ? &period->most_bytes : &period->most_messages;
        heights[i] = fmax((double)amount_of(&carried, of_bytes), (double)amount_of(most, of_bytes));
        if (amount_of(most, of_bytes) > amount_of(&peak, of_bytes))
            peak = *most;
        if (period->has_change)
            carried = period->last;
    }
    return peak;
}

static void plot(struct table *table, const struct backlog *backlog, bool of_bytes)
{
    bool unicode = table->sink->unicode;
    double *heights = pool_allocate(&table->pool, backlog->period_count, sizeof *heights);
    struct level peak = measure_heights(backlog, of_bytes, heights);
    double top = (double)amount_of(&peak, of_bytes);
    struct buffer line = {0};
    for (size_t row = PLOT_ROWS; row-- > 0;) {
        buffer_printf(&line, "%*s %s", AXIS_WIDTH - 2,
                      row == PLOT_ROWS - 1 ? readable_amount(top, of_bytes).text : "",
                      unicode ? "│" : "|");
        for (size_t i = 0; i < backlog->period_count; i++)
            buffer_append_text(&line, glyph(heights[i] * PLOT_ROWS / fmax(top, 1) - (double)row,
                                            row == 0, unicode));
        end_line(table, &line);
    }
    buffer_printf(&line, "%*s %s", AXIS_WIDTH - 2, "0", unicode ? "└" : "+");
    append_repeated(&line, unicode ? "─" : "-", backlog->period_count);
    end_line(table, &line);
    int half = (int)backlog->period_count / 2;
    buffer_printf(&line, "%*s%-*s%*s", AXIS_WIDTH - 1, "", half + 1,
                  backlog->from ? readable_seconds((double)backlog->from / 1e9).text : "0",
                  (int)backlog->period_count - half,
                  readable_seconds((double)backlog->to / 1e9).text);
    end_line(table, &line);
    table_flush(table,
                pool_printf(&table->pool, "%s in flight: peak of %s at %s",
                            of_bytes ? "Bytes" : "Messages", readable_amount(top, of_bytes).text,
                            readable_seconds((double)peak.time / 1e9).text));
}

static void plot_levels(struct study *study, const struct backlog *backlog)
{
    static const struct column line_column = COLUMN(NULL, "", UNIT_TEXT, .label = true);
    struct table table = study_table(study, &line_column, 1);
    table.style = STYLE_HEADLESS;
    plot(&table, backlog, false);
    plot(&table, backlog, true);
    table_finish(&table);
}

bool report_backlog(struct inspection *inspection)
{
    struct study *study = inspection->study;
    const struct scope *scope = &inspection->scope;
    size_t points = study->query->heap.points ? study->query->heap.points : USUAL_POINTS;
    if (points < 4 || points > MOST_POINTS)
        return FAIL(study->messages, "--points must be from 4 to %d", MOST_POINTS);
    size_t width = study->sink->width;
    width = !width ? USUAL_WIDTH : width < WIDEST ? width : WIDEST;
    bool plots = study->sink->for_people && !study->query->heap.points;
    /* After the first row, a period gives up to three. */
    struct backlog backlog = {
        .from = scope->from,
        .to = scope->to < inspection->trace.end ? scope->to : inspection->trace.end,
        .period_count = plots ? width - AXIS_WIDTH : (points - 1) / 3,
        .most_steps = points - 1,
    };
    backlog.periods = allocate(backlog.period_count, sizeof *backlog.periods);

    struct replay replay = inspection_replay(inspection, &backlog_inquiry);
    replay.lead_in = LONG_LEAD_IN;
    in_order_replay(&(struct in_order){.size = sizeof(struct level),
                                       .state = &backlog,
                                       .pass_on = apply_change,
                                       .is_prompt = true},
                    &replay);
    note_level(&backlog);
    (plots ? plot_levels : list_levels)(study, &backlog);

    replay.loose_ends.kinds[LOOSE_BEYOND_READING].count = 0;
    replay_explain(&replay, study->messages);
    if (replay.loose_ends.kinds[LOOSE_SEND].count)
        messages_add(study->messages, SEVERITY_NOTE,
                     "an unmatched send to a traced rank stays in flight to the end");
    if (replay.read_from > 0)
        messages_add(study->messages, SEVERITY_NOTE,
                     "messages that were sent before %s are left out; without --from all count",
                     readable_seconds((double)replay.read_from / 1e9).text);
    free(backlog.periods);
    free(backlog.steps.items);
    return true;
}
