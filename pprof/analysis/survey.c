#include "pprof/analysis/survey.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/model/status.h"
#include "pprof/util/rank_map.h"

/* Quick MPI routines are always distorted, which matters only above this share of the run. */
#define MPI_DISTORTION_SHARE_OF_RUN 0.001

void survey_init(struct survey *survey)
{
    *survey = (struct survey){
        .hosts = EMPTY_RANK_MAP,
        .statuses = EMPTY_RANK_MAP,
        .stacks.value_size = sizeof(double),
    };
}

static uint64_t ticks_outside(uint64_t ticks, uint64_t mpi_ticks)
{
    return ticks > mpi_ticks ? ticks - mpi_ticks : 0;
}

static void add_period(struct period *period, const struct profile *profile, uint64_t ticks,
                       uint64_t mpi_ticks)
{
    uint64_t useful = ticks_outside(ticks, mpi_ticks);
    spread_add(&period->length_s, profile_seconds(profile, ticks), profile->rank);
    spread_add(&period->useful_s, profile_seconds(profile, useful), profile->rank);
}

static void add_process(struct survey *survey, const struct profile *profile,
                        const struct catalog *catalog)
{
    const struct process *process = &profile->process;
    uint32_t rank = profile->rank;
    rank_set_add(&survey->ranks, rank, rank);
    rank_set_add(map_get(&survey->hosts, &process->host, sizeof process->host), rank, rank);
    survey->rank_count++;
    survey->thread_count += profile->threads.count;
    if (process->status != STATUS_COMPLETE) {
        struct pool pool = {0};
        const char *status = profile_status(profile, &pool);
        const struct thread *main_thread = &profile->threads.items[0];
        if (process->status != STATUS_FINALIZING && main_thread->open_node != NO_INDEX &&
            main_thread->open_node > 0)
            status =
                pool_printf(&pool, "%s, in %s", status, thread_place(main_thread, catalog, &pool));
        rank_map_add(&survey->statuses, status, rank);
        pool_free(&pool);
    }
    for (size_t i = 0; i < profile->notes.count; i++)
        map_index(&survey->notes, profile->notes.items[i], strlen(profile->notes.items[i]));

    spread_add(&survey->wall_s, profile_seconds(profile, process->wall_ticks), rank);
    spread_add(&survey->paused_s, profile_seconds(profile, process->paused_ticks), rank);
    spread_add(&survey->timer_cost_s, process->timer_cost_s, rank);
    add_period(&survey->whole, profile, profile_measured_ticks(profile),
               profile->threads.items[0].mpi_ticks);
    if (process->span_ticks)
        add_period(&survey->span, profile, process->span_ticks, process->span_mpi_ticks);
}

static bool is_openmp_worker(const struct thread *thread, const struct catalog *catalog)
{
    for (size_t i = 1; thread->number != 0 && i < thread->node_count; i++)
        if (catalog_name(catalog, thread->nodes[i].name)->is_openmp)
            return true;
    return false;
}

static uint64_t useful_ticks(const struct thread *thread, const struct catalog *catalog)
{
    uint64_t ticks = is_openmp_worker(thread, catalog) ? 0 : thread->nodes[0].own_ticks;
    for (size_t i = 1; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        ticks += node->in_mpi || catalog_name(catalog, node->name)->is_wait ? 0 : node->own_ticks;
    }
    return ticks;
}

/* An OpenMP worker's core is set aside from the start. Other threads come and go, and many of them
 * may have used one core in turn. */
static uint64_t available_ticks(const struct thread *thread, uint64_t outside_mpi,
                                const struct catalog *catalog)
{
    uint64_t life = thread->nodes[0].ticks;
    return life < outside_mpi && !is_openmp_worker(thread, catalog) ? life : outside_mpi;
}

