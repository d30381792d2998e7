/* The flat profile of each thread. */
#include "pprof/analysis/reports.h"
#include "pprof/analysis/timers.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
    COLUMN("group", NULL, UNIT_TEXT),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("subrs", "Subcalls", UNIT_COUNT, .spare = SPARE_EXTRA),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
};

static const struct column last_columns[] = {
    COLUMN(NULL, "Excl.%", UNIT_SHARE, .spare = SPARE_USEFUL),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("thread_name", NULL, UNIT_TEXT),
};

struct flat {
    struct timer_block block; /* first, for the gatherer */
    struct table table;
    struct counter_columns counters;
    struct timer_totals totals; /* only to sort by deviation */
};

static void emit(void *state, const struct origin *origin)
{
    struct flat *flat = state;
    struct table *table = &flat->table;
    const struct tallies *tallies = &flat->block.tallies;
    for (size_t i = 0; i < tallies->used.count; i++) {
        uint32_t row = tallies->used.items[i];
        const struct tally *tally = &tallies->rows.items[row];
        const struct name *name = study_name(flat->block.study, row);
        struct cell share = ratio_cell(tally->exclusive_s, flat->block.root_s);
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(name->text),
                  text_cell(name->group), count_cell(tally->calls), count_cell(tally->child_calls),
                  real_cell(tally->exclusive_s), real_cell(tally->inclusive_s));
        counter_columns_put(&flat->counters, table, tallies, row, 1);
        TABLE_PUT(table, share, share, origin->thread_name);
        sort_keys_put(table, tally, timer_deviation(&flat->totals, row));
    }
    table_flush(table, origin->heading);
    timer_block_clear(&flat->block);
}

bool report_flat_sorted(struct study *study, const char *usual_order)
{
    struct flat flat = {.block.study = study,
                        .table = study_table(study, columns, COUNT_OF(columns))};
    counter_columns_add(&flat.counters, study, &flat.table);
    table_add_columns(&flat.table, last_columns, COUNT_OF(last_columns));
    sort_keys_add(&flat.table);
    if (!table_choose_order(&flat.table, usual_order, study->messages))
        return false;
    struct gatherer gatherer = {.add_thread = timer_block_add_thread, .emit = emit};
    if (table_is_sorted_by(&flat.table, "stddev_s")) {
        timer_totals_compute(&flat.totals, study, PART_THREAD);
    } else {
        gatherer.table = &flat.table;
        gatherer.encode = timer_block_encode;
        gatherer.merge = timer_block_merge;
    }
    study_gather(study, &gatherer, &flat);
    table_finish(&flat.table);
    tallies_free(&flat.block.tallies);
    timer_totals_free(&flat.totals);
    return true;
}

bool report_flat(struct study *study)
{
    return report_flat_sorted(study, "excl_s");
}
