/* Sampled time by function. */
#include <stdlib.h>

#include "lib/base/files.h"
#include "pprof/sample/code_sums.h"
#include "pprof/util/order.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("function", "Function", UNIT_TEXT, .label = true, .sort_key = "name"),
    COLUMN("samples", "Samples", UNIT_COUNT),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
    COLUMN("share", "Excl.%", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("incl_samples", NULL, UNIT_COUNT),
    COLUMN("module", NULL, UNIT_TEXT),
    COLUMN("thread_name", NULL, UNIT_TEXT),
};

struct functions {
    struct sampled *sampled;
    struct table table;
    struct code_sums sums;
};

static void add_spot(void *state, const struct spot *spot)
{
    struct functions *report = state;
    code_sums_add(&report->sums, spot);
    spot_explain(spot, false, report->sampled->study->messages);
}

static void add_thread(void *state, const struct profile *profile, size_t thread)
{
    struct sampled *sampled = ((struct functions *)state)->sampled;
    spots_visit(sampled, profile, thread, sampled->study->query->samples.inlined, add_spot, state);
}

static int by_inclusive_time(size_t a, size_t b, const void *sums)
{
    return largest_first(code_sum_at(sums, a)->inclusive.seconds,
                         code_sum_at(sums, b)->inclusive.seconds);
}

static void emit(void *state, const struct origin *origin)
{
    struct functions *report = state;
    struct table *table = &report->table;
    /* Rows that tie in the sort column keep this order. */
    size_t *order = order_by(by_inclusive_time, &report->sums, report->sums.rows.count);
    for (size_t i = 0; i < report->sums.rows.count; i++) {
        const struct code_sum *sum = code_sum_at(&report->sums, order[i]);
        struct cell share = ratio_cell(sum->exclusive.seconds, report->sums.total.seconds);
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(sum->function),
                  count_cell(sum->exclusive.samples), real_cell(sum->exclusive.seconds),
                  real_cell(sum->inclusive.seconds), share, share,
                  count_cell(sum->inclusive.samples), text_cell(base_name(sum->module)),
                  origin->thread_name);
    }
    free(order);
    sampled_flush(report->sampled, table,
                  weighed_heading(origin, report->sums.total, &report->sampled->study->pool));
    code_sums_clear(&report->sums);
}

bool report_sampled_functions(struct sampled *sampled)
{
    struct functions report = {.sampled = sampled,
                               .table = study_table(sampled->study, columns, COUNT_OF(columns))};
    if (!sampled_order(sampled, &report.table, "excl_s"))
        return false;
    sampled_gather(sampled, &(struct sample_gatherer){.add_thread = add_thread, .emit = emit},
                   &report);
    spots_finish(sampled, &report.table);
    return true;
}
