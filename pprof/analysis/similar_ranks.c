/* The groups of similar ranks and the outliers, with the timers that set each apart. */
#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/reports.h"
#include "pprof/util/units.h"

#define MOST_GROUPS_SHOWN 8
#define MOST_OUTLIERS_SHOWN 16
#define MOST_RANGES_SHOWN 12
#define RANGES_BEFORE_A_GAP 4
#define TIMERS_NAMED 2

struct comparison {
    struct study *study;
    const struct similarity *similarity;
    uint32_t usual_rank;   /* the first of the largest group */
    LIST(double) excess_s; /* for each name */
};

static uint32_t first_rank(const struct rank_group *group)
{
    return group->ranks.ranges.items[0].first;
}

static struct comparison start_comparison(struct study *study)
{
    study_survey(study);
    struct similarity *similarity = &study->survey.similarity;
    similarity_settle(similarity);
    return (struct comparison){
        .study = study,
        .similarity = similarity,
        .usual_rank = similarity->groups.count ? first_rank(similarity->groups.items) : 0};
}

static void add_rank(struct comparison *comparison, uint32_t rank, double sign)
{
    struct run *run = &comparison->study->run;
    const struct profile *profile =
        window_read(&comparison->study->window, run, run_member(run, rank));
    double *excess_s = LIST_RESERVE(comparison->excess_s, run->catalog.names.count);
    for (size_t t = 0; profile && t < profile->threads.count; t++) {
        const struct thread *thread = &profile->threads.items[t];
        for (size_t i = 0; i < thread->node_count; i++)
            if (!study_name(comparison->study, thread->nodes[i].name)->starts_or_ends_mpi)
                excess_s[thread->nodes[i].name] +=
                    sign * profile_seconds(profile, thread->nodes[i].own_ticks);
    }
}

/* As in "solve +3.10 s, MPI_Wait -2.95 s"; NULL if the two ranks do not differ. */
static const char *differences(struct comparison *comparison, uint32_t rank, struct pool *pool)
{
    if (rank == comparison->usual_rank)
        return NULL;
    add_rank(comparison, rank, 1);
    add_rank(comparison, comparison->usual_rank, -1);
    double *excess_s = comparison->excess_s.items;
    size_t count = comparison->study->run.catalog.names.count;
    const char *text = NULL;
    for (int named = 0; named < TIMERS_NAMED; named++) {
        size_t most = 0;
        for (size_t i = 1; i < count; i++)
            most = fabs(excess_s[i]) > fabs(excess_s[most]) ? i : most;
        if (excess_s[most] != 0)
            text = pool_printf(pool, "%s%s%s %c%s", text ? text : "", text ? ", " : "",
                               study_name(comparison->study, most)->text,
                               excess_s[most] > 0 ? '+' : '-',
                               readable_seconds(fabs(excess_s[most])).text);
        excess_s[most] = 0;
    }
    memset(excess_s, 0, count * sizeof *excess_s);
    return text;
}

static const char *which_ranks(const struct rank_set *ranks, struct pool *pool)
{
    size_t count = ranks->ranges.count;
    if (count <= MOST_RANGES_SHOWN)
        return rank_set_text(ranks, count, pool);
    const struct rank_set last = {{&ranks->ranges.items[count - 1], 1, 1}};
    return pool_printf(pool, "%s,%s", rank_set_text(ranks, RANGES_BEFORE_A_GAP, pool),
                       rank_set_text(&last, 1, pool));
}

/* NULL unless they all ran on one. */
static const char *only_host(const struct study *study, const struct rank_group *group)
{
    uint32_t host = run_host_of(&study->run, first_rank(group));
    for (size_t i = 0; i < group->ranks.ranges.count; i++) {
        struct rank_range range = group->ranks.ranges.items[i];
        for (uint32_t rank = range.first; rank <= range.last; rank++)
            if (run_host_of(&study->run, rank) != host)
                return NULL;
    }
    return study_host(study, host);
}

static const char *describe(struct comparison *comparison, const struct rank_group *group,
                            struct pool *pool)
{
    const struct sketch *mean = &group->mean;
    const char *ranks = which_ranks(&group->ranks, pool);
    const char *text =
        mean->rank_count == 1
            ? pool_printf(pool, "rank %s", ranks)
            : pool_printf(pool, "%s ranks (%s)", readable_count(mean->rank_count).text, ranks);
    const char *host = only_host(comparison->study, group);
    if (host && comparison->study->survey.hosts.count > 1)
        text = pool_printf(pool, "%s on %s", text, host);
    text = pool_printf(pool, "%s: %s%s", text, mean->complete ? "" : "incomplete, ",
                       readable_seconds(mean->wall_s).text);
    if (mean->mpi_s > 0 && mean->measured_s > 0)
        text = pool_printf(pool, "%s, %s in MPI", text,
                           readable_share(mean->mpi_s / mean->measured_s).text);
    const char *timers = differences(comparison, first_rank(group), pool);
    if (!timers)
        return text;
    const char *example =
        mean->rank_count > 1 ? pool_printf(pool, "rank %u ", first_rank(group)) : "";
    return pool_printf(pool, "%s; %sagainst rank %u: %s", text, example, comparison->usual_rank,
                       timers);
}