static void add_thread_use(struct thread_use *use, const struct profile *profile,
                           const struct catalog *catalog)
{
    const struct thread *threads = profile->threads.items;
    uint64_t outside_mpi = ticks_outside(profile_measured_ticks(profile), threads[0].mpi_ticks);
    use->several |= profile->threads.count > 1;
    for (size_t i = 0; i < profile->threads.count; i++) {
        use->available_s +=
            profile_seconds(profile, available_ticks(&threads[i], outside_mpi, catalog));
        use->useful_s += profile_seconds(profile, useful_ticks(&threads[i], catalog));
        for (size_t node = 0; node < threads[i].node_count && !use->has_waits; node++)
            use->has_waits = catalog_name(catalog, threads[i].nodes[node].name)->is_wait;
    }
}

static void add_counters(struct survey *survey, const struct profile *profile,
                         const struct thread *thread)
{
    size_t width = profile->counters.count;
    for (size_t column = 0; thread->exclusive_counts && column < width; column++) {
        uint32_t counter = profile->counters.items[column];
        if (counter >= COUNTER_LIMIT)
            continue;
        survey->counter_measured[counter] = true;
        for (size_t i = 0; i < thread->node_count && !survey->counter_moved[counter]; i++)
            survey->counter_moved[counter] = thread->exclusive_counts[i * width + column] != 0;
    }
}

static void add_nodes(struct survey *survey, const struct profile *profile,
                      const struct thread *thread)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        struct timer_survey *timer = &survey->timers.items[node->name];
        timer->calls += node->calls;
        timer->ticks += node->outermost ? node->ticks : 0;
        if (node->mpi && node->visible) {
            size_t size = node->mpi->frame_count * sizeof *node->mpi->frames;
            double *seconds = map_get(&survey->stacks, node->mpi->frames, size);
            *seconds += node->outermost ? profile_seconds(profile, node->ticks) : 0;
        }
    }
}

/* Visits nodes rather than names, of which other ranks may have brought many more. */
static void judge_timers(struct survey *survey, const struct profile *profile,
                         const struct thread *thread, const struct catalog *catalog)
{
    const struct process *process = &profile->process;
    double cost_ticks = process->timer_cost_s * process->ticks_per_second;
    for (size_t i = 0; i < thread->node_count; i++) {
        struct timer_survey *timer = &survey->timers.items[thread->nodes[i].name];
        double cost = (double)timer->calls * cost_ticks;
        double ticks = (double)timer->ticks;
        timer->calls = timer->ticks = 0;
        if (cost <= DISTORTION_SHARE * ticks)
            continue;
        const struct name *name = catalog_name(catalog, thread->nodes[i].name);
        bool negligible = (name->is_mpi || name->is_automatic) &&
                          cost <= MPI_DISTORTION_SHARE_OF_RUN * (double)process->wall_ticks;
        if (!name->is_builtin && !negligible)
            timer->distortion = fmax(timer->distortion, cost / fmax(ticks, 1));
    }
}

void survey_add(struct survey *survey, const struct profile *profile, const struct catalog *catalog)
{
    add_process(survey, profile, catalog);
    similarity_add(&survey->similarity, profile, catalog);
    if (profile->process.span_ticks)
        add_thread_use(&survey->thread_use, profile, catalog);
    LIST_RESERVE(survey->timers, catalog->names.count);
    survey->timers.count = catalog->names.count;
    for (size_t i = 0; i < profile->threads.count; i++) {
        add_counters(survey, profile, &profile->threads.items[i]);
        add_nodes(survey, profile, &profile->threads.items[i]);
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        judge_timers(survey, profile, &profile->threads.items[i], catalog);
}

void survey_free(struct survey *survey)
{
    rank_set_free(&survey->ranks);
    rank_map_free(&survey->hosts);
    rank_map_free(&survey->statuses);
    map_clear(&survey->notes);
    map_clear(&survey->stacks);
    free(survey->timers.items);
    similarity_free(&survey->similarity);
}
