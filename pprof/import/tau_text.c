#include "pprof/import/tau_text.h"

#include <inttypes.h>

#include "pprof/util/units.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_LINES_IN_A_NAME 64

struct parser {
    struct tau_table *table;
    bool is_time;
    struct span rest;
    size_t line;         /* the number of the last one taken */
    bool line_has_end;   /* it was not cut off by the end of the file */
    size_t first_bad;    /* line, or 0 */
    uint64_t call_lines; /* still to come: TAU can list every call below a timer's row */
    bool doubtful_end;
};

static struct span take_line(struct parser *parser)
{
    struct span line = span_split(&parser->rest, "\n");
    parser->line++;
    parser->line_has_end = line.end != parser->rest.at;
    return span_trim_end(line);
}

bool tau_text_take_header(struct span *text, uint64_t *rows, struct span *metric)
{
    span_take(text, BYTE_ORDER_MARK);
    while (text->at < text->end && is_space(*text->at))
        text->at++;
    struct span line = span_split(text, "\n");
    if (line.end == text->at || !span_take_count(&line, rows))
        return false;
    *metric = span_trim(line);
    if (!span_take(metric, "templated_functions"))
        return false;
    if (span_size(*metric) == 0)
        *metric = span_of("TIME");
    return span_take(metric, "_MULTI_") || span_take(metric, "_") || span_is(*metric, "TIME");
}

/* Names are not escaped, so the last quote is the one that ends them. Leaves what follows it. */
static bool take_name(struct span *line, struct span *name)
{
    if (!span_take(line, "\""))
        return false;
    const char *quote = memrchr(line->at, '"', span_size(*line));
    if (!quote || memchr(line->at, '\0', span_size(*line)))
        return false;
    *name = (struct span){line->at, quote};
    line->at = quote + 1;
    return true;
}

static bool take_groups(struct span *line, struct span *groups)
{
    struct span rest = *line;
    const char *quote =
        span_take_suffix(&rest, "\"") ? memrchr(rest.at, '"', span_size(rest)) : NULL;
    struct span before = {rest.at, quote};
    if (!quote || !span_take_suffix(&before, "GROUP="))
        return false;
    *groups = (struct span){quote + 1, rest.end};
    *line = span_trim_end(before);
    return true;
}

static bool parse_timer(struct parser *parser, struct span line)
{
    struct tau_row row = {.groups = span_of("")};
    struct tau_amount amount;
    uint64_t listed_calls;
    double last;
    if ((!take_groups(&line, &row.groups) && !parser->line_has_end) ||
        !take_name(&line, &row.name) || !span_take_count(&line, &row.calls) ||
        !span_take_count(&line, &row.child_calls) ||
        !tau_take_amount(&line, parser->is_time, &amount))
        return false;
    /* Some versions put a sum of squares before the last column. */
    struct span tail = line;
    if (span_take_real(&tail, &last) && span_size(tail))
        line = tail;
    if (!span_take_count(&line, &listed_calls) || span_size(line))
        return false;
    parser->call_lines = listed_calls;
    *tau_table_add(parser->table, &row) = amount;
    return true;
}

static bool parse_event(struct parser *parser, struct span line)
{
    struct tau_event event;
    if (!take_name(&line, &event.name) || !tau_take_statistics(&line, &event))
        return false;
    if (!parser->line_has_end) {
        double least = (double)event.count * event.mean * event.mean;
        if (event.sum_of_squares < least * (1 - 1e-9))
            return false;
        parser->doubtful_end = event.min != event.max;
    }
    LIST_APPEND(parser->table->events, event);
    return true;
}

static bool is_heading(struct span line, const char *word, uint64_t *count)
{
    return span_take_count(&line, count) && span_is(span_trim(line), word);
}

static bool ends_rows(struct span line)
{
    uint64_t count;
    return is_heading(line, "aggregates", &count) || is_heading(line, "userevents", &count);
}

/* A name may hold line ends. */
static bool parse_row(struct parser *parser, struct span line,
                      bool (*parse)(struct parser *, struct span))
{
    if (parse(parser, line))
        return true;
    struct parser ahead = *parser;
    for (size_t i = 1; *line.at == '"' && i < MOST_LINES_IN_A_NAME && span_size(ahead.rest); i++) {
        struct span next = take_line(&ahead);
        if ((span_size(next) > 1 && next.at[0] == '"' && next.at[1] != ' ') || ends_rows(next))
            break;
        if (parse(&ahead, (struct span){line.at, next.end})) {
            *parser = ahead;
            return true;
        }
    }
    return false;
}

