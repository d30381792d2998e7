/* `pprof waits`: who made whom wait, where, and for how long. */
#include <stdlib.h>

#include "pprof/analysis/reports.h"
#include "pprof/analysis/sites.h"
#include "pprof/replay/job.h"
#include "pprof/replay/places.h"
#include "pprof/replay/waits.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

#define CAUSES_SHOWN 5
#define CULPRITS_SHARE 0.75

/* What tells the rows of a view apart. */
enum aspect {
    OF_RANK = 1,
    OF_PATTERN = 2,
    OF_PLACE = 4,
    OF_CAUSE = 8,
    WITH_CULPRITS = 16, /* rather than telling rows apart, the worst causes are named in each */
};

struct view {
    const char *word, *heading;
    unsigned aspects;
    size_t usual_rows;
};

static const struct view by_rank = {"rank", NULL, OF_RANK | OF_PATTERN | OF_PLACE | OF_CAUSE, 0};
static const struct view by_pattern = {"pattern", NULL, OF_PATTERN, 0};
static const struct view by_cause = {"cause", "Ranks that made others wait", OF_CAUSE,
                                     CAUSES_SHOWN};
static const struct view by_path = {"path", "Who made whom wait, and where",
                                    OF_PATTERN | OF_PLACE | WITH_CULPRITS, USUAL_RANKING};
static const struct view of_few_ranks = {NULL, "Who made whom wait, and where",
                                         OF_PATTERN | OF_PLACE | OF_CAUSE, USUAL_RANKING};

struct row {
    struct waiting sum;
    struct rank_set ranks; /* that waited */
    struct rank_set culprits;
    uint32_t path, site, cause, rank;
    enum pattern pattern;
};

struct waits_report {
    struct inspection *inspection;
    struct call_paths paths;
    void **sums; /* struct waiting, by thread */
    size_t sum_count;
    trace_time total;
    struct map lines; /* sites with one function, file and line share the first one's number */
};

static uint32_t line_of_site(struct waits_report *report, uint32_t site)
{
    /* Another tool's calls have no address. */
    if (site == NO_INDEX || !catalog_module_of(&report->inspection->study->run.catalog, site))
        return NO_INDEX;
    const struct source_frame *frame = place_of_call(report->inspection->study, &site, 1).frame;
    struct buffer key = {0};
    buffer_printf(&key, "%s\n%s\n%u", frame->function, frame->line ? frame->file : "", frame->line);
    uint32_t *first = map_get(&report->lines, buffer_text(&key), key.size);
    buffer_free(&key);
    *first = *first ? *first : site + 1;
    return *first - 1;
}

static struct ledger rows_of(struct waits_report *report, unsigned aspects, bool with_sites)
{
    struct ledger rows = {.value_size = sizeof(struct row)};
    struct row row = {.site = NO_INDEX};
    for (size_t i = 0; i < report->sum_count; i++) {
        struct waiting_key key = waiting_key_of(report->sums[i]);
        const struct trace_thread *thread = inspected_thread(report->inspection, key.thread);
        bool is_new_node = i == 0 || ledger_key_of(report->sums[i])->first !=
                                         ledger_key_of(report->sums[i - 1])->first;
        if ((aspects & OF_PLACE) && is_new_node) {
            row.path = call_path_of(&report->paths, key.thread, key.node);
            row.site = with_sites ? line_of_site(report, thread->nodes[key.node].site) : NO_INDEX;
        }
        row.rank = aspects & OF_RANK ? thread->rank : 0;
        row.pattern = aspects & OF_PATTERN ? key.pattern : 0;
        row.cause = aspects & (OF_CAUSE | WITH_CULPRITS) ? key.cause_rank : 0;
        bool added;
        struct row *sum =
            ledger_enter(&rows,
                         &(struct ledger_key){two_halves(row.rank, row.pattern),
                                              two_halves(row.path, row.site), row.cause},
                         &added);
        if (added)
            *sum = row;
        waiting_add(&sum->sum, report->sums[i]);
        if (!(aspects & OF_RANK))
            rank_set_add(&sum->ranks, thread->rank, thread->rank);
    }
    return rows;
}

enum field {
    FIELD_RANK,
    FIELD_PATTERN,
    FIELD_NAME,
    FIELD_PATH,
    FIELD_TIME,
    FIELD_BAR,
    FIELD_CAUSE,
    FIELD_CULPRITS,
    FIELD_RANKS,
    FIELD_COUNT,
    FIELD_LONGEST,
    FIELD_SHARE,
    FIELD_TEXT_PATTERN,
    FIELD_WHERE,
    FIELD_MEANING,
    FIELDS
};

