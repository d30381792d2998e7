/* The route `heap`: the highest heap of each row of ranks in each column. */
#include <math.h>
#include <stdlib.h>

#include "pprof/convert/digits.h"
#include "pprof/heap/timeline.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

#define USUAL_COLUMNS 500
#define USUAL_ROWS 64

struct heap_map {
    struct time_grid columns;
    struct heap_point *own; /* of the rank being played */
    uint64_t *row, *user, *mpi;
};

static void add_rank(struct heap_map *map, struct heap_run *run, const struct heap_rank *rank)
{
    struct playing playing;
    playing_start(&playing, run, rank);
    highest_in_periods(&playing, map->columns, map->own);
    playing_stop(&playing);
    for (size_t i = 0; i < map->columns.count; i++) {
        const struct heap_level *level = &map->own[i].level;
        map->row[i] = level->bytes > map->row[i] ? level->bytes : map->row[i];
        map->user[i] += level->layers[HEAP_OWNER_USER];
        map->mpi[i] += level->layers[HEAP_OWNER_MPI];
    }
}

static struct cell numbers_cell(struct table *table, const uint64_t *numbers, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        append_number(&text, ' ', (int64_t)numbers[i]);
    return text_cell(pool_take_text(&table->pool, &text) + strlen(" "));
}

static void draw(struct exchange *exchange, struct heap_run *run, size_t columns, size_t rows)
{
    const struct trace_query *asked = &run->study->query->trace;
    double from_s = asked->from.value;
    double to_s = asked->to.given ? asked->to.value : fmax(run->longest_s, from_s + 1e-9);
    struct heap_map map = {
        .columns = {from_s, to_s, columns},
        .own = pool_allocate(&exchange->pool, columns, sizeof *map.own),
        .row = pool_allocate(&exchange->pool, columns, sizeof(uint64_t)),
        .user = pool_allocate(&exchange->pool, columns, sizeof(uint64_t)),
        .mpi = pool_allocate(&exchange->pool, columns, sizeof(uint64_t)),
    };
    size_t count = run->ranks.count, step = (count + rows - 1) / rows;
    struct table table = exchange_table(exchange, "rows", "rank,last_rank,bytes");
    for (size_t first = 0, end; first < count; first = end) {
        memset(map.row, 0, columns * sizeof *map.row);
        for (end = first; end < count && end < first + step; end++)
            add_rank(&map, run, &run->ranks.items[end]);
        TABLE_PUT(&table, count_cell(run->ranks.items[first].rank),
                  count_cell(run->ranks.items[end - 1].rank),
                  numbers_cell(&table, map.row, columns));
    }
    table_finish(&table);
    table = exchange_table(exchange, "total", "from_s,to_s,user_bytes,mpi_bytes");
    TABLE_PUT(&table, real_cell(from_s), real_cell(to_s), numbers_cell(&table, map.user, columns),
              numbers_cell(&table, map.mpi, columns));
    table_finish(&table);
}

/* With a trace, times are the trace's even if no window is asked for. */
static bool choose_window(struct exchange *exchange, struct trace_query *window)
{
    window->from.given = exchange->run->has_trace || request_value(exchange->request, "from");
    window->to.given = request_value(exchange->request, "to") != NULL;
    return exchange_number(exchange, "from", 0, 1e9, &window->from.value) &&
           exchange_number(exchange, "to", 0, 1e9, &window->to.value);
}

void answer_heap(struct exchange *exchange)
{
    size_t columns = USUAL_COLUMNS, rows = USUAL_ROWS;
    struct query query = exchange->run->query;
    if (exchange_count(exchange, "columns", MOST_SCENE_COLUMNS, &columns) &&
        exchange_count(exchange, "rows", MOST_SCENE_ROWS, &rows) &&
        choose_window(exchange, &query.trace) &&
        request_ranks(exchange->request, &query.ranks, &exchange->messages)) {
        struct study study = {.query = &query, .messages = &exchange->messages};
        if (study_open(&study, exchange->run->folder)) {
            struct heap_run run;
            if (heap_run_open(&run, &study))
                draw(exchange, &run, columns, rows);
            heap_run_close(&run);
        }
        study_close(&study);
    }
    rank_set_free(&query.ranks);
}
