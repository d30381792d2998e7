#include "pprof/replay/places.h"

#include <stdlib.h>

#include "pprof/analysis/sites.h"

static uint32_t add_branch(struct call_paths *paths, uint32_t parent, const char *name)
{
    struct buffer key = {0};
    WIRE_PUT(&key, parent);
    buffer_append_text(&key, name);
    if (key.failed)
        out_of_memory();
    paths->branches.value_size = sizeof(struct path *);
    uint32_t number = map_index(&paths->branches, key.bytes, key.size);
    buffer_free(&key);
    struct path **path = map_value(&paths->branches, number);
    if (!*path) {
        const struct path *above = parent == NO_INDEX ? NULL : call_path_at(paths, parent);
        *path = pool_allocate(&paths->pool, 1, sizeof **path);
        **path = (struct path){above, name, above ? above->depth + 1 : 0};
    }
    return number;
}

uint32_t call_path_called(struct call_paths *paths, const char *text)
{
    return add_branch(paths, NO_INDEX, text);
}

uint32_t call_path_of(struct call_paths *paths, uint32_t thread, uint32_t node)
{
    const struct trace_node *nodes = inspected_thread(paths->inspection, thread)->nodes;
    paths->known.value_size = sizeof(uint64_t);
    LIST(uint32_t) unknown = {0};
    uint32_t number = NO_INDEX;
    for (;; node = nodes[node].parent) {
        const uint64_t *known = ledger_find(&paths->known, &(struct ledger_key){thread, node, 0});
        if (known)
            number = (uint32_t)*known;
        else
            LIST_APPEND(unknown, node);
        if (known || node == 0)
            break;
    }
    while (unknown.count > 0) {
        node = unknown.items[--unknown.count];
        number =
            add_branch(paths, number, study_name(paths->inspection->study, nodes[node].name)->text);
        *(uint64_t *)ledger_get(&paths->known, &(struct ledger_key){thread, node, 0}) = number;
    }
    free(unknown.items);
    return number;
}

const struct path *call_path_at(const struct call_paths *paths, uint32_t number)
{
    return *(const struct path **)map_value(&paths->branches, number);
}

struct cell call_path_cell(const struct call_paths *paths, uint32_t number)
{
    return (struct cell){.kind = CELL_PATH, .path = call_path_at(paths, number)};
}

struct cell call_path_phrase(struct call_paths *paths, struct table *table, uint32_t number,
                             uint32_t site)
{
    if (!table->sink->for_people)
        return EMPTY_CELL;
    const struct path *path = call_path_at(paths, number);
    struct buffer text = {0};
    buffer_append_text(&text, path->name);
    if (site != NO_INDEX) {
        const struct source_frame *frame = place_of_call(paths->inspection->study, &site, 1).frame;
        const char *line = place_line(frame, &table->pool);
        buffer_printf(&text, line ? " at %s" : " from %s", line ? line : frame->function);
    }
    for (const struct path *above = path->parent; above && above->parent; above = above->parent)
        buffer_printf(&text, above == path->parent ? " in %s" : " <= %s", above->name);
    return text_cell(pool_take_text(&table->pool, &text));
}

void call_paths_free(struct call_paths *paths)
{
    map_clear(&paths->branches);
    ledger_clear(&paths->known);
    pool_free(&paths->pool);
}

void site_add_columns(struct table *table)
{
    static const struct column columns[] = {
        COLUMN("function", NULL, UNIT_TEXT),
        COLUMN("file", NULL, UNIT_TEXT),
        COLUMN("line", NULL, UNIT_NUMBER, .ascending = true),
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

void site_put(struct study *study, struct table *table, uint32_t site)
{
    const struct source_frame *frame =
        site == NO_INDEX ? NULL : place_of_call(study, &site, 1).frame;
    bool has_line = frame && frame->line;
    TABLE_PUT(table, text_cell(frame ? frame->function : NULL),
              text_cell(has_line ? frame->file : NULL),
              has_line ? count_cell(frame->line) : EMPTY_CELL);
}
