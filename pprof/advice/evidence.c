#include "pprof/advice/evidence.h"

#include <math.h>
#include <stdlib.h>

/* Loading and leaving a process take this long on a busy host, and differ from rank to rank. */
#define LONGEST_START_AND_EXIT_S 0.25

struct use {
    double time_s;
    uint64_t calls, bytes;
};

/* Of one rank, by any number. */
struct uses {
    LIST(struct use) all;
    LIST(uint32_t) used;
};

struct gathering {
    struct evidence *evidence;
    const struct profile *profile;
    double end_s; /* after MPI_Init; what ranks did later does not count */
    struct rank_evidence rank;
    struct uses work, serial, uneven, calls, io;
    LIST(bool) in_region; /* for each node of the main thread */
};

static void use(struct uses *uses, uint32_t number, struct use added)
{
    struct use *sum = &LIST_RESERVE(uses->all, (size_t)number + 1)[number];
    if (sum->calls == 0)
        LIST_APPEND(uses->used, number);
    sum->time_s += added.time_s;
    sum->calls += added.calls ? added.calls : 1;
    sum->bytes += added.bytes;
}

/* Takes the uses out, one by one. */
static bool next_use(struct uses *uses, uint32_t *number, struct use *taken)
{
    if (uses->used.count == 0)
        return false;
    *number = uses->used.items[--uses->used.count];
    *taken = uses->all.items[*number];
    uses->all.items[*number] = (struct use){0};
    return true;
}

static enum call_kind kind_of(const char *routine)
{
    static const struct {
        const char *part;
        enum call_kind kind;
    } kinds[] = {
        {"_init", CALL_OTHER},       {"_local", CALL_OTHER},        {"_win_fence", CALL_FENCE},
        {"_win_", CALL_OTHER},       {"sendrecv", CALL_EXCHANGE},   {"send", CALL_SEND},
        {"recv", CALL_RECEIVE},      {"probe", CALL_RECEIVE},       {"_wait", CALL_RECEIVE},
        {"_test", CALL_RECEIVE},     {"_start", CALL_SEND},         {"_barrier", CALL_BARRIER},
        {"bcast", CALL_FROM_ROOT},   {"reduce", CALL_COLLECTIVE},   {"scatter", CALL_FROM_ROOT},
        {"gather", CALL_COLLECTIVE}, {"alltoall", CALL_COLLECTIVE}, {"scan", CALL_COLLECTIVE},
        {"put", CALL_ONE_SIDED},     {"rget", CALL_ONE_SIDED},      {"accumulate", CALL_ONE_SIDED},
    };
    if (strcasecmp(routine, "MPI_Get") == 0) /* many others begin so */
        return CALL_ONE_SIDED;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcasestr(routine, kinds[i].part))
            return kinds[i].kind;
    return CALL_OTHER;
}

bool is_work(const struct evidence *evidence, const struct node *node)
{
    return node->visible && !node->in_mpi && !study_name(evidence->study, node->name)->is_wait &&
           map_find(&evidence->io, &node->name, sizeof node->name) == NO_INDEX;
}

uint32_t evidence_find_call(const struct evidence *evidence, uint32_t name, uint32_t site)
{
    uint32_t key[] = {name, site}, index = map_find(&evidence->call_of_site, key, sizeof key);
    return index == NO_INDEX ? index : *(uint32_t *)map_value(&evidence->call_of_site, index) - 1;
}

/* Sites merge by their place in the source, since a compiler may duplicate a call. */
static uint32_t add_call(struct evidence *evidence, const struct node *node, uint32_t site)
{
    struct study *study = evidence->study;
    bool is_placed = node->mpi && site != NO_INDEX && !site_is_unknown(&study->run.catalog, site);
    const struct source_frame *frame = is_placed ? study_resolve(study, site)->frames : NULL;
    const char *key =
        frame && frame->line
            ? pool_printf(&evidence->pool, "%u %u %s", node->name, frame->line, frame->file)
            : pool_printf(&evidence->pool, "%u %u", node->name, site);
    size_t known = evidence->calls.count;
    uint32_t index = map_index(&evidence->calls, key, strlen(key));
    if (index < known)
        return index;
    struct call_evidence *call = evidence_call(evidence, index);
    call->name = node->name;
    call->kind = kind_of(study_name(study, node->name)->text);
    call->ends_mpi = study_name(study, node->name)->starts_or_ends_mpi;
    call->knows_bytes = node->mpi != NULL;
    if (is_placed) {
        call->frame_count = node->mpi->frame_count;
        call->frames = (const void *)pool_copy(&evidence->pool, node->mpi->frames,
                                               call->frame_count * sizeof *call->frames);
    }
    return index;
}

