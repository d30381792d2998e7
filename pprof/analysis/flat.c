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
    struct study *study;
    struct table table;
    struct counter_columns counters;
    struct tallies tallies;
    struct timer_totals totals; /* only to sort by deviation */
    double root_s;
};

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    struct flat *flat = state;
    timers_add_thread(flat->study, &flat->tallies, profile, thread);
    flat->root_s += profile_seconds(profile, thread->nodes[0].ticks);
}

static void encode(void *state, struct buffer *out)
{
    const struct flat *flat = state;
    encode_real(out, flat->root_s);
    tallies_encode(&flat->tallies, out);
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct flat *flat = state;
    flat->root_s += decode_real(in);
    tallies_merge(&flat->tallies, in, numbers->names.items, numbers);
}

static void emit(void *state, const struct origin *origin)
{
    struct flat *flat = state;
    struct table *table = &flat->table;
    for (size_t i = 0; i < flat->tallies.used.count; i++) {
        uint32_t row = flat->tallies.used.items[i];
        const struct tally *tally = &flat->tallies.rows.items[row];
        const struct name *name = study_name(flat->study, row);
        struct cell share = ratio_cell(tally->exclusive_s, flat->root_s);
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(name->text),
                  text_cell(name->group), count_cell(tally->calls), count_cell(tally->child_calls),
                  real_cell(tally->exclusive_s), real_cell(tally->inclusive_s));
        counter_columns_put(&flat->counters, table, &flat->tallies, row, 1);
        TABLE_PUT(table, share, share, origin->thread_name);
        sort_keys_put(table, tally, timer_deviation(&flat->totals, row));
    }
    table_flush(table, origin->heading);
    tallies_clear(&flat->tallies);
    flat->root_s = 0;
}

bool report_flat_sorted(struct study *study, const char *usual_order)
{
    struct flat flat = {.study = study, .table = study_table(study, columns, COUNT_OF(columns))};
    counter_columns_add(&flat.counters, study, &flat.table);
    table_add_columns(&flat.table, last_columns, COUNT_OF(last_columns));
    sort_keys_add(&flat.table);
    if (!table_choose_order(&flat.table, usual_order, study->messages))
        return false;
    struct gatherer gatherer = {.add_thread = add_thread, .emit = emit};
    if (table_is_sorted_by(&flat.table, "stddev_s")) {
        timer_totals_compute(&flat.totals, study, PART_THREAD);
    } else {
        gatherer.table = &flat.table;
        gatherer.encode = encode;
        gatherer.merge = merge;
    }
    study_gather(study, &gatherer, &flat);
    table_finish(&flat.table);
    tallies_free(&flat.tallies);
    timer_totals_free(&flat.totals);
    return true;
}

bool report_flat(struct study *study)
{
    return report_flat_sorted(study, "excl_s");
}
