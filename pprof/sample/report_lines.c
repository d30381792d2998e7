/* Sampled time by source line. */
#include "pprof/analysis/sites.h"
#include "pprof/sample/listing.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("function", NULL, UNIT_TEXT, .sort_key = "name"),
    COLUMN("samples", "Samples", UNIT_COUNT),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("share", "Excl.%", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("source", NULL, UNIT_TEXT),
    COLUMN(NULL, "Place", UNIT_TEXT, .label = true),
};

struct lines {
    struct sampled *sampled;
    struct table table;
    struct code_sums block, whole;
    struct sources sources;
};

static void add_spot(void *state, const struct spot *spot)
{
    struct lines *report = state;
    struct study *study = report->sampled->study;
    code_sums_add(&report->block, spot);
    if (study->sink->for_people)
        code_sums_add(&report->whole, spot);
    spot_explain(spot, true, study->messages);
}

static void add_thread(void *state, const struct profile *profile, size_t thread)
{
    spots_visit(((struct lines *)state)->sampled, profile, thread, true, add_spot, state);
}

static void emit(void *state, const struct origin *origin)
{
    struct lines *report = state;
    struct table *table = &report->table;
    for (size_t i = 0; i < report->block.rows.count; i++) {
        const struct code_sum *sum = code_sum_at(&report->block, i);
        const struct source_frame frame = {sum->function, sum->file, sum->line};
        const char *source = sources_line(&report->sources, sum->file, sum->line, sum->module);
        struct cell share = ratio_cell(sum->exclusive.seconds, report->block.total.seconds);
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(sum->function),
                  count_cell(sum->exclusive.samples), real_cell(sum->exclusive.seconds),
                  real_cell(sum->inclusive.seconds), text_cell(sum->line ? sum->file : NULL),
                  sum->line ? count_cell(sum->line) : EMPTY_CELL, share, share,
                  text_cell(source ? source + strspn(source, " ") : NULL),
                  text_cell(place_text(&frame, &table->pool)));
    }
    sampled_flush(report->sampled, table,
                  weighed_heading(origin, report->block.total, &report->sampled->study->pool));
    code_sums_clear(&report->block);
}

bool report_sampled_lines(struct sampled *sampled)
{
    struct study *study = sampled->study;
    struct lines report = {.sampled = sampled,
                           .table = study_table(study, columns, COUNT_OF(columns)),
                           .block.by_line = true,
                           .whole.by_line = true,
                           .sources.study = study};
    if (!sampled_order(sampled, &report.table, "excl_s"))
        return false;
    sampled_gather(sampled, &(struct sample_gatherer){.add_thread = add_thread, .emit = emit},
                   &report);
    spots_finish(sampled, &report.table);
    if (study->sink->for_people)
        list_sources_with_samples(study, &report.whole, &report.sources);
    code_sums_clear(&report.whole);
    sources_free(&report.sources);
    return true;
}
