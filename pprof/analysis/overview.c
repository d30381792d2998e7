/* The first things to know about a run. */
#include "pprof/analysis/efficiency.h"
#include "pprof/analysis/reports.h"
#include "pprof/analysis/sites.h"
#include "pprof/util/units.h"

#define MOST_ENDINGS 10

static void put_line(struct table *table, const char *key, const char *value)
{
    TABLE_PUT(table, text_cell(key), text_cell(value));
}

static const struct name *routine_of(const struct study *study, const uint32_t *frames)
{
    const struct site *site = map_key(&study->run.catalog.sites, frames[0]);
    return study_name(study, site->callee);
}

/* Stacks that differ only further up share their call site, unless --skip looks there. */
static void add_up_sites(const struct study *study, struct map *sites)
{
    const struct map *stacks = &study->survey.stacks;
    for (size_t i = 0; i < stacks->count; i++) {
        const uint32_t *frames = map_key(stacks, i);
        size_t size = study->query->skip.list.count ? stacks->entries[i].size : sizeof *frames;
        /* These would head every short run, and nothing in the program can change them. */
        if (!routine_of(study, frames)->starts_or_ends_mpi)
            *(double *)map_get(sites, frames, size) += *(const double *)map_value(stacks, i);
    }
}

static void put_costliest_site(struct study *study, struct table *table)
{
    struct map sites = {.value_size = sizeof(double)};
    add_up_sites(study, &sites);
    const double *seconds = (const double *)sites.values;
    size_t costliest = 0;
    for (size_t i = 1; i < sites.count; i++)
        costliest = seconds[i] > seconds[costliest] ? i : costliest;
    if (sites.count) {
        const uint32_t *frames = map_key(&sites, costliest);
        size_t frame_count = sites.entries[costliest].size / sizeof *frames;
        const char *site = routine_of(study, frames)->text;
        if (!site_is_unknown(&study->run.catalog, *frames))
            site = pool_printf(
                &table->pool, "%s in %s", site,
                place_text(place_of_call(study, frames, frame_count).frame, &table->pool));
        double mean_s = seconds[costliest] / (double)study->survey.rank_count;
        put_line(table, "Costliest site:",
                 pool_printf(&table->pool, "%s, %s per rank", site, readable_seconds(mean_s).text));
    }
    map_clear(&sites);
}

static void put_efficiency(const struct survey *survey, struct table *table)
{
    struct efficiency efficiency = efficiency_of(survey);
    const char *of_threads =
        survey->thread_use.several && survey->thread_use.has_waits
            ? pool_printf(&table->pool, "; of threads %s", readable_share(efficiency.thread).text)
            : "";
    put_line(table, "Efficiency:",
             pool_printf(&table->pool, "%s (load balance %s, communication %s)%s",
                         readable_share(efficiency.parallel).text,
                         readable_share(efficiency.load_balance).text,
                         readable_share(efficiency.communication).text, of_threads));
}

static void put_mpi_lines(struct study *study, struct table *table)
{
    const struct period *whole = &study->survey.whole;
    if (whole->useful_s.sum >= whole->length_s.sum)
        return;
    double share = 1 - whole->useful_s.sum / whole->length_s.sum;
    put_line(table, "In MPI:",
             pool_printf(&table->pool, "%s of the time, with MPI's start-up and shutdown",
                         readable_share(share).text));
    if (efficiency_is_known(&study->survey))
        put_efficiency(&study->survey, table);
    put_costliest_site(study, table);
}

static void put_endings(const struct survey *survey, struct table *table)
{
    for (size_t i = 0; i < survey->statuses.count && i < MOST_ENDINGS; i++)
        put_line(table, "Incomplete:",
                 pool_printf(&table->pool, "%s: %s",
                             rank_set_phrase(map_value(&survey->statuses, i), &table->pool),
                             (const char *)map_key(&survey->statuses, i)));
    if (survey->statuses.count > MOST_ENDINGS)
        put_line(table, "Incomplete:", "more ranks, elsewhere; `pprof nodes` lists each one");
}

void report_overview(struct study *study, const char *hint)
{
    const struct survey *survey = study_survey(study);
    struct table table = study_fact_table(study);
    put_line(&table, "Run:", study->run.folder[0] == '.' ? study->run.name : study->run.folder);
    const char *of_all = survey->rank_count < study->run.size
                             ? pool_printf(&table.pool, " of %u", study->run.size)
                             : "";
    put_line(&table, "Run time:",
             pool_printf(&table.pool, "%s on %zu%s rank%s, %zu thread%s, %zu host%s",
                         readable_seconds(survey->wall_s.max).text, survey->rank_count, of_all,
                         plural(study->run.size), survey->thread_count,
                         plural(survey->thread_count), survey->hosts.count,
                         plural(survey->hosts.count)));
    if (survey->paused_s.max > 0)
        put_line(&table, "Paused:",
                 pool_printf(&table.pool, "%s per rank, which no figure below includes",
                             readable_seconds(survey->paused_s.mean).text));
    put_endings(survey, &table);
    put_mpi_lines(study, &table);
    similar_ranks_put(study, &table);
    if (hint)
        put_line(&table, "Ranks:", hint);
    table_finish(&table);
}
