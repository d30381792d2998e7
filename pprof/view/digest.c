#include "pprof/view/digest.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

static const char *const operation_names[] = {
    [DIGEST_KEY] = "keys", [DIGEST_SUM] = "sum", [DIGEST_MIN] = "min", [DIGEST_MAX] = "max"};

static bool has_field(const struct digest *digest, enum digest_operation operation, size_t column)
{
    for (size_t i = 0; i < digest->fields.count; i++)
        if (digest->fields.items[i].operation == operation &&
            digest->fields.items[i].column == column)
            return true;
    return false;
}

static bool add_fields(struct digest *digest, const struct table *table,
                       enum digest_operation operation, char *pattern)
{
    char *most_bins = operation == DIGEST_KEY ? strchr(pattern, ':') : NULL;
    uint64_t bins = most_bins ? strtoul(most_bins + 1, NULL, 10) : 0;
    if (most_bins)
        *most_bins = '\0';
    bool found = false;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.items[i].name;
        if (!name || fnmatch(pattern, name, 0) != 0)
            continue;
        found = true;
        if (has_field(digest, operation, i))
            continue;
        const char *prefix = operation > DIGEST_SUM ? operation_names[operation] : NULL;
        LIST_APPEND(digest->fields,
                    (struct digest_field){operation, i,
                                          pool_printf(&digest->pool, "%s%s%s", prefix ? prefix : "",
                                                      prefix ? "_" : "", name),
                                          bins ? (digest->rank_count - 1) / bins + 1 : 0});
    }
    return found || FAIL(digest->renderer.messages, "the report has no column '%s'", pattern);
}

static bool find_filter(struct digest *digest, const struct table *table)
{
    const char *filter = request_value(digest->request, "only");
    digest->only_column = SIZE_MAX;
    size_t length = filter ? strcspn(filter, "=") : 0;
    for (size_t i = 0; filter && filter[length] && i < table->columns.count; i++) {
        const char *name = table->columns.items[i].name;
        if (name && strlen(name) == length && strncmp(name, filter, length) == 0) {
            digest->only_column = i;
            digest->only_text = filter + length + 1;
        }
    }
    return !filter || digest->only_text ||
           FAIL(digest->renderer.messages, "only takes COLUMN=TEXT, not '%s'", filter);
}

static bool meet_table(struct digest *digest, const struct table *table)
{
    if (digest->fields.count || digest->has_failed)
        return !digest->has_failed;
    bool valid = find_filter(digest, table);
    for (enum digest_operation operation = 0; operation < DIGEST_OPERATION_COUNT; operation++) {
        const char *list = request_value(digest->request, operation_names[operation]);
        char *rest = list ? pool_copy(&digest->pool, list, strlen(list)) : NULL;
        for (char *pattern; valid && (pattern = strsep(&rest, ","));)
            valid = add_fields(digest, table, operation, pattern);
        if (operation == DIGEST_KEY)
            digest->key_count = digest->fields.count;
    }
    digest->rows.value_size = (1 + digest->fields.count - digest->key_count) * sizeof(double);
    digest->has_failed = !valid;
    return valid;
}

/* False if the row does not count. */
static bool encode_key(const struct digest *digest, struct cell cell, uint64_t bin,
                       struct buffer *key)
{
    if (bin && (cell.kind == CELL_COUNT || cell.kind == CELL_INTEGER)) {
        if (cell_number(&cell) < 0 ||
            (digest->ranks.ranges.count && !rank_set_has(&digest->ranks, (uint32_t)cell.count)))
            return false;
        cell = count_cell(cell.count / bin * bin);
    }
    encode_uint(key, cell.kind);
    if (cell.kind == CELL_TEXT) {
        wire_put_text(key, cell.text);
    } else if (cell.kind == CELL_PATH) {
        encode_uint(key, cell.path->depth);
        for (const struct path *path = cell.path; path; path = path->parent)
            wire_put_text(key, path->name);
    } else if (cell.kind != CELL_EMPTY) {
        WIRE_PUT(key, cell.count);
    }
    return true;
}

static struct cell decode_key(struct cursor *key, struct pool *pool)
{
    struct cell cell = {.kind = (enum cell_kind)decode_uint(key)};
    if (cell.kind == CELL_TEXT) {
        cell.text = wire_take_text(key);
    } else if (cell.kind == CELL_PATH) {
        size_t depth = decode_uint(key);
        struct path *steps = pool_allocate(pool, depth + 1, sizeof *steps);
        for (size_t i = 0; i <= depth; i++)
            steps[i] =
                (struct path){i < depth ? &steps[i + 1] : NULL, wire_take_text(key), depth - i};
        cell.path = steps;
    } else if (cell.kind != CELL_EMPTY) {
        WIRE_TAKE(key, cell.count);
    }
    return cell;
}

static void add_values(struct digest *digest, const void *key, size_t size, const double *added)
{
    double *values = map_get(&digest->rows, key, size);
    for (size_t i = 1; i < digest->rows.value_size / sizeof(double); i++) {
        enum digest_operation operation = digest->fields.items[digest->key_count + i - 1].operation;
        values[i] = values[0] == 0            ? added[i]
                    : operation == DIGEST_MIN ? fmin(values[i], added[i])
                    : operation == DIGEST_MAX ? fmax(values[i], added[i])
                                              : values[i] + added[i];
    }
    values[0] += added[0];
}

