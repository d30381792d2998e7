#include "pprof/import/tau_table.h"

#include <stdlib.h>

#include "pprof/util/map.h"

void tau_table_reset(struct tau_table *table, size_t width)
{
    table->width = width;
    table->rows.count = table->amounts.count = table->events.count = 0;
    table->metadata = span_of("");
}

void tau_table_free(struct tau_table *table)
{
    free(table->rows.items);
    free(table->amounts.items);
    free(table->events.items);
}

struct tau_amount *tau_table_add(struct tau_table *table, const struct tau_row *row)
{
    LIST_APPEND(table->rows, *row);
    size_t first = table->amounts.count;
    for (size_t i = 0; i < table->width; i++)
        LIST_APPEND(table->amounts, (struct tau_amount){0});
    return &table->amounts.items[first];
}

static bool starts_alike(const struct tau_table *table, const struct tau_table *other)
{
    for (size_t i = 0; i < other->rows.count; i++)
        if (i == table->rows.count ||
            !span_equals(table->rows.items[i].name, other->rows.items[i].name))
            return false;
    return true;
}

size_t tau_table_join(struct tau_table *table, size_t column, const struct tau_table *other)
{
    struct map rows = {.value_size = sizeof(size_t)}; /* a name to its row plus 1 */
    size_t joined = 0;
    bool in_step = starts_alike(table, other);
    for (size_t i = 0; !in_step && i < table->rows.count; i++) {
        struct span name = table->rows.items[i].name;
        *(size_t *)map_get(&rows, name.at, span_size(name)) = i + 1;
    }
    for (size_t i = 0; i < other->rows.count; i++) {
        struct span name = other->rows.items[i].name;
        size_t row = in_step ? i + 1 : *(size_t *)map_get(&rows, name.at, span_size(name));
        joined += row > 0;
        if (row)
            table->amounts.items[(row - 1) * table->width + column] =
                other->amounts.items[i * other->width];
    }
    map_clear(&rows);
    return joined;
}

static bool take_scaled(struct span *text, double scale, int64_t *scaled)
{
    double value;
    if (!span_take_real(text, &value))
        return false;
    value *= scale;
    if (!(value > -0x1p63 && value < 0x1p63))
        return false;
    *scaled = (int64_t)value;
    double fraction = value - (double)*scaled;
    *scaled += (fraction >= 0.5) - (fraction <= -0.5);
    return true;
}

bool tau_take_amount(struct span *text, bool is_time, struct tau_amount *amount)
{
    double scale = is_time ? TAU_TICKS_PER_MICROSECOND : 1;
    return take_scaled(text, scale, &amount->exclusive) &&
           take_scaled(text, scale, &amount->inclusive);
}

bool tau_take_statistics(struct span *text, struct tau_event *event)
{
    return span_take_count(text, &event->count) && span_take_real(text, &event->max) &&
           span_take_real(text, &event->min) && span_take_real(text, &event->mean) &&
           span_take_real(text, &event->sum_of_squares) && span_size(span_trim(*text)) == 0;
}