void similar_ranks_put(struct study *study, struct table *table)
{
    if (study_survey(study)->rank_count <= MOST_RANKS_IN_FULL)
        return;
    struct comparison comparison = start_comparison(study);
    const struct similarity *similarity = comparison.similarity;
    size_t groups = 0, outliers = 0, ranks_left_out = study->survey.rank_count;
    for (size_t i = 0; i < similarity->groups.count; i++) {
        const struct rank_group *group = &similarity->groups.items[i];
        bool is_outlier = similarity_is_outlier(similarity, i, study->survey.rank_count);
        if (is_outlier ? ++outliers > MOST_OUTLIERS_SHOWN
                       : group->mean.rank_count == 1 || ++groups > MOST_GROUPS_SHOWN)
            continue;
        ranks_left_out -= group->mean.rank_count;
        const char *key = is_outlier ? (group->mean.rank_count > 1 ? "Outliers:" : "Outlier:")
                          : group->mean.rank_count == study->survey.rank_count
                              ? "All alike:"
                              : pool_printf(&table->pool, "Group %zu:", groups);
        TABLE_PUT(table, text_cell(key), text_cell(describe(&comparison, group, &table->pool)));
    }
    if (ranks_left_out == study->survey.rank_count)
        TABLE_PUT(table, text_cell("No groups:"), text_cell("the ranks all differ"));
    else if (ranks_left_out)
        TABLE_PUT(table, text_cell("Others:"),
                  text_cell(pool_printf(
                      &table->pool, "%s rank%s; `pprof nodes --by similarity` lists all",
                      readable_count(ranks_left_out).text, plural(ranks_left_out))));
    free(comparison.excess_s.items);
}

void similar_ranks_append(struct study *study, const char *hint)
{
    if (!study->sink->for_people)
        return;
    struct table table = study_fact_table(study);
    similar_ranks_put(study, &table);
    if (hint)
        TABLE_PUT(&table, text_cell("Ranks:"), text_cell(hint));
    table_flush(&table, "Ranks that spend their time alike");
    table_finish(&table);
}

static struct cell ranks_cell(struct table *table, const struct rank_set *ranks)
{
    return text_cell(table->sink->for_people ? which_ranks(ranks, &table->pool)
                                             : rank_set_text(ranks, SIZE_MAX, &table->pool));
}

static void put_ungrouped(const struct study *study, struct table *table)
{
    const struct survey *survey = &study->survey;
    struct rank_set grouped = {0}, rest = {0};
    for (size_t i = 0; i < survey->similarity.groups.count; i++)
        rank_set_join(&grouped, &survey->similarity.groups.items[i].ranks);
    size_t count = 0;
    for (size_t i = 0; i < study->run.members.count; i++) {
        uint32_t rank = study->run.members.items[i].rank;
        if (rank_set_has(&survey->ranks, rank) && !rank_set_has(&grouped, rank)) {
            rank_set_add(&rest, rank, rank);
            count++;
        }
    }
    if (count)
        TABLE_PUT(table, text_cell("mixed"), count_cell(count), EMPTY_CELL, EMPTY_CELL, EMPTY_CELL,
                  EMPTY_CELL, ranks_cell(table, &rest), EMPTY_CELL, EMPTY_CELL);
    rank_set_free(&grouped);
    rank_set_free(&rest);
}

bool report_similar_ranks(struct study *study)
{
    static const struct column columns[] = {
        COLUMN("kind", "Kind", UNIT_TEXT),
        COLUMN("ranks", "Ranks", UNIT_COUNT),
        COLUMN("mean_wall_s", "Run time", UNIT_SECONDS),
        COLUMN("mean_mpi_s", "In MPI", UNIT_SECONDS, .spare = SPARE_USEFUL),
        COLUMN("mpi_share", "MPI%", UNIT_SHARE, .spare = SPARE_LAST),
        COLUMN("status", "Status", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("rank_list", "Which", UNIT_PROSE, .label = true),
        COLUMN("host", NULL, UNIT_TEXT),
        COLUMN("differences", NULL, UNIT_TEXT),
    };
    struct table table = study_table(study, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, "ranks", study->messages))
        return false;
    struct comparison comparison = start_comparison(study);
    for (size_t i = 0; i < comparison.similarity->groups.count; i++) {
        const struct rank_group *group = &comparison.similarity->groups.items[i];
        const struct sketch *mean = &group->mean;
        bool is_outlier = similarity_is_outlier(comparison.similarity, i, study->survey.rank_count);
        TABLE_PUT(&table, text_cell(is_outlier ? "outlier" : "group"), count_cell(mean->rank_count),
                  real_cell(mean->wall_s), real_cell(mean->mpi_s),
                  ratio_cell(mean->mpi_s, mean->measured_s),
                  text_cell(mean->complete ? "complete" : "incomplete"),
                  ranks_cell(&table, &group->ranks), text_cell(only_host(study, group)),
                  text_cell(differences(&comparison, first_rank(group), &table.pool)));
    }
    put_ungrouped(study, &table);
    table_finish(&table);
    free(comparison.excess_s.items);
    return true;
}