/* A column belongs to the views that have all that it needs, and nothing that it excludes. */
static const struct {
    unsigned needs, excludes;
    struct column column;
} fields[FIELDS] = {
    {OF_RANK, 0, COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true)},
    {OF_PATTERN, 0, COLUMN("pattern", NULL, UNIT_TEXT)},
    {OF_PLACE, 0, COLUMN("name", NULL, UNIT_TEXT)},
    {OF_PLACE, 0, COLUMN("path", NULL, UNIT_TEXT)},
    {0, 0, COLUMN("time_s", "Time lost", UNIT_SECONDS)},
    {0, 0, COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA)},
    {OF_CAUSE, 0, COLUMN("cause_rank", "Late\nrank", UNIT_NUMBER, .ascending = true)},
    {WITH_CULPRITS, 0, COLUMN("cause_ranks", "Mostly\nlate", UNIT_TEXT)},
    {0, OF_RANK, COLUMN("ranks", "Waiting\nranks", UNIT_TEXT)},
    {0, 0, COLUMN("waits", "Waits", UNIT_COUNT, .spare = SPARE_USEFUL)},
    {0, 0, COLUMN("longest_s", "Longest", UNIT_SECONDS, .spare = SPARE_DETAIL)},
    {0, 0, COLUMN("share", NULL, UNIT_SHARE)},
    {OF_PATTERN, 0, COLUMN(NULL, "Pattern", UNIT_TEXT)},
    {OF_PLACE, 0, COLUMN(NULL, "Where", UNIT_TEXT, .label = true)},
    {OF_PATTERN, OF_PLACE, COLUMN(NULL, "Meaning", UNIT_PROSE, .label = true)},
};

static const char *const meanings[PATTERN_COUNT] = {
    [PATTERN_LATE_SENDER] = "a receive waited for the send",
    [PATTERN_LATE_RECEIVER] = "a send waited for the receive",
    [PATTERN_BARRIER] = "a barrier waited for its last rank",
    [PATTERN_N_TO_N] = "all waited for the last rank",
    [PATTERN_LATE_ROOT] = "ranks waited for the root's data",
    [PATTERN_EARLY_ROOT] = "the root waited for the last rank",
};

static bool has_field(const struct view *view, enum field field)
{
    return (view->aspects & fields[field].needs) == fields[field].needs &&
           !(view->aspects & fields[field].excludes);
}

static struct cell cell_of(struct waits_report *report, struct table *table, const struct row *row,
                           enum field field)
{
    switch (field) {
    case FIELD_RANK:
        return count_cell(row->rank);
    case FIELD_PATTERN:
    case FIELD_TEXT_PATTERN:
        return text_cell(pattern_names[row->pattern]);
    case FIELD_NAME:
        return text_cell(call_path_at(&report->paths, row->path)->name);
    case FIELD_PATH:
        return call_path_cell(&report->paths, row->path);
    case FIELD_TIME:
        return time_cell(row->sum.time);
    case FIELD_CAUSE:
        return count_cell(row->cause);
    case FIELD_CULPRITS:
        return ranks_cell(table, &row->culprits);
    case FIELD_RANKS:
        return ranks_cell(table, &row->ranks);
    case FIELD_COUNT:
        return count_cell(row->sum.count);
    case FIELD_LONGEST:
        return time_cell(row->sum.longest);
    case FIELD_WHERE:
        return call_path_phrase(&report->paths, table, row->path, row->site);
    case FIELD_MEANING:
        return text_cell(meanings[row->pattern]);
    default:
        return ratio_cell((double)row->sum.time, (double)report->total);
    }
}

static bool start_table(struct study *study, const struct view *view, struct table *table)
{
    *table = study_table(study, &fields[FIELD_TIME].column, 0);
    for (enum field field = 0; field < FIELDS; field++)
        if (has_field(view, field))
            table_add_columns(table, &fields[field].column, 1);
    if (study->query->sites && (view->aspects & OF_PLACE))
        site_add_columns(table);
    return table_choose_order(table, "time_s", study->messages);
}

static int compare_worst_first(const void *first, const void *second)
{
    const struct row *a = *(void *const *)first, *b = *(void *const *)second;
    return a->sum.time != b->sum.time ? COMPARE(b->sum.time, a->sum.time)
                                      : COMPARE(a->cause, b->cause);
}

static bool differ_in_cause_alone(const void *a, const void *b)
{
    return ledger_key_of(a)->first == ledger_key_of(b)->first &&
           ledger_key_of(a)->second == ledger_key_of(b)->second;
}

/* Adds up the leading rows of one place in the last of them, and returns where that is. */
static size_t name_culprits(void **rows, size_t available)
{
    size_t count = 1;
    while (count < available && differ_in_cause_alone(rows[0], rows[count]))
        count++;
    qsort(rows, count, sizeof *rows, compare_worst_first);
    struct waiting sum = {0};
    for (size_t i = 0; i < count; i++)
        waiting_add(&sum, &((const struct row *)rows[i])->sum);
    struct row *last = rows[count - 1];
    trace_time named = 0;
    for (size_t i = 0; i < count; i++) {
        struct row *row = rows[i];
        if ((double)named < CULPRITS_SHARE * (double)sum.time)
            rank_set_add(&last->culprits, row->cause, row->cause);
        named += row->sum.time;
        if (row != last) {
            rank_set_join(&last->ranks, &row->ranks);
            rank_set_free(&row->ranks);
        }
    }
    last->sum = sum;
    return count - 1;
}