static uint32_t call_of(struct evidence *evidence, const struct node *node)
{
    uint32_t key[] = {node->name, node->mpi ? node->mpi->frames[0] : NO_INDEX};
    uint32_t *number = map_get(&evidence->call_of_site, key, sizeof key);
    if (!*number)
        *number = add_call(evidence, node, key[1]) + 1;
    return *number - 1;
}

/* At least the length of the call that is still open. */
static double unfinished_s(const struct profile *profile, const struct node *node)
{
    double ticks = (double)node->ticks;
    uint64_t finished = 0;
    for (size_t i = 0; i < node->mpi->bucket_count; i++) {
        struct bucket_count count = node->mpi->histogram[i];
        finished += count.calls;
        ticks -= (double)count.calls *
                 fmin(duration_bucket_start(count.bucket + 1), (double)node->mpi->longest);
    }
    return finished + 1 == node->calls ? fmax(ticks, 0) / profile->process.ticks_per_second : 0;
}

static void add_mpi_node(struct gathering *gathering, const struct node *node, double ignored_s)
{
    const struct profile *profile = gathering->profile;
    const struct thread *thread = profile->threads.items;
    struct use added = {profile_seconds(profile, node->ticks) - ignored_s, node->calls,
                        node->mpi ? node->mpi->bytes_sent + node->mpi->bytes_received : 0};
    uint32_t call = call_of(gathering->evidence, node);
    enum call_kind kind = evidence_call(gathering->evidence, call)->kind;
    use(&gathering->calls, call, added);
    if (is_point_to_point(kind)) {
        gathering->rank.point_to_point_s += added.time_s;
        gathering->rank.point_to_point_calls += added.calls;
    }
    if (is_point_to_point(kind) || kind == CALL_ONE_SIDED)
        gathering->rank.point_to_point_bytes += added.bytes;
    if (node->mpi && (size_t)(node - thread->nodes) == thread->open_node) {
        gathering->rank.open_call = call;
        gathering->rank.stood_s = fmax(unfinished_s(profile, node) - ignored_s, 0);
    }
}

/* The untimed work before MPI_Init and after MPI_Finalize, if it is no more than any process has.
 */
static double start_and_exit_s(const struct gathering *gathering, const struct thread *thread)
{
    const struct profile *profile = gathering->profile;
    double ticks = (double)profile_measured_ticks(profile) - (double)profile->process.span_ticks;
    for (size_t i = 0; i < thread->node_count; i++)
        if (study_name(gathering->evidence->study, thread->nodes[i].name)->starts_or_ends_mpi)
            ticks -= (double)thread->nodes[i].ticks;
    if (!profile->process.span_ticks || ticks < 0 || ticks > (double)thread->nodes->own_ticks)
        return 0;
    return fmin(ticks / profile->process.ticks_per_second, LONGEST_START_AND_EXIT_S);
}

/* Of a node's own time, what says nothing about the program. */
static double time_to_ignore(const struct gathering *gathering, const struct thread *thread,
                             size_t node)
{
    const struct profile *profile = gathering->profile;
    double seconds = node == 0 ? start_and_exit_s(gathering, thread) : 0;
    if (node == thread->open_node)
        seconds +=
            fmax(profile_seconds(profile, profile->process.span_ticks) - gathering->end_s, 0);
    return fmin(seconds, profile_seconds(profile, thread->nodes[node].own_ticks));
}

static void note_io_caller(struct evidence *evidence, const struct thread *thread,
                           const struct node *node, double time_s)
{
    uint32_t index = map_find(&evidence->io, &node->name, sizeof node->name);
    struct io_evidence *io = index == NO_INDEX ? NULL : map_value(&evidence->io, index);
    if (io && node > thread->nodes && time_s > io->slowest_caller_s) {
        io->slowest_caller = thread->nodes[node->parent].name;
        io->slowest_caller_s = time_s;
    }
}

