/* The default report: flat profiles in the layout that TAU's users know. */
#include "pprof/analysis/event_sums.h"
#include "pprof/analysis/reports.h"
#include "pprof/analysis/timers.h"

struct classic {
    struct study *study;
    struct table table;
    struct counter_columns counters;
    struct timer_totals totals;
};

static bool start_table(struct classic *classic)
{
    struct study *study = classic->study;
    enum unit time = study->query->plain_milliseconds ? UNIT_TAU_MILLISECONDS : UNIT_TAU_CLOCK;
    const struct column columns[] = {
        COLUMN(NULL, "%Time\n", UNIT_TAU_PERCENT, .width = 5),
        COLUMN("excl_s", "Exclusive\nmsec", time, .width = 12),
        COLUMN("incl_s", "Inclusive\ntotal msec", time, .width = 12),
        COLUMN("calls", "#Call\n", UNIT_NUMBER, .width = 11),
        COLUMN("subrs", "#Subrs\n", UNIT_NUMBER, .width = 11, .spare = SPARE_LAST),
        COLUMN(NULL, "Inclusive\nusec/call", UNIT_TAU_MICROSECONDS, .width = 10,
               .spare = SPARE_LAST),
        COLUMN("name", "Name\n", UNIT_TEXT, .label = true, .names_timer = true),
    };
    classic->table = study_table(study, columns, COUNT_OF(columns));
    classic->table.style = STYLE_TAU;
    counter_columns_add(&classic->counters, study, &classic->table);
    sort_keys_add(&classic->table);
    return table_choose_order(&classic->table, "incl_s", study->messages);
}

static struct cell mean_count(uint64_t count, size_t parts)
{
    return count % parts ? real_cell((double)count / (double)parts) : count_cell(count / parts);
}

/* TAU's names hold their source lines, as in "f [{a.c} {3,1}-{9,1}]". Its pprof shows those for -a.
 */
static const char *shown_name(const struct study *study, uint32_t name, struct pool *pool)
{
    const char *text = study_name(study, name)->text, *start, *end;
    if (study->query->locations || !run_is_imported(&study->run))
        return text;
    while ((start = strstr(text, " [{")) && start > text && (end = strstr(start, "}]")))
        text = pool_printf(pool, "%.*s%s", (int)(start - text), text, end + strlen("}]"));
    return text;
}

static void emit(struct classic *classic, const struct tallies *tallies, double root_s,
                 size_t parts, const char *heading)
{
    struct table *table = &classic->table;
    for (size_t i = 0; i < tallies->used.count; i++) {
        uint32_t row = tallies->used.items[i];
        const struct tally *tally = &tallies->rows.items[row];
        TABLE_PUT(table, real_cell(root_s > 0 ? tally->inclusive_s / root_s : 0),
                  real_cell(tally->exclusive_s / (double)parts),
                  real_cell(tally->inclusive_s / (double)parts), mean_count(tally->calls, parts),
                  mean_count(tally->child_calls, parts),
                  real_cell(tally->calls ? tally->inclusive_s / (double)tally->calls : 0),
                  text_cell(shown_name(classic->study, row, &table->pool)));
        counter_columns_put(&classic->counters, table, tallies, row, parts);
        sort_keys_put(table, tally, timer_deviation(&classic->totals, row));
    }
    table_flush(table, heading);
}

static void emit_events(struct study *study, uint32_t rank, const struct thread *thread)
{
    static const struct column columns[] = {
        COLUMN(NULL, "Event Name", UNIT_TEXT, .label = true),
        COLUMN(NULL, "NumSamples", UNIT_NUMBER, .width = 10),
        COLUMN(NULL, "MaxValue", UNIT_VALUE, .width = 10),
        COLUMN(NULL, "MinValue", UNIT_VALUE, .width = 10, .spare = SPARE_LAST),
        COLUMN(NULL, "MeanValue", UNIT_VALUE, .width = 10),
        COLUMN(NULL, "Std. Dev.", UNIT_VALUE, .width = 10, .spare = SPARE_LAST),
    };
    struct map events = EMPTY_EVENT_SUMS;
    event_sums_add(&events, study, thread);
    struct table table = study_table(study, columns, COUNT_OF(columns));
    table.style = STYLE_TAU;
    table.sorted = true;
    for (size_t i = 0; i < events.count; i++) {
        struct event_cells event = event_sums_cells(&events, i, &table.pool);
        TABLE_PUT(&table, event.label, event.count, event.max, event.min, event.mean,
                  event.deviation);
    }
    table_flush(&table,
                pool_printf(&table.pool, "USER EVENTS Profile :NODE %u, CONTEXT 0, THREAD %u", rank,
                            thread->number));
    table_finish(&table);
    map_clear(&events);
}

static const char *heading_of(const struct profile *profile, const struct thread *thread,
                              struct pool *pool)
{
    bool named = profile->threads.count > 1 && *thread->name;
    return pool_printf(pool, "NODE %u;CONTEXT 0;THREAD %u:%s%s", profile->rank, thread->number,
                       named ? " " : "", named ? thread->name : "");
}

static void emit_threads(struct classic *classic)
{
    struct tallies tallies = {0};
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(classic->study, &position));) {
        for (size_t i = 0; i < profile->threads.count; i++) {
            const struct thread *thread = &profile->threads.items[i];
            timers_add_thread(classic->study, &tallies, profile, thread);
            emit(classic, &tallies, profile_seconds(profile, thread->nodes[0].ticks), 1,
                 heading_of(profile, thread, &classic->table.pool));
            emit_events(classic->study, profile->rank, thread);
            tallies_clear(&tallies);
        }
    }
    tallies_free(&tallies);
}

static bool emit_profiles(struct classic *classic)
{
    struct study *study = classic->study;
    if (!start_table(classic))
        return false;
    bool too_many = study->survey.rank_count > MOST_RANKS_IN_FULL &&
                    study->query->ranks.ranges.count == 0 && !study->query->summary_only;
    report_overview(study, too_many ? "Only the summaries follow. To see a rank, name it: "
                                      "`pprof 0`, or `pprof --ranks 0-3`."
                                    : NULL);
    if (!too_many && !study->query->summary_only)
        emit_threads(classic);
    const struct timer_totals *totals = &classic->totals;
    emit(classic, &totals->sums, totals->root_s, 1, "FUNCTION SUMMARY (total):");
    emit(classic, &totals->sums, totals->root_s, totals->part_ranks.count,
         "FUNCTION SUMMARY (mean):");
    table_finish(&classic->table);
    return true;
}

static void emit_names(struct classic *classic)
{
    static const struct column columns[] = {
        COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
        COLUMN("group", NULL, UNIT_TEXT),
    };
    struct table table = study_table(classic->study, columns, COUNT_OF(columns));
    table.style = STYLE_HEADLESS;
    table.sorted = true;
    table.limit = classic->study->query->limit;
    for (size_t i = 0; i < classic->totals.sums.used.count; i++) {
        const struct name *name = study_name(classic->study, classic->totals.sums.used.items[i]);
        TABLE_PUT(&table, text_cell(name->text), text_cell(name->group));
    }
    table_finish(&table);
}

bool report_default(struct study *study)
{
    const struct query *query = study->query;
    if (!study->sink->for_people && !query->list_names)
        return query->summary_only ? report_summary(study) : report_flat_sorted(study, "incl_s");

    struct classic classic = {.study = study};
    timer_totals_compute(&classic.totals, study, PART_THREAD);
    bool made = true;
    if (query->list_names)
        emit_names(&classic);
    else
        made = emit_profiles(&classic);
    timer_totals_free(&classic.totals);
    return made;
}
