#include "pprof/compare/figures.h"

#include <math.h>
#include <stdlib.h>

void rows_init(struct rows *rows)
{
    *rows = (struct rows){.map.value_size = sizeof(struct row)};
    /* Their keys are too short to be those of any timer. */
    for (unsigned row = 0; row < FIRST_ROW; row++)
        *(struct row *)map_get(&rows->map, &(char){(char)row}, 1) =
            (struct row){.parent = NO_INDEX, .name = "total", .group = ""};
}

void rows_free(struct rows *rows)
{
    map_clear(&rows->map);
    buffer_free(&rows->key);
}

uint32_t rows_index(struct rows *rows, struct row row)
{
    buffer_clear(&rows->key);
    WIRE_PUT(&rows->key, row.parent);
    buffer_append_text(&rows->key, row.name);
    if (rows->key.failed)
        out_of_memory();
    size_t known = rows->map.count;
    uint32_t index = map_index(&rows->map, rows->key.bytes, rows->key.size);
    if (index == known) {
        row.name = (const char *)map_key(&rows->map, index) + sizeof row.parent;
        row.group = pool_copy(&rows->map.keys, row.group, strlen(row.group));
        *(struct row *)map_value(&rows->map, index) = row;
    }
    return index;
}

static uint32_t *totals_renumbered(size_t row_count)
{
    uint32_t *numbers = allocate(row_count, sizeof *numbers);
    numbers[ROW_WORKING_TOTAL] = ROW_WORKING_TOTAL;
    return numbers;
}

static uint32_t index_renumbered(struct rows *rows, struct row row, const uint32_t *numbers)
{
    row.parent = row.parent == NO_INDEX ? NO_INDEX : numbers[row.parent];
    return rows_index(rows, row);
}

uint32_t *rows_join(struct rows *rows, const struct rows *added)
{
    uint32_t *numbers = totals_renumbered(added->map.count);
    for (size_t i = FIRST_ROW; i < added->map.count; i++)
        numbers[i] = index_renumbered(rows, *rows_at(added, i), numbers);
    return numbers;
}

void figures_init(struct figures *figures)
{
    *figures = (struct figures){.busiest_rank = NO_INDEX};
    rows_init(&figures->rows);
}

void figures_free(struct figures *figures)
{
    rows_free(&figures->rows);
    for (size_t i = 0; i < figures->quantity_count; i++)
        free(figures->quantities[i].items);
    free(figures->pending_rows.items);
}

static struct figure *figure_at(struct figures *figures, size_t row, size_t quantity)
{
    if (quantity >= figures->quantity_count)
        figures->quantity_count = quantity + 1;
    return &LIST_RESERVE(figures->quantities[quantity], row + 1)[row];
}

void figures_add(struct figures *figures, uint32_t row, size_t quantity, double value)
{
    if (value == 0 || quantity >= QUANTITY_LIMIT)
        return;
    figure_at(figures, row, quantity)->pending += value;
    size_t count = figures->pending_rows.count;
    if (count == 0 || figures->pending_rows.items[count - 1] != row)
        LIST_APPEND(figures->pending_rows, row);
}

static bool takes_lead(struct figures *figures, uint32_t rank, double load)
{
    if (figures->busiest_rank != NO_INDEX && load <= figures->highest_load)
        return false;
    figures->highest_load = load;
    figures->busiest_rank = rank;
    return true;
}

static void join(struct figure *figure, const struct figure *added, bool leads)
{
    if (!figure->ranks_seen || added->min < figure->min)
        figure->min = added->min;
    if (!figure->ranks_seen || added->max > figure->max)
        figure->max = added->max;
    figure->sum += added->sum;
    figure->ranks_seen += added->ranks_seen;
    if (leads) {
        figure->busiest = added->busiest;
        figure->busiest_rank = added->busiest_rank;
    }
}

void figures_end_rank(struct figures *figures, uint32_t rank, double load)
{
    bool leads = takes_lead(figures, rank, load);
    for (size_t quantity = 0; quantity < figures->quantity_count; quantity++) {
        size_t room = figures->quantities[quantity].capacity;
        for (size_t i = 0; room && i < figures->pending_rows.count; i++) {
            uint32_t row = figures->pending_rows.items[i];
            double value = row < room ? figures->quantities[quantity].items[row].pending : 0;
            if (value == 0)
                continue;
            struct figure *figure = &figures->quantities[quantity].items[row];
            join(figure, &(struct figure){value, value, value, value, 0, 1, rank}, leads);
            figure->pending = 0;
        }
    }
    figures->pending_rows.count = 0;
    figures->rank_count++;
}

struct figure figures_get(const struct figures *figures, size_t row, size_t quantity)
{
    if (quantity >= figures->quantity_count || row >= figures->quantities[quantity].capacity)
        return (struct figure){0};
    struct figure figure = figures->quantities[quantity].items[row];
    if (figure.ranks_seen < figures->rank_count) {
        figure.min = fmin(figure.min, 0);
        figure.max = fmax(figure.max, 0);
    }
    if (figure.busiest_rank != figures->busiest_rank)
        figure.busiest = 0;
    return figure;
}

double figures_mean(const struct figures *figures, size_t row, size_t quantity)
{
    return figures->rank_count
               ? figures_get(figures, row, quantity).sum / (double)figures->rank_count
               : 0;
}

void figures_encode(const struct figures *figures, struct buffer *out)
{
    ENCODE_UINTS(out, figures->rank_count, figures->busiest_rank, figures->rows.map.count);
    WIRE_PUT(out, figures->highest_load);
    for (size_t i = FIRST_ROW; i < figures->rows.map.count; i++) {
        const struct row *row = rows_at(&figures->rows, i);
        ENCODE_UINTS(out, row->parent, row->starts_or_ends_mpi);
        wire_put_text(out, row->name);
        wire_put_text(out, row->group);
    }
    for (size_t quantity = 0; quantity < figures->quantity_count; quantity++)
        for (size_t row = 0; row < figures->quantities[quantity].capacity; row++)
            if (figures->quantities[quantity].items[row].ranks_seen) {
                ENCODE_UINTS(out, quantity, row);
                WIRE_PUT(out, figures->quantities[quantity].items[row]);
            }
}

void figures_merge(struct figures *figures, struct cursor *in, const uint32_t *counters)
{
    size_t rank_count = decode_uint(in);
    uint32_t busiest_rank = (uint32_t)decode_uint(in);
    size_t row_count = decode_uint(in);
    double load;
    WIRE_TAKE(in, load);
    bool leads = rank_count && takes_lead(figures, busiest_rank, load);
    figures->rank_count += rank_count;

    uint32_t *numbers = totals_renumbered(row_count);
    for (size_t i = FIRST_ROW; i < row_count; i++) {
        struct row row = {.parent = (uint32_t)decode_uint(in)};
        row.starts_or_ends_mpi = decode_uint(in);
        row.name = wire_take_text(in);
        row.group = wire_take_text(in);
        numbers[i] = index_renumbered(&figures->rows, row, numbers);
    }
    while (cursor_left(in)) {
        size_t quantity = decode_uint(in);
        uint32_t row = numbers[decode_uint(in)];
        struct figure added;
        WIRE_TAKE(in, added);
        if (quantity >= QUANTITY_COUNTERS) {
            size_t offset = quantity - QUANTITY_COUNTERS;
            quantity = quantity_of_counter(counters[offset / 2], offset % 2);
        }
        if (quantity < QUANTITY_LIMIT)
            join(figure_at(figures, row, quantity), &added, leads);
    }
    free(numbers);
}
