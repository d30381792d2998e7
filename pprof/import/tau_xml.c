/* Parses one element of TAU's XML. */
#include "pprof/import/tau_xml.h"

#include "config.h"

#ifdef HAVE_EXPAT
#include <expat.h>

#include "pprof/util/units.h"

#define NESTING_LIMIT 32

struct parser {
    const struct tau_xml_target *target;
    XML_Parser expat;
    size_t depth;
    bool finished;
    bool has_id;
    uint32_t id;
    struct tau_definition definition;
    uint32_t columns[TAU_METRIC_LIMIT]; /* where each pair of a row goes, or NO_INDEX */
    size_t column_count;
    void (*add_row)(struct parser *parser, struct span line); /* inside a block of rows */
    size_t bad_rows;
    struct buffer text;
};

/* TAU copies names in whatever encoding they have, so expat is told that they are Latin-1. This
 * gives their bytes back. */
static struct span keep_text(struct parser *parser)
{
    const unsigned char *from = (const unsigned char *)buffer_text(&parser->text);
    char *start = pool_allocate(&parser->target->definitions->pool, parser->text.size + 1, 1);
    char *to = start;
    for (; *from; from++) {
        bool widened = (*from == 0xc2 || *from == 0xc3) && from[1];
        *to++ = (char)(widened ? from[0] << 6 | (from[1] & 0x3f) : *from);
        from += widened;
    }
    return (struct span){start, to};
}

static const struct tau_definition *defined_in(const struct map *own, const struct map *shared,
                                               struct span *line)
{
    uint32_t id;
    if (!span_take_index(line, &id) || !span_size(*line) || !is_space(*line->at))
        return NULL;
    uint32_t index = map_find(own, &id, sizeof id);
    if (index != NO_INDEX)
        return map_value(own, index);
    index = map_find(shared, &id, sizeof id);
    return index == NO_INDEX ? NULL : map_value(shared, index);
}

static void add_timer(struct parser *parser, struct span line)
{
    const struct tau_source *source = parser->target->source;
    const struct tau_definition *timer =
        defined_in(&parser->target->definitions->timers, &source->shared.timers, &line);
    struct tau_row row = {0};
    struct tau_amount amounts[TAU_METRIC_LIMIT];
    amounts[0] = (struct tau_amount){0};
    bool sound =
        timer && span_take_count(&line, &row.calls) && span_take_count(&line, &row.child_calls);
    for (size_t i = 0; sound && i < parser->column_count; i++) {
        uint32_t column = parser->columns[i];
        sound = tau_take_amount(&line, column != NO_INDEX && source->metrics.items[column].is_time,
                                &amounts[i]);
    }
    if (!sound || (span_size(line) && parser->column_count < TAU_METRIC_LIMIT)) {
        parser->bad_rows++;
        return;
    }
    /* The merged form lists every timer of the job for each thread. */
    if (row.calls == 0 && amounts[0].inclusive == 0)
        return;
    row.name = timer->name;
    row.groups = timer->groups;
    struct tau_amount *kept = tau_table_add(parser->target->table, &row);
    for (size_t i = 0; i < parser->column_count; i++)
        if (parser->columns[i] != NO_INDEX)
            kept[parser->columns[i]] = amounts[i];
}

static void add_event(struct parser *parser, struct span line)
{
    const struct tau_xml_target *target = parser->target;
    const struct tau_definition *definition =
        defined_in(&target->definitions->events, &target->source->shared.events, &line);
    struct tau_event event;
    if (!definition || !tau_take_statistics(&line, &event)) {
        parser->bad_rows++;
        return;
    }
    event.name = definition->name;
    LIST_APPEND(target->table->events, event);
}

/* A block that did not end properly may have lost the end of its last line. */
static void add_rows(struct parser *parser, bool ended)
{
    const char *text = buffer_text(&parser->text);
    struct span rest = {text, text + parser->text.size};
    while (parser->add_row && span_size(rest)) {
        struct span line = span_split(&rest, "\n");
        if (span_size(span_trim(line)) && (ended || line.end != rest.at))
            parser->add_row(parser, span_trim(line));
    }
    buffer_clear(&parser->text);
    if (ended)
        parser->add_row = NULL;
}

static struct span attribute_of(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return span_of(attributes[1]);
    return span_of("");
}

static void choose_columns(struct parser *parser, struct span ids)
{
    if (span_size(ids))
        parser->column_count = 0;
    for (uint32_t id; ids = span_trim(ids),
                      parser->column_count < TAU_METRIC_LIMIT && span_take_index(&ids, &id);)
        parser->columns[parser->column_count++] = tau_column_of(parser->target->source, id);
    if (parser->column_count == 0)
        parser->columns[parser->column_count++] = 0;
}

