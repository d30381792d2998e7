/* Where each rank ran, for how long, and how it ended. */
#include "pprof/analysis/reports.h"
#include "pprof/model/status.h"

#define MOST_RANKS_LISTED 64

#define TIME_COLUMNS                                                                               \
    COLUMN("threads", "Threads", UNIT_COUNT, .spare = SPARE_DETAIL),                               \
        COLUMN("wall_s", "Run time", UNIT_SECONDS), COLUMN("mpi_s", "In MPI", UNIT_SECONDS),       \
        COLUMN("status", "Status", UNIT_TEXT, .label = true),                                      \
        COLUMN("mpi_share", "MPI%", UNIT_SHARE, .spare = SPARE_LAST),                              \
        COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA)

static const struct column rank_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true),
    COLUMN("host", "Host", UNIT_TEXT),
    TIME_COLUMNS,
    COLUMN("cpus", "CPUs", UNIT_TEXT, .spare = SPARE_USEFUL),
    COLUMN("numa_nodes", "NUMA", UNIT_TEXT, .spare = SPARE_USEFUL),
    COLUMN("memory_policy", "Memory", UNIT_TEXT, .spare = SPARE_EXTRA),
    COLUMN("pid", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("exit_code", NULL, UNIT_NUMBER),
    COLUMN("paused_s", NULL, UNIT_SECONDS),
    COLUMN("where", "Where", UNIT_TEXT, .spare = SPARE_COUNTER),
};

static const struct column host_columns[] = {
    COLUMN("host", "Host", UNIT_TEXT),
    COLUMN("ranks", "Ranks", UNIT_COUNT),
    TIME_COLUMNS,
    COLUMN("rank_list", "Which", UNIT_TEXT, .spare = SPARE_USEFUL),
};

struct usage {
    uint64_t ranks, threads;
    double wall_s, measured_s, mpi_s;
    const char *status; /* of the first rank that did not complete, if any */
};

static void add_usage(struct usage *usage, const struct profile *profile, struct pool *pool)
{
    usage->ranks++;
    usage->threads += profile->threads.count;
    usage->wall_s += profile_seconds(profile, profile->process.wall_ticks);
    usage->measured_s += profile_seconds(profile, profile_measured_ticks(profile));
    usage->mpi_s += profile_seconds(profile, profile->threads.items[0].mpi_ticks);
    if (!usage->status && profile->process.status != STATUS_COMPLETE)
        usage->status = profile_status(profile, pool);
}

static void put_usage(struct table *table, const struct usage *usage)
{
    struct cell share = ratio_cell(usage->mpi_s, usage->measured_s);
    TABLE_PUT(table, count_cell(usage->threads), real_cell(usage->wall_s), real_cell(usage->mpi_s),
              text_cell(usage->status ? usage->status : "complete"), share, share);
}

static struct cell attribute_cell(struct table *table, const struct profile *profile,
                                  const char *key)
{
    const char *value = attributes_find(&profile->attributes, key);
    return value ? text_cell(pool_copy(&table->pool, value, strlen(value))) : EMPTY_CELL;
}

struct rank_rows {
    struct study *study;
    struct table *table;
    bool streams;
};

static void put_rank(void *state, const struct profile *profile)
{
    struct study *study = ((struct rank_rows *)state)->study;
    struct table *table = ((struct rank_rows *)state)->table;
    const struct process *process = &profile->process;
    struct usage usage = {0};
    add_usage(&usage, profile, &table->pool);
    TABLE_PUT(table, count_cell(profile->rank), text_cell(study_host(study, process->host)));
    put_usage(table, &usage);
    TABLE_PUT(table, attribute_cell(table, profile, "cpus"),
              attribute_cell(table, profile, "numa_nodes"),
              attribute_cell(table, profile, "memory_policy"),
              process->pid ? count_cell(process->pid) : EMPTY_CELL,
              process_has_exit_code(process) && !run_is_imported(&study->run) &&
                      !run_fact(&study->run, "converted_from")
                  ? integer_cell(process->code)
                  : EMPTY_CELL,
              real_cell(profile_seconds(profile, process->paused_ticks)),
              text_cell(process->status == STATUS_COMPLETE
                            ? NULL
                            : thread_place(&profile->threads.items[0], &study->run.catalog,
                                           &table->pool)));
}

static void emit_rank(void *state, const struct origin *origin)
{
    (void)origin;
    const struct rank_rows *rows = state;
    if (rows->streams)
        table_flush(rows->table, NULL);
}

/* Aligning or sorting the rows needs them all at once. */
static void put_ranks(struct study *study, struct table *table)
{
    const struct query *query = study->query;
    struct rank_rows rows = {
        study, table, !study->sink->for_people && !query->sort && !query->reverse && !query->limit};
    const struct gatherer gatherer = {
        .add_rank = put_rank, .emit = emit_rank, .table = rows.streams ? table : NULL};
    study_gather(study, &gatherer, &rows);
}

static void put_hosts(struct study *study, struct table *table)
{
    struct map usages = {.value_size = sizeof(struct usage)};
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        const uint32_t *host = &profile->process.host;
        add_usage(map_get(&usages, host, sizeof *host), profile, &table->pool);
    }
    for (size_t i = 0; i < usages.count; i++) {
        const uint32_t *host = map_key(&usages, i);
        const struct usage *usage = map_value(&usages, i);
        const struct rank_set *ranks = map_get(&study->survey.hosts, host, sizeof *host);
        TABLE_PUT(table, text_cell(study_host(study, *host)), count_cell(usage->ranks));
        put_usage(table, usage);
        TABLE_PUT(table, text_cell(rank_set_text(ranks, SIZE_MAX, &table->pool)));
    }
    map_clear(&usages);
}

static bool is_too_long_to_read(struct study *study)
{
    const struct query *query = study->query;
    bool asks_for_rows =
        query->by || query->sort || query->reverse || query->limit || query->ranks.ranges.count;
    return study->sink->for_people && !asks_for_rows &&
           study_survey(study)->rank_count > MOST_RANKS_LISTED;
}

bool report_nodes(struct study *study)
{
    if (is_by(study->query, "similarity"))
        return report_similar_ranks(study);
    if (is_too_long_to_read(study)) {
        similar_ranks_append(study,
                             "`pprof nodes --by rank` lists each one, and `--by host` each host");
        return true;
    }
    bool by_host = is_by(study->query, "host");
    struct table table = by_host ? study_table(study, host_columns, COUNT_OF(host_columns))
                                 : study_table(study, rank_columns, COUNT_OF(rank_columns));
    if (!table_choose_order(&table, by_host ? NULL : "rank", study->messages))
        return false;
    if (by_host)
        put_hosts(study, &table);
    else
        put_ranks(study, &table);
    table_finish(&table);
    if (!study->query->by)
        similar_ranks_append(study, NULL);
    return true;
}
