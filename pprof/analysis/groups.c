/* Exclusive time by group: computation against MPI against I/O. */
#include "pprof/analysis/reports.h"
#include "pprof/analysis/timers.h"
#include "pprof/model/group_list.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("group", "Group", UNIT_TEXT, .label = true, .sort_key = "name"),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("share", "Share", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
};

struct group_sum {
    uint64_t calls;
    double exclusive_s;
};

struct groups_report {
    struct timer_block block; /* first, for the gatherer */
    struct table table;
};

static void add_timer(struct groups_report *report, struct map *sums, uint32_t name)
{
    const struct tally *tally = &report->block.tallies.rows.items[name];
    const char *groups = study_name(report->block.study, name)->group;
    if (groups_rest(groups))
        messages_add(report->block.study->messages, SEVERITY_NOTE,
                     "a timer in several groups counts in each, so the shares can exceed 100%%");
    for (; groups; groups = groups_rest(groups)) {
        struct group_sum *sum = map_get(sums, groups, group_length(groups));
        sum->calls += tally->calls;
        sum->exclusive_s += tally->exclusive_s;
    }
}

static void emit(void *state, const struct origin *origin)
{
    struct groups_report *report = state;
    struct map sums = {.value_size = sizeof(struct group_sum)};
    for (size_t i = 0; i < report->block.tallies.used.count; i++)
        add_timer(report, &sums, report->block.tallies.used.items[i]);
    for (size_t i = 0; i < sums.count; i++) {
        const struct group_sum *sum = map_value(&sums, i);
        struct cell share = ratio_cell(sum->exclusive_s, report->block.root_s);
        TABLE_PUT(&report->table, origin->rank, text_cell(map_key(&sums, i)),
                  count_cell(sum->calls), real_cell(sum->exclusive_s), share, share,
                  origin->thread);
    }
    table_flush(&report->table, origin->heading);
    map_clear(&sums);
    timer_block_clear(&report->block);
}

bool report_groups(struct study *study)
{
    struct groups_report report = {.block.study = study,
                                   .table = study_table(study, columns, COUNT_OF(columns))};
    if (!table_choose_order(&report.table, "excl_s", study->messages))
        return false;
    const struct gatherer gatherer = {.add_thread = timer_block_add_thread,
                                      .emit = emit,
                                      .usually_by_rank = true,
                                      .table = &report.table,
                                      .encode = timer_block_encode,
                                      .merge = timer_block_merge};
    study_gather(study, &gatherer, &report);
    table_finish(&report.table);
    tallies_free(&report.block.tallies);
    return true;
}