static void add_main_thread(struct gathering *gathering, const struct thread *thread)
{
    struct evidence *evidence = gathering->evidence;
    const struct profile *profile = gathering->profile;
    double run_s = profile_seconds(profile, profile_measured_ticks(profile));
    double outside_mpi_s = 0;
    bool *in_region = LIST_RESERVE(gathering->in_region, thread->node_count);
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        const struct name *name = study_name(evidence->study, node->name);
        double ignored_s = name->starts_or_ends_mpi ? 0 : time_to_ignore(gathering, thread, i);
        struct use own = {profile_seconds(profile, node->own_ticks) - ignored_s, node->calls, 0};
        in_region[i] = i > 0 && (name->is_openmp || in_region[node->parent]);
        run_s -= ignored_s;
        outside_mpi_s += node->visible && !node->in_mpi ? own.time_s : 0;
        note_io_caller(evidence, thread, node, own.time_s);
        if (name->starts_or_ends_mpi) {
            run_s -= thread->paths ? own.time_s : profile_seconds(profile, node->ticks);
            if (strcasestr(name->text, "finalize"))
                add_mpi_node(gathering, node, 0);
        } else if (name->is_mpi && node->visible && i > 0 && !thread->nodes[node->parent].in_mpi &&
                   strncmp(name->text, "MPI_", strlen("MPI_")) == 0) {
            add_mpi_node(gathering, node, ignored_s);
        } else if (is_work(evidence, node)) {
            use(&gathering->work, node->name, own);
            if (!in_region[i])
                use(&gathering->serial, node->name, own);
            gathering->rank.work_s += own.time_s;
        }
    }
    evidence->run_s = fmax(evidence->run_s, run_s);
    spread_add(&evidence->outside_mpi_s, outside_mpi_s, evidence->ranks.count);
}

/* Returns whether the thread is one of OpenMP's. */
static bool add_barriers(struct gathering *gathering, const struct thread *thread)
{
    const struct study *study = gathering->evidence->study;
    bool has_openmp = false;
    for (size_t i = 1; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        const struct name *name = study_name(study, node->name);
        has_openmp |= name->is_openmp;
        if (!name->is_openmp || strncmp(name->text, "omp barrier", strlen("omp barrier")) != 0)
            continue;
        uint32_t region = node->parent;
        while (region > 0 && !study_name(study, thread->nodes[region].name)->is_openmp)
            region = thread->nodes[region].parent;
        if (region > 0)
            use(&gathering->uneven, thread->nodes[region].name,
                (struct use){.time_s = profile_seconds(gathering->profile, node->own_ticks)});
    }
    return has_openmp;
}

static void add_io(struct gathering *gathering, const struct io_record *record)
{
    struct evidence *evidence = gathering->evidence;
    double time_s = profile_seconds(gathering->profile, record->ticks);
    uint32_t index = map_index(&evidence->io, &record->routine, sizeof record->routine);
    use(&gathering->io, index, (struct use){time_s, record->calls, record->bytes});
    struct io_evidence *io = map_value(&evidence->io, index);
    if (!io->slowest_file || time_s > io->slowest_file_s) {
        io->slowest_file = pool_copy(&evidence->pool, record->file, strlen(record->file));
        io->slowest_file_s = time_s;
    }
}

static double estimated_wait(const struct gathering *gathering, const struct call_evidence *call,
                             const struct use *calls)
{
    if (call->kind == CALL_OTHER || call->kind == CALL_ONE_SIDED)
        return 0;
    bool is_pairwise = is_point_to_point(call->kind);
    double steps = is_pairwise ? 1 : fmax(log2(gathering->evidence->study->run.size), 1);
    /* A fence, or a wait for requests, moves bytes that other calls are charged with. */
    uint64_t bytes = is_pairwise || call->kind == CALL_FENCE ? gathering->rank.point_to_point_bytes
                                                             : calls->bytes;
    return fmax(calls->time_s - steps * ((double)calls->calls * SLOW_LATENCY_S +
                                         (double)bytes / SLOW_BYTES_PER_S),
                0);
}