static void fill_table(struct waits_report *report, const struct view *view, struct table *table)
{
    struct study *study = report->inspection->study;
    struct ledger rows =
        rows_of(report, view->aspects, study->query->sites || study->sink->for_people);
    void **sorted = ledger_sorted(&rows);
    for (size_t i = 0; i < rows.count; i++) {
        if (view->aspects & WITH_CULPRITS)
            i += name_culprits(sorted + i, rows.count - i);
        struct row *row = sorted[i];
        for (enum field field = 0; field < FIELDS; field++)
            if (has_field(view, field))
                TABLE_PUT(table, cell_of(report, table, row, field));
        if (study->query->sites && (view->aspects & OF_PLACE))
            site_put(study, table, row->site);
        if (view == &by_rank &&
            (i + 1 == rows.count || ((struct row *)sorted[i + 1])->rank != row->rank))
            table_flush(table, pool_printf(&table->pool, "Rank %u", row->rank));
        rank_set_free(&row->ranks);
        rank_set_free(&row->culprits);
    }
    free(sorted);
    ledger_clear(&rows);
}

/* The time of the selected ranks between MPI_Init and MPI_Finalize, in the window. */
static const char *headline(const struct waits_report *report)
{
    const struct inspection *inspection = report->inspection;
    const struct scope *scope = &inspection->scope;
    double time = 0;
    size_t ranks = 0;
    for (size_t i = 0; i < inspection->trace.processes.count; i++) {
        const struct trace_process *process = &inspection->trace.processes.items[i];
        trace_time start = process->span_start > scope->from ? process->span_start : scope->from;
        trace_time end = process->span_end < scope->to ? process->span_end : scope->to;
        if (process->thread_count && scope_has_rank(scope, process->rank)) {
            time += end > start ? (double)(end - start) : 0;
            ranks++;
        }
    }
    struct pool *pool = &inspection->study->pool;
    const char *line = pool_printf(pool, "%zu rank%s waited for %s", ranks, plural(ranks),
                                   readable_seconds((double)report->total / 1e9).text);
    if ((double)report->total > time)
        return line;
    return pool_printf(pool, "%s, which is %s of %s time", line,
                       readable_share((double)report->total / time).text,
                       ranks == 1 ? "its" : "their");
}

static void show(struct waits_report *report, const struct view *view, struct table *table)
{
    fill_table(report, view, table);
    ranking_finish(report->inspection->study, table,
                   view == &by_pattern ? headline(report) : view->heading,
                   report->inspection->study->query->by ? 0 : view->usual_rows);
}

/* Beside the main table, in their usual order whatever that one's is. */
static void show_beside(struct waits_report *report, const struct view *view)
{
    struct study *study = report->inspection->study;
    const struct query *query = study->query;
    study->query = &(struct query){.by = NULL};
    struct table table;
    if (start_table(study, view, &table))
        show(report, view, &table);
    study->query = query;
}

static const struct view *choose_view(const struct inspection *inspection)
{
    static const struct view *const views[] = {&by_rank, &by_pattern, &by_cause, &by_path};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (is_by(inspection->study->query, views[i]->word))
            return views[i];
    if (!inspection->study->sink->for_people)
        return &by_rank;
    return inspection->trace.processes.count > MOST_RANKS_IN_FULL ? &by_path : &of_few_ranks;
}

static bool find_waits(struct inspection *inspection)
{
    struct study *study = inspection->study;
    const struct view *view = choose_view(inspection);
    struct table table;
    if (!start_table(study, view, &table))
        return false;
    struct replay replay = inspection_replay(inspection, &waits_inquiry);
    replay_run(&replay);
    struct waits_report report = {.inspection = inspection,
                                  .paths.inspection = inspection,
                                  .sums = ledger_sorted(&replay.sums),
                                  .sum_count = replay.sums.count,
                                  .lines.value_size = sizeof(uint32_t)};
    for (size_t i = 0; i < report.sum_count; i++)
        report.total += ((const struct waiting *)report.sums[i])->time;

    bool is_overview = study->sink->for_people && !study->query->by && report.total;
    if (is_overview)
        show_beside(&report, &by_pattern);
    if (is_overview && inspection->trace.processes.count > 2)
        show_beside(&report, &by_cause);
    show(&report, view, &table);

    replay_explain(&replay, study->messages);
    if (!report.total)
        messages_add(study->messages, SEVERITY_NOTE, "no rank waited for another");
    free(report.sums);
    map_clear(&report.lines);
    call_paths_free(&report.paths);
    ledger_clear(&replay.sums);
    return true;
}

bool report_waits(struct study *study)
{
    return inspect(study, find_waits);
}
