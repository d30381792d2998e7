#include "pprof/analysis/table.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "pprof/util/order.h"

struct cell text_cell(const char *text)
{
    return text ? (struct cell){.kind = CELL_TEXT, .text = text} : EMPTY_CELL;
}

struct cell count_cell(uint64_t count)
{
    return (struct cell){.kind = CELL_COUNT, .count = count};
}

struct cell integer_cell(int64_t integer)
{
    return (struct cell){.kind = CELL_INTEGER, .integer = integer};
}

struct cell real_cell(double real)
{
    return (struct cell){.kind = CELL_REAL, .real = real};
}

struct cell ratio_cell(double dividend, double divisor)
{
    return divisor > 0 ? real_cell(dividend / divisor) : EMPTY_CELL;
}

double cell_number(const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_COUNT:
        return (double)cell->count;
    case CELL_INTEGER:
        return (double)cell->integer;
    case CELL_REAL:
        return cell->real;
    default:
        return 0;
    }
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_APPEND(table->columns, columns[i]);
}

static void table_free(struct table *table)
{
    free(table->columns.items);
    free(table->cells.items);
    pool_free(&table->pool);
}

/* The "_s" of a time may be left off. */
static bool is_called(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);
    return name && strncasecmp(name, wanted, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "_s") == 0);
}

static bool answers_to(const struct column *column, const char *key)
{
    return is_called(column->name, key) || is_called(column->sort_key, key);
}

bool table_is_sorted_by(const struct table *table, const char *key)
{
    return table->sorted && answers_to(&table->columns.items[table->sort_column], key);
}

static bool has_named_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_called(table->columns.items[i].name, name))
            return true;
    return false;
}

static void reject_sort_key(const struct table *table, const char *key, struct messages *messages)
{
    struct suggestion suggestion = {.word = key};
    struct buffer valid = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        const char *name = column->name ? column->name : column->sort_key;
        if (!name || (!column->name && has_named_column(table, name)))
            continue;
        suggestion_consider(&suggestion, name);
        if (column->sort_key)
            suggestion_consider(&suggestion, column->sort_key);
        buffer_printf(&valid, "%s%s", valid.size ? ", " : "", name);
    }
    if (suggestion.best)
        messages_add(messages, SEVERITY_ERROR, "no column '%s' to sort by; did you mean '%s'?", key,
                     suggestion.best);
    else
        messages_add(messages, SEVERITY_ERROR, "no column '%s' to sort by; this report has %s", key,
                     buffer_text(&valid));
    buffer_free(&valid);
}

static size_t timer_column(const struct table *table)
{
    size_t i = 0;
    while (i < table->columns.count && !table->columns.items[i].names_timer)
        i++;
    return i;
}

bool throttling_has(const struct throttling *throttling, const char *name)
{
    return throttling->names.count && map_find(&throttling->names, name, strlen(name)) != NO_INDEX;
}

static const char *last_name_in(const struct cell *cell)
{
    if (cell->kind != CELL_TEXT)
        return cell->kind == CELL_PATH ? cell->path->name : "";
    const char *name = cell->text;
    for (const char *arrow; (arrow = strstr(name, " => "));)
        name = arrow + strlen(" => ");
    return name;
}

static void mark_label(struct table *table, struct cell *label)
{
    if (label->kind == CELL_TEXT) {
        label->text = pool_printf(&table->pool, "%s" THROTTLED_MARK, label->text);
    } else if (label->kind == CELL_PATH) {
        struct path *path = pool_allocate(&table->pool, 1, sizeof *path);
        *path = *label->path;
        path->name = pool_printf(&table->pool, "%s" THROTTLED_MARK, path->name);
        label->path = path;
    }
}

/* For a row that lacks only this cell. */
static void mark_if_throttled(struct table *table)
{
    size_t width = table->columns.count;
    struct cell *row = table->cells.items + table->cells.count - (width - 1);
    size_t timer = timer_column(table);
    bool is_throttled = throttling_has(table->throttling, last_name_in(&row[timer]));
    for (size_t i = 0; is_throttled && table->sink->for_people && i < width - 1; i++)
        if (table->columns.items[timer].title ? i == timer : table->columns.items[i].label)
            mark_label(table, &row[i]);
    LIST_APPEND(table->cells, count_cell(is_throttled));
}

void table_mark_throttled(struct table *table)
{
    if (table->throttling && table->throttling->applies && !table->marks_throttled &&
        timer_column(table) < table->columns.count) {
        table->marks_throttled = true;
        table_add_columns(table, &(struct column)COLUMN("throttled", NULL, UNIT_NUMBER), 1);
    }
}

bool table_choose_order(struct table *table, const char *usual, struct messages *messages)
{
    const char *key = table->query->sort ? table->query->sort : usual;
    table->limit = table->query->limit;
    table_mark_throttled(table);
    if (!key)
        return true;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (answers_to(&table->columns.items[i], key)) {
            table->sort_column = i;
            table->sorted = true;
            return true;
        }
    }
    reject_sort_key(table, key, messages);
    table_free(table);
    return false;
}

void table_put(struct table *table, const struct cell *cells, size_t count)
{
    LIST_RESERVE(table->cells, table->cells.count + count);
    memcpy(table->cells.items + table->cells.count, cells, count * sizeof *cells);
    table->cells.count += count;
    if (table->marks_throttled && (table->cells.count + 1) % table->columns.count == 0)
        mark_if_throttled(table);
}

int table_compare(const struct table *table, const struct cell *first, const struct cell *second)
{
    if (first->kind == CELL_EMPTY || second->kind == CELL_EMPTY)
        return (first->kind == CELL_EMPTY) - (second->kind == CELL_EMPTY);
    if (table->query->reverse) {
        const struct cell *swapped = first;
        first = second;
        second = swapped;
    }
    if (first->kind == CELL_TEXT)
        return strcmp(first->text, second->text);
    if (first->kind == CELL_PATH)
        return strcmp(first->path->name, second->path->name);
    double a = cell_number(first);
    double b = cell_number(second);
    return table->columns.items[table->sort_column].ascending ? COMPARE(a, b) : COMPARE(b, a);
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct table *table = context;
    size_t a = *(const size_t *)first;
    size_t b = *(const size_t *)second;
    int order = table_compare(table, table_cell(table, a, table->sort_column),
                              table_cell(table, b, table->sort_column));
    return order ? order : COMPARE(a, b);
}

void table_trim(struct table *table)
{
    size_t rows = table_rows(table);
    size_t kept = table->limit && table->limit < rows ? table->limit : rows;
    size_t width = table->columns.count;
    table->cells.count = kept * width;
    if (!table->sorted || rows < 2)
        return;

    size_t *order = allocate(rows, sizeof *order);
    for (size_t i = 0; i < rows; i++)
        order[i] = i;
    qsort_r(order, rows, sizeof *order, compare_rows, table);
    struct cell *cells = allocate(table->cells.count, sizeof *cells);
    for (size_t i = 0; i < kept; i++)
        memcpy(cells + i * width, table_cell(table, order[i], 0), width * sizeof *cells);
    free(order);
    free(table->cells.items);
    table->cells.items = cells;
    table->cells.capacity = table->cells.count;
}

void table_flush(struct table *table, const char *heading)
{
    table_trim(table);
    if (table->cells.count)
        table->sink->block(table->sink, table, heading);
    table->rows_out += table_rows(table);
    table->cells.count = 0;
    pool_free(&table->pool);
}

size_t table_finish(struct table *table)
{
    table_flush(table, NULL);
    table->sink->end(table->sink, table);
    table_free(table);
    return table->rows_out;
}