static void settle_timers(struct gathering *gathering, size_t team_size)
{
    struct evidence *evidence = gathering->evidence;
    size_t source = evidence->ranks.count;
    evidence->timers.count = evidence->study->run.catalog.names.count;
    struct timer_evidence *timers = LIST_RESERVE(evidence->timers, evidence->timers.count);
    uint32_t name;
    struct use taken;
    while (next_use(&gathering->work, &name, &taken)) {
        spread_add(&timers[name].work_s, taken.time_s, source);
        spread_add(&timers[name].calls, (double)taken.calls, source);
    }
    while (next_use(&gathering->serial, &name, &taken))
        if (team_size > 1)
            spread_add(&timers[name].idle_threads_s, taken.time_s * (1 - 1 / (double)team_size),
                       source);
    while (next_use(&gathering->uneven, &name, &taken))
        spread_add(&timers[name].uneven_s, taken.time_s / (double)team_size, source);
}

static void settle_calls(struct gathering *gathering)
{
    struct evidence *evidence = gathering->evidence;
    size_t source = evidence->ranks.count;
    uint32_t index;
    struct use taken;
    while (next_use(&gathering->calls, &index, &taken)) {
        struct call_evidence *call = evidence_call(evidence, index);
        spread_add(&call->time_s, taken.time_s, source);
        spread_add(&call->calls, (double)taken.calls, source);
        spread_add(&call->waited_s, estimated_wait(gathering, call, &taken), source);
        call->bytes += taken.bytes;
    }
    while (next_use(&gathering->io, &index, &taken)) {
        struct io_evidence *io = map_value(&evidence->io, index);
        spread_add(&io->time_s, taken.time_s, source);
        io->calls += taken.calls;
        io->bytes += taken.bytes;
    }
}

static void add_rank(struct gathering *gathering, const struct profile *profile, size_t position)
{
    struct evidence *evidence = gathering->evidence;
    gathering->profile = profile;
    gathering->rank = (struct rank_evidence){
        .rank = profile->rank, .host = profile->process.host, .position = position};
    for (size_t i = 0; i < profile->io.count; i++)
        add_io(gathering, &profile->io.items[i]);
    add_main_thread(gathering, profile->threads.items);
    size_t team_size = 0;
    for (size_t i = 0; i < profile->threads.count; i++)
        team_size += add_barriers(gathering, &profile->threads.items[i]);
    for (size_t i = 0; i < profile->stated_bytes.count; i++)
        gathering->rank.point_to_point_bytes += profile->stated_bytes.items[i].bytes;
    for (size_t i = 0; i < profile->flows.count; i++)
        gathering->rank.messages += profile->flows.items[i].traffic.messages;
    if (profile->process.status >= STATUS_NO_FINALIZE && profile->process.span_ticks)
        evidence->first_death_s =
            fmin(evidence->first_death_s, profile_seconds(profile, profile->process.span_ticks));
    evidence->has_trace |= attributes_find(&profile->attributes, "trace.clock") != NULL;
    spread_add(&evidence->work_s, gathering->rank.work_s, evidence->ranks.count);
    settle_timers(gathering, team_size);
    settle_calls(gathering);
    LIST_APPEND(evidence->ranks, gathering->rank);
}

static void gather_until(struct evidence *evidence, struct study *study, double end_s)
{
    *evidence = (struct evidence){.study = study,
                                  .first_death_s = INFINITY,
                                  .calls.value_size = sizeof(struct call_evidence),
                                  .call_of_site.value_size = sizeof(uint32_t),
                                  .io.value_size = sizeof(struct io_evidence),
                                  .blame.value_size = sizeof(double)};
    struct gathering gathering = {.evidence = evidence, .end_s = end_s};
    size_t position = 0, previous = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));
         previous = position)
        add_rank(&gathering, profile, previous);

    struct uses *all[] = {&gathering.work, &gathering.serial, &gathering.uneven, &gathering.calls,
                          &gathering.io};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->all.items);
        free(all[i]->used.items);
    }
    free(gathering.in_region.items);
}

/* Ranks that outlive another wait for it until the launcher ends them, which is no fault to mend.
 */
void evidence_gather(struct evidence *evidence, struct study *study)
{
    gather_until(evidence, study, INFINITY);
    double first_death_s = evidence->first_death_s;
    if (isfinite(first_death_s)) {
        evidence_free(evidence);
        gather_until(evidence, study, first_death_s);
    }
}

void evidence_free(struct evidence *evidence)
{
    free(evidence->ranks.items);
    free(evidence->timers.items);
    map_clear(&evidence->calls);
    map_clear(&evidence->call_of_site);
    map_clear(&evidence->io);
    map_clear(&evidence->blame);
    pool_free(&evidence->pool);
}
