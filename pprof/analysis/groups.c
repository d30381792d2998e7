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
    struct study *study;
    struct table table;
    struct tallies timers;
    double root_s;
};

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    struct groups_report *report = state;
    timers_add_thread(report->study, &report->timers, profile, thread);
    report->root_s += profile_seconds(profile, thread->nodes[0].ticks);
}

static void encode(void *state, struct buffer *out)
{
    const struct groups_report *report = state;
    encode_real(out, report->root_s);
    tallies_encode(&report->timers, out);
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct groups_report *report = state;
    report->root_s += decode_real(in);
    tallies_merge(&report->timers, in, numbers->names.items, numbers);
}

static void add_timer(struct groups_report *report, struct map *sums, uint32_t name)
{
    const struct tally *tally = &report->timers.rows.items[name];
    const char *groups = study_name(report->study, name)->group;
    if (groups_rest(groups))
        messages_add(report->study->messages, SEVERITY_NOTE,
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
    for (size_t i = 0; i < report->timers.used.count; i++)
        add_timer(report, &sums, report->timers.used.items[i]);
    for (size_t i = 0; i < sums.count; i++) {
        const struct group_sum *sum = map_value(&sums, i);
        struct cell share = ratio_cell(sum->exclusive_s, report->root_s);
        TABLE_PUT(&report->table, origin->rank, text_cell(map_key(&sums, i)),
                  count_cell(sum->calls), real_cell(sum->exclusive_s), share, share,
                  origin->thread);
    }
    table_flush(&report->table, origin->heading);
    map_clear(&sums);
    tallies_clear(&report->timers);
    report->root_s = 0;
}

bool report_groups(struct study *study)
{
    struct groups_report report = {.study = study,
                                   .table = study_table(study, columns, COUNT_OF(columns))};
    if (!table_choose_order(&report.table, "excl_s", study->messages))
        return false;
    const struct gatherer gatherer = {.add_thread = add_thread,
                                      .emit = emit,
                                      .usually_by_rank = true,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    table_finish(&report.table);
    tallies_free(&report.timers);
    return true;
}
