/* Each timer's exclusive time over the ranks. */
#include "pprof/analysis/reports.h"
#include "pprof/analysis/timers.h"

static const struct column columns[] = {
    COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
    COLUMN("calls", "Calls", UNIT_COUNT, .spare = SPARE_USEFUL),
    COLUMN("total_s", "Total", UNIT_SECONDS, .sort_key = "excl_s", .spare = SPARE_DETAIL),
    COLUMN("mean_s", "Mean", UNIT_SECONDS),
    COLUMN("min_s", "Min", UNIT_SECONDS),
    COLUMN("max_s", "Max", UNIT_SECONDS),
    COLUMN("stddev_s", "Std. dev.", UNIT_SECONDS, .spare = SPARE_EXTRA),
    COLUMN("min_rank", "Min\nrank", UNIT_NUMBER, .ascending = true, .spare = SPARE_EXTRA),
    COLUMN("max_rank", "Max\nrank", UNIT_NUMBER, .ascending = true, .spare = SPARE_USEFUL),
    COLUMN("group", NULL, UNIT_TEXT),
    COLUMN("subrs", NULL, UNIT_COUNT),
    COLUMN("incl_s", NULL, UNIT_SECONDS),
    COLUMN("share", "Share", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA),
    COLUMN("imbalance", "Imbalance", UNIT_SHARE, .spare = SPARE_USEFUL),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_USEFUL),
};

static void put_timer(struct table *table, const struct name *name,
                      const struct timer_totals *totals, uint32_t row)
{
    const struct tally *sum = &totals->sums.rows.items[row];
    const struct spread *spread = &totals->exclusive_s.items[row];
    double mean = spread->sum / (double)spread->count;
    struct cell share = ratio_cell(spread->sum, totals->root_s);
    struct cell imbalance = ratio_cell(spread->max > mean ? spread->max - mean : 0, spread->max);
    TABLE_PUT(table, text_cell(name->text), count_cell(sum->calls), real_cell(spread->sum),
              real_cell(mean), real_cell(spread->min), real_cell(spread->max),
              real_cell(spread_deviation(spread)),
              count_cell(totals->part_ranks.items[spread->min_source]),
              count_cell(totals->part_ranks.items[spread->max_source]), text_cell(name->group),
              count_cell(sum->child_calls), real_cell(sum->inclusive_s), share, share, imbalance,
              imbalance);
}

bool report_summary(struct study *study)
{
    /* The totals come first, so that their pass over the ranks is the only one. */
    struct timer_totals totals = {0};
    timer_totals_compute(&totals, study, PART_RANK);
    struct table table = study_table(study, columns, COUNT_OF(columns));
    struct counter_columns counters;
    counter_columns_add(&counters, study, &table);
    sort_keys_add(&table);

    bool ordered = table_choose_order(&table, "share", study->messages);
    if (ordered) {
        for (size_t i = 0; i < totals.sums.used.count; i++) {
            uint32_t row = totals.sums.used.items[i];
            put_timer(&table, study_name(study, row), &totals, row);
            counter_columns_put(&counters, &table, &totals.sums, row, 1);
            sort_keys_put(&table, &totals.sums.rows.items[row], timer_deviation(&totals, row));
        }
        table_flush(&table, pool_printf(&study->pool, "Exclusive time over %s",
                                        rank_set_phrase(&study->survey.ranks, &study->pool)));
        table_finish(&table);
        similar_ranks_append(study, NULL);
    }
    timer_totals_free(&totals);
    return ordered;
}
