/* `pprof heap`, and with --by host. */
#include "pprof/heap/peaks.h"
#include "pprof/heap/reports.h"
#include "pprof/model/status.h"

/* Above this, people get the highest alone. */
#define MOST_ROWS_UNASKED 32

static const struct column rank_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true),
};

static const struct column host_columns[] = {
    COLUMN("host", "Host", UNIT_TEXT, .label = true),
    COLUMN("ranks", "Ranks", UNIT_COUNT, .spare = SPARE_DETAIL),
};

static const struct column rank_details[] = {
    COLUMN("host", "Host", UNIT_TEXT, .label = true),
    COLUMN("status", NULL, UNIT_TEXT),
};

static const struct column spread_columns[] = {
    COLUMN("over", "Peaks of", UNIT_TEXT),
    COLUMN("count", "Count", UNIT_COUNT),
    COLUMN("max_bytes", "Max", UNIT_BYTES),
    COLUMN("min_bytes", "Min", UNIT_BYTES),
    COLUMN("mean_bytes", "Mean", UNIT_BYTES),
    COLUMN("stddev_bytes", "Std dev", UNIT_BYTES),
    COLUMN("highest", "Highest", UNIT_TEXT, .label = true),
};

static void add_peak_columns(struct table *table, const struct heap_run *run)
{
    const char *leaked = run->unfinished.ranges.count ? "Live at\nthe end" : "Leaked";
    const struct column columns[] = {
        COLUMN("peak_bytes", "Peak", UNIT_BYTES),
        COLUMN("peak_s", "When", UNIT_SECONDS),
        COLUMN("user_bytes", "User's\npart", UNIT_BYTES),
        COLUMN("mpi_bytes", "MPI's\npart", UNIT_BYTES),
        COLUMN("allocs", "Allocs", UNIT_COUNT, .spare = SPARE_LAST),
        COLUMN("leaked_bytes", leaked, UNIT_BYTES, .spare = SPARE_LAST),
        COLUMN("peak_mapped_bytes", "Peak\nmapped", UNIT_BYTES, .spare = SPARE_DETAIL),
        COLUMN("peak_resident_bytes", "Peak\nresident", UNIT_BYTES, .spare = SPARE_USEFUL),
        COLUMN("bytes", NULL, UNIT_BYTES),
        COLUMN("leaked_blocks", NULL, UNIT_COUNT),
        COLUMN("short_lived", NULL, UNIT_COUNT),
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void put_peak(struct table *table, const struct peak *peak)
{
    const struct heap_usage *usage = &peak->usage;
    TABLE_PUT(table, count_cell(peak->bytes), real_cell(peak->time_s), count_cell(peak->user_bytes),
              count_cell(peak->mpi_bytes), count_cell(usage->allocs), count_cell(usage->live_bytes),
              count_cell(peak->mapped_bytes),
              peak->resident_bytes ? count_cell(peak->resident_bytes) : EMPTY_CELL,
              count_cell(usage->bytes), count_cell(usage->live_blocks),
              count_cell(usage->short_lived));
}

static bool choose_order(struct table *table, struct study *study, size_t rows, const char *usual)
{
    const struct query *query = study->query;
    bool is_cut = study->sink->for_people && rows > MOST_ROWS_UNASKED && !query->limit &&
                  !query->sort && !query->ranks.ranges.count;
    if (!table_choose_order(table, is_cut ? "peak_bytes" : usual, study->messages))
        return false;
    if (is_cut) {
        table->limit = MOST_ROWS_UNASKED;
        messages_add(study->messages, SEVERITY_NOTE,
                     "only the %d highest peaks are listed; -n N or --format csv gives more",
                     MOST_ROWS_UNASKED);
    }
    return true;
}

static bool list_ranks(struct heap_run *run, const struct peaks *peaks)
{
    struct study *study = run->study;
    struct table table = study_table(study, rank_columns, COUNT_OF(rank_columns));
    add_peak_columns(&table, run);
    table_add_columns(&table, rank_details, COUNT_OF(rank_details));
    if (!choose_order(&table, study, run->ranks.count, "rank"))
        return false;
    for (size_t i = 0; i < run->ranks.count; i++) {
        const struct heap_rank *rank = &run->ranks.items[i];
        TABLE_PUT(&table, count_cell(rank->rank));
        put_peak(&table, &peaks->ranks[i]);
        TABLE_PUT(
            &table, text_cell(study_host(study, rank->process.host)),
            text_cell(profile_status(&(struct profile){.process = rank->process}, &table.pool)));
    }
    table_finish(&table);
    return true;
}

static bool list_hosts(struct heap_run *run, const struct peaks *peaks)
{
    struct study *study = run->study;
    struct table table = study_table(study, host_columns, COUNT_OF(host_columns));
    add_peak_columns(&table, run);
    if (!choose_order(&table, study, peaks->host_count, NULL))
        return false;
    for (size_t i = 0; i < peaks->host_count; i++) {
        const struct peak *host = &peaks->hosts[i];
        TABLE_PUT(&table, text_cell(study_host(study, host->host)), count_cell(host->rank_count));
        put_peak(&table, host);
    }
    table_finish(&table);
    return true;
}

static struct spread spread_of(const struct peak *peaks, size_t count)
{
    struct spread spread = {0};
    for (size_t i = 0; i < count; i++)
        spread_add(&spread, (double)peaks[i].bytes, i);
    return spread;
}

static void put_spread(struct table *table, const struct spread *spread, const char *noun,
                       const char *highest)
{
    TABLE_PUT(table, text_cell(noun), count_cell(spread->count), real_cell(spread->max),
              real_cell(spread->min), real_cell(spread->mean), real_cell(spread_deviation(spread)),
              text_cell(highest));
}

static void list_spreads(struct heap_run *run, const struct peaks *peaks)
{
    struct study *study = run->study;
    struct spread ranks = spread_of(peaks->ranks, run->ranks.count);
    struct spread hosts = spread_of(peaks->hosts, peaks->host_count);
    struct table table = study_table(study, spread_columns, COUNT_OF(spread_columns));
    put_spread(&table, &ranks, "ranks",
               pool_printf(&table.pool, "rank %u", run->ranks.items[ranks.max_source].rank));
    put_spread(&table, &hosts, "hosts", study_host(study, peaks->hosts[hosts.max_source].host));
    table_finish(&table);
}

bool report_peaks(struct heap_run *run)
{
    struct study *study = run->study;
    struct peaks peaks = peaks_of(run, &study->pool);
    bool by_host = heap_grouping_of(study->query) == BY_HOST;
    if (!study->query->summary_only && !(by_host ? list_hosts : list_ranks)(run, &peaks))
        return false;
    if (study->query->summary_only || (study->sink->for_people && run->ranks.count > 1))
        list_spreads(run, &peaks);
    return true;
}