/* Stops at the end of the file, or at a heading, which it gives. */
static struct span parse_rows(struct parser *parser, bool (*parse)(struct parser *, struct span))
{
    while (span_size(parser->rest)) {
        struct span line = take_line(parser);
        if (span_size(line) == 0)
            continue;
        if (*line.at == '#') {
            if (span_size(parser->table->metadata) == 0)
                parser->table->metadata = line;
        } else if (*line.at != '"' && ends_rows(line)) {
            return line;
        } else if (*line.at != '"' && parser->call_lines) {
            parser->call_lines--;
        } else if (!parse_row(parser, line, parse) && !parser->first_bad && parser->line_has_end) {
            parser->first_bad = parser->line;
        }
    }
    return parser->rest;
}

struct expected {
    uint64_t rows, events;
    bool reached_events; /* or the place where they would be */
    bool cut;
};

static uint64_t shortfall(uint64_t wanted, size_t found)
{
    return wanted > found ? wanted - found : 0;
}

static void report_loss(const struct parser *parser, const struct expected *expected,
                        const char *path, struct messages *messages)
{
    uint64_t rows = shortfall(expected->rows, parser->table->rows.count);
    uint64_t events = shortfall(expected->events, parser->table->events.count);
    struct buffer loss = {0};
    if (rows)
        buffer_printf(&loss, " and %" PRIu64 " of its %" PRIu64 " timer row%s", rows,
                      expected->rows, plural(expected->rows));
    if (events)
        buffer_printf(&loss, " and %" PRIu64 " of its %" PRIu64 " user event%s", events,
                      expected->events, plural(expected->events));
    else if (!expected->reached_events || expected->cut)
        buffer_append_text(&loss, " and any user events");
    const char *lost = loss.size ? loss.bytes + strlen(" and ") : "whatever that line held";
    if (parser->first_bad)
        messages_add(messages, SEVERITY_DAMAGE, "%s is damaged, first in line %zu; lost: %s", path,
                     parser->first_bad, lost);
    else if (loss.size)
        messages_add(messages, SEVERITY_DAMAGE, "%s is %s; lost: %s", path,
                     expected->reached_events && !events && !expected->cut ? "incomplete"
                                                                           : "cut short",
                     lost);
    else if (parser->doubtful_end)
        messages_add(messages, SEVERITY_DAMAGE,
                     "%s lacks its last line end; if it was cut, the standard deviation of its "
                     "last user event is too low",
                     path);
    buffer_free(&loss);
}

void tau_text_parse(struct tau_table *table, struct span text, const struct tau_metric *metric,
                    const char *path, struct messages *messages)
{
    struct parser parser = {.table = table, .is_time = metric->is_time, .rest = text, .line = 1};
    struct expected expected = {0};
    struct span measured;
    if (!tau_text_take_header(&parser.rest, &expected.rows, &measured)) {
        parser = (struct parser){.table = table, .is_time = metric->is_time, .rest = text};
    } else if (!span_is(measured, metric->name)) {
        messages_add(messages, SEVERITY_DAMAGE,
                     "%s measures another metric than the %s of the other files; it is left out",
                     path, metric->name);
        return;
    }
    struct span heading = parse_rows(&parser, parse_timer);
    uint64_t aggregates;
    expected.reached_events = span_size(heading) > 0;
    if (is_heading(heading, "aggregates", &aggregates)) {
        /* No version of TAU that is still in use writes any. */
        for (heading = span_of(""); span_size(parser.rest) && span_size(heading) == 0;) {
            heading = take_line(&parser);
            if (aggregates && !ends_rows(heading))
                heading = span_of("");
        }
        if (span_size(heading) && !is_heading(heading, "userevents", &expected.events)) {
            expected.cut = !parser.line_has_end;
            if (!parser.first_bad && parser.line_has_end)
                parser.first_bad = parser.line;
        }
    } else {
        is_heading(heading, "userevents", &expected.events);
    }
    parser.call_lines = 0;
    if (span_size(parse_rows(&parser, parse_event)) && !parser.first_bad)
        parser.first_bad = parser.line;

    if (table->rows.count == 0 && parser.line && !expected.rows && !expected.reached_events)
        messages_add(messages, SEVERITY_DAMAGE, "%s is not a TAU profile; it is left out", path);
    else if (span_size(text) == 0)
        messages_add(messages, SEVERITY_DAMAGE, "%s is empty; all of its timers are lost", path);
    else
        report_loss(&parser, &expected, path, messages);
}
