/* A run's figures, from what each rank held at its peak. */
#include <stdlib.h>

#include "pprof/compare/figures.h"
#include "pprof/heap/holders.h"

#define OUTSIDE_ANY_MODULE "[unknown]+0x"

/* Code outside any module, as from a JIT compiler, lies elsewhere in each run. */
static const char *without_address(const char *label, struct pool *pool)
{
    const char *mark = strstr(label, OUTSIDE_ANY_MODULE);
    return mark ? pool_copy(pool, label, (size_t)(mark - label) + strlen("[unknown]")) : label;
}

static uint32_t row_of_path(struct rows *rows, const struct path *path, const char *owner)
{
    const char **names = allocate(path->depth + 1, sizeof(const char *));
    for (const struct path *step = path; step; step = step->parent)
        names[step->depth] = step->name;
    uint32_t row = NO_INDEX;
    for (size_t i = 0; i <= path->depth; i++)
        row = rows_index(rows, (struct row){.parent = row, .name = names[i], .group = owner});
    free(names);
    return row;
}

static uint32_t row_of_holder(struct rows *rows, const struct holder *holder, struct pool *pool)
{
    const char *owner = owner_name(holder->owner);
    if (holder->path)
        return row_of_path(rows, holder->path, owner);
    const char *name = without_address(holder->label, pool);
    return rows_index(rows, (struct row){.parent = NO_INDEX, .name = name, .group = owner});
}

static void add_rank(struct figures *figures, struct holders *holders, const struct heap_rank *rank)
{
    holders_add_rank(holders, rank);
    for (size_t i = 0; i < holders->rows.count; i++) {
        const struct holder *holder = map_value(&holders->rows, i);
        if (holder->usage.peak_bytes)
            figures_add(figures, row_of_holder(&figures->rows, holder, &holders->pool),
                        QUANTITY_HEAP, (double)holder->usage.peak_bytes);
    }
    double peak = (double)holders->peak_bytes;
    figures_add(figures, ROW_TOTAL, QUANTITY_HEAP, peak);
    figures_add(figures, ROW_WORKING_TOTAL, QUANTITY_HEAP, peak);
    figures_end_rank(figures, rank->rank, peak);
    holders_clear(holders);
}

bool figures_of_heap(struct figures *figures, struct study *study, const char *by)
{
    struct heap_run run;
    bool opened = heap_run_open(&run, study);
    struct holders holders;
    holders_init(&holders, &run, heap_grouping_of(&(struct query){.by = by}));
    for (size_t i = 0; opened && i < run.ranks.count; i++)
        add_rank(figures, &holders, &run.ranks.items[i]);
    heap_run_close(&run);
    return opened;
}