static bool passes_filter(const struct digest *digest, const struct cell *cells)
{
    if (digest->only_column == SIZE_MAX)
        return true;
    const struct cell *cell = &cells[digest->only_column];
    return cell->kind == CELL_TEXT && strcmp(cell->text, digest->only_text) == 0;
}

static void add_block(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    struct digest *digest = (struct digest *)sink;
    if (!meet_table(digest, table))
        return;
    double *values = allocate(1, digest->rows.value_size);
    struct buffer key = {0};
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct cell *cells = table_cell(table, row, 0);
        bool counts = passes_filter(digest, cells);
        buffer_clear(&key);
        values[0] = 1;
        for (size_t i = 0; counts && i < digest->fields.count; i++) {
            const struct digest_field *field = &digest->fields.items[i];
            if (i < digest->key_count)
                counts = encode_key(digest, cells[field->column], field->bin, &key);
            else
                values[1 + i - digest->key_count] = cell_number(&cells[field->column]);
        }
        if (key.failed)
            out_of_memory();
        if (counts)
            add_values(digest, key.bytes, key.size, values);
    }
    buffer_free(&key);
    free(values);
}

/* `top` and `bottom` go by the first field that is no key. */
static void choose_order(const struct digest *digest, struct table *table, struct query *query)
{
    const char *bottom = request_value(digest->request, "bottom");
    const char *limit = bottom ? bottom : request_value(digest->request, "top");
    query->reverse = bottom != NULL;
    table->sorted = limit != NULL;
    table->sort_column = digest->key_count;
    table->limit = limit ? strtoul(limit, NULL, 10) : 0;
}

static void put_rows(struct sink *sink, const struct table *source)
{
    struct digest *digest = (struct digest *)sink;
    if (!meet_table(digest, source))
        return;
    struct query query = {0};
    struct table table = {.sink = digest->out, .query = &query};
    for (size_t i = 0; i < digest->fields.count; i++) {
        struct column column = {.name = digest->fields.items[i].name, .unit = UNIT_VALUE};
        table_add_columns(&table, &column, 1);
    }
    table_add_columns(&table, &(struct column){.name = "rows", .unit = UNIT_COUNT}, 1);
    choose_order(digest, &table, &query);
    for (size_t row = 0; row < digest->rows.count; row++) {
        const unsigned char *bytes = map_key(&digest->rows, row);
        struct cursor key = {.at = bytes, .end = bytes + digest->rows.entries[row].size};
        const double *values = map_value(&digest->rows, row);
        for (size_t i = 0; i < digest->fields.count; i++)
            TABLE_PUT(&table, i < digest->key_count ? decode_key(&key, &table.pool)
                                                    : real_cell(values[1 + i - digest->key_count]));
        TABLE_PUT(&table, count_cell((uint64_t)values[0]));
    }
    table_finish(&table);
}

/* Other threads and processes digest their own blocks. */
static void describe_part(const struct sink *sink, struct buffer *out)
{
    encode_uint(out, ((const struct digest *)sink)->rank_count);
}

static void end_part(struct sink *sink, const struct table *table)
{
    (void)sink, (void)table;
}

static struct sink *open_part(const struct sink *sink, struct cursor description,
                              struct messages *messages)
{
    struct digest *part = allocate(1, sizeof *part);
    digest_start(part, ((const struct digest *)sink)->request, 0,
                 &(struct renderer){.messages = messages});
    part->rank_count = decode_uint(&description);
    part->renderer.sink.end = end_part;
    part->out = NULL;
    return &part->renderer.sink;
}

static void close_part(struct sink *sink, struct buffer *out)
{
    struct digest *part = (struct digest *)sink;
    for (size_t row = 0; row < part->rows.count; row++) {
        encode_bytes(out, map_key(&part->rows, row), part->rows.entries[row].size);
        buffer_append(out, map_value(&part->rows, row), part->rows.value_size);
    }
    digest_free(part);
    free(part);
}

static bool add_part(struct sink *sink, const struct table *table, struct cursor rows)
{
    struct digest *digest = (struct digest *)sink;
    if (!meet_table(digest, table))
        return true;
    double *values = allocate(1, digest->rows.value_size);
    while (cursor_left(&rows)) {
        struct cursor key = decode_bytes(&rows);
        wire_take(&rows, values, digest->rows.value_size);
        add_values(digest, key.at, cursor_left(&key), values);
    }
    free(values);
    return true;
}

bool digest_start(struct digest *digest, const struct request *request, uint32_t job_size,
                  struct renderer *out)
{
    static const struct fragment_methods parts = {describe_part, open_part, close_part, add_part};
    *digest = (struct digest){
        .renderer = {.sink = {.block = add_block, .end = put_rows, .fragments = &parts},
                     .stream = out->stream,
                     .messages = out->messages},
        .request = request,
        .out = &out->sink,
    };
    if (!request_ranks(request, &digest->ranks, out->messages))
        return false;
    for (size_t i = 0; i < digest->ranks.ranges.count; i++) {
        const struct rank_range *range = &digest->ranks.ranges.items[i];
        if (range->first < job_size)
            digest->rank_count +=
                (range->last < job_size ? range->last + 1 : job_size) - range->first;
    }
    digest->rank_count = digest->rank_count ? digest->rank_count : job_size ? job_size : 1;
    return true;
}

void digest_free(struct digest *digest)
{
    rank_set_free(&digest->ranks);
    free(digest->fields.items);
    map_clear(&digest->rows);
    buffer_free(&digest->renderer.line);
    pool_free(&digest->pool);
}