static void on_start(void *data, const char *name, const char **attributes)
{
    struct parser *parser = data;
    add_rows(parser, false);
    if (++parser->depth > NESTING_LIMIT)
        XML_StopParser(parser->expat, XML_FALSE);
    if (parser->depth == 2) {
        struct span id = attribute_of(attributes, "id");
        parser->has_id = span_take_index(&id, &parser->id);
        parser->definition = (struct tau_definition){.groups = span_of("")};
    }
    if (parser->target->table && strcmp(name, "interval_data") == 0) {
        choose_columns(parser, attribute_of(attributes, "metrics"));
        parser->add_row = add_timer;
    } else if (parser->target->table && strcmp(name, "atomic_data") == 0) {
        parser->add_row = add_event;
    }
}

static void define(struct parser *parser, const char *kind)
{
    const struct tau_xml_target *target = parser->target;
    struct map *map = NULL;
    if (strcmp(kind, "event") == 0)
        map = &target->definitions->timers;
    else if (strcmp(kind, "userevent") == 0)
        map = &target->definitions->events;
    else if (strcmp(kind, "metric") == 0 && target->owner)
        tau_add_metric(target->owner, parser->definition.name, parser->id, target->messages);
    if (map) {
        map->value_size = sizeof parser->definition;
        *(struct tau_definition *)map_get(map, &parser->id, sizeof parser->id) = parser->definition;
    }
}

static void on_end(void *data, const char *name)
{
    struct parser *parser = data;
    if (parser->depth == 3 && strcmp(name, "name") == 0)
        parser->definition.name = keep_text(parser);
    else if (parser->depth == 3 && strcmp(name, "group") == 0)
        parser->definition.groups = keep_text(parser);
    else if (parser->depth == 2 && parser->has_id && parser->definition.name.at)
        define(parser, name);
    add_rows(parser, true);
    if (--parser->depth == 0) {
        parser->finished = true;
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

static void on_text(void *data, const char *text, int size)
{
    buffer_append(&((struct parser *)data)->text, text, (size_t)size);
}

/* The result is how many bytes were sound. `opening` stands in for a start tag that lies behind. */
static size_t parse_from(struct parser *parser, const char *opening, struct span text)
{
    parser->expat = XML_ParserCreate("ISO-8859-1");
    if (!parser->expat)
        out_of_memory();
    parser->depth = 0;
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser->expat, on_text);
    XML_Parse(parser->expat, opening, (int)strlen(opening), XML_FALSE);
    XML_Parse(parser->expat, text.at, (int)span_size(text), XML_TRUE);
    XML_Index reached = XML_GetCurrentByteIndex(parser->expat) - (XML_Index)strlen(opening);
    XML_ParserFree(parser->expat);
    if (parser->text.failed)
        out_of_memory();
    add_rows(parser, false);
    return reached < 0 ? 0 : (size_t)reached;
}

/* Each definition and each row has a line of its own, so those after the damage can be had. */
static void salvage_lines(struct parser *parser, struct span rest)
{
    for (span_split(&rest, "\n"); span_size(rest) && !parser->finished;) {
        const char *opening = parser->target->table ? "<profile>" : "<definitions>";
        if (parser->add_row)
            opening = parser->add_row == add_timer ? "<profile><interval_data>"
                                                   : "<profile><atomic_data>";
        const char *start = span_split(&rest, "\n").at;
        parse_from(parser, opening, (struct span){start, rest.at});
    }
}

bool tau_xml_parse(const struct tau_xml_target *target, const struct tau_part *part, char *text,
                   size_t size)
{
    /* XML forbids these, but TAU passes on whatever a name holds. */
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' && !is_space(text[i]))
            text[i] = '?';
    struct parser parser = {.target = target};
    size_t sound = parse_from(&parser, "", (struct span){text, text + size});
    sound = sound < size ? sound : size;
    size_t offset = (size_t)part->offset + sound;
    bool whole = parser.finished;
    if (!whole && part->kind == TAU_XML_DEFINITIONS)
        messages_add(target->messages, SEVERITY_DAMAGE,
                     "%s is damaged at byte %zu; lost: the names that were defined there",
                     part->path, offset);
    else if (!whole)
        messages_add(
            target->messages, SEVERITY_DAMAGE,
            "%s is damaged at byte %zu; lost: the rows of node %d, thread %u that were there",
            part->path, offset, part->place.node, part->place.thread);
    salvage_lines(&parser, (struct span){text + sound, text + size});
    if (parser.bad_rows)
        messages_add(target->messages, SEVERITY_DAMAGE,
                     "%s is damaged; lost: %zu row%s of node %d, thread %u", part->path,
                     parser.bad_rows, plural(parser.bad_rows), part->place.node,
                     part->place.thread);
    buffer_free(&parser.text);
    return whole;
}

#else

/* Never reached: tau_xml_index has refused the file. */
bool tau_xml_parse(const struct tau_xml_target *target, const struct tau_part *part, char *text,
                   size_t size)
{
    (void)target, (void)part, (void)text, (void)size;
    return false;
}

#endif
