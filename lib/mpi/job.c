#include "lib/mpi/job.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/clock.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/core/modules.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/mpi/clocks.h"
#include "lib/mpi/communicators.h"
#include "lib/mpi/datatypes.h"
#include "lib/mpi/presence.h"
#include "lib/mpi/spawn.h"
#include "lib/output/run.h"
#include "lib/output/span.h"
#include "lib/trace/switches.h"

#define PATIENCE_S 10
#define LONGEST_STAGGER_S 600

/* What rank 0 tells the others. */
struct briefing {
    struct settings settings;
    char folder[PATH_MAX];
};

bool mpi_is_threaded = true;
bool mpi_is_traced;

static enum {
    WORLD_UNUSED,
    WORLD_RUNNING,
    WORLD_ENDED
} world_state;
static int own_rank;
static MPI_Comm our_comm;
static bool uses_collectives;
static _Atomic int session_count;

int job_rank(void)
{
    return own_rank;
}

static void describe(struct job_description *job)
{
    own_rank = job->rank;
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int major = 0, minor = 0;
    PMPI_Get_version(&major, &minor);
    PMPI_Get_library_version(library, &(int){0});
    snprintf(job->mpi_version, sizeof job->mpi_version, "%d.%d", major, minor);
    snprintf(job->mpi_library, sizeof job->mpi_library, "%.*s", (int)strcspn(library, "\n"),
             library);
    for (char *tab = job->mpi_library; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    run_describe(job);
    datatypes_learn_predefined();
}

void job_will_start(void)
{
    if (world_state != WORLD_UNUSED)
        return;
    int saved_errno = errno;
    run_await_mpi();
    /* Rank 0 may turn measuring on, and then this call belongs to the profile. */
    process_measure_provisionally();
    modules_set_role((const void *)PMPI_Init, MODULE_MPI);
    if (process_settings()->collectives)
        presence_announce();
    errno = saved_errno;
}

static void follow_rank_0(int rank)
{
    static struct briefing briefing;
    PMPI_Comm_set_errhandler(our_comm, MPI_ERRORS_RETURN);
    briefing.settings = *process_settings();
    if (rank == 0) {
        run_create();
        snprintf(briefing.folder, sizeof briefing.folder, "%s", run_folder());
    }
    PMPI_Bcast(&briefing, sizeof briefing, MPI_BYTE, 0, our_comm);
    if (rank != 0)
        run_adopt(briefing.folder);
    process_adopt_settings(&briefing.settings);
    if (briefing.settings.trace)
        clocks_compare(our_comm);
}

static void write_together(void)
{
    if (process_settings()->trace)
        clocks_compare(our_comm);
    uint64_t size = run_prepare_slot(), end = 0;
    if (PMPI_Scan(&size, &end, 1, MPI_UINT64_T, MPI_SUM, our_comm) == MPI_SUCCESS)
        run_fill_slot(end - size);
    else
        run_write(STATUS_FINALIZING, 0);
    PMPI_Comm_free(&our_comm);
}

static void stop_if_unused(void)
{
    if (world_state == WORLD_RUNNING || session_count > 0)
        return;
    span_ends();
    communicators_stop();
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first of all, ours last. So this follows the
 * program's own clean-up, which may still need other ranks, and happens even after PMPI_Finalize.
 */
static int world_ends(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)value, (void)unused;
    int saved_errno = errno;
    world_state = WORLD_ENDED;
    stop_if_unused();
    if (uses_collectives)
        write_together();
    else
        run_write(STATUS_FINALIZING, 0);
    errno = saved_errno;
    return MPI_SUCCESS;
}

/* Giving up is no option: a rank that is merely late would then wait for ever. Nobody knows which
 * ranks are here to speak, so the higher ones wait longer before they do. */
static void wait_for_all_ranks(int rank)
{
    MPI_Request barrier;
    uint64_t started = clock_nanoseconds(CLOCK_MONOTONIC);
    uint64_t patience =
        PATIENCE_S + (uint64_t)(rank < LONGEST_STAGGER_S ? rank : LONGEST_STAGGER_S);
    int done = PMPI_Ibarrier(MPI_COMM_WORLD, &barrier) != MPI_SUCCESS;
    while (!done && PMPI_Test(&barrier, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS) {
        if (clock_nanoseconds(CLOCK_MONOTONIC) - started < patience * SECOND)
            continue;
        message("rank %d is still waiting in MPI_Init for the other ranks. If some are not "
                "profiled the job hangs here: give all that are profiled --no-collectives, or "
                "PROFMPI_COLLECTIVES=off",
                rank);
        done = 1;
        PMPI_Wait(&barrier, MPI_STATUS_IGNORE);
    }
}

static bool all_ranks_answer(int rank, int ranks)
{
    if (ranks == 1 && launcher()->ranks > 1) {
        note("%d processes were started, but each is an MPI job of its own: use the launcher of "
             "the MPI that the program was built with",
             launcher()->ranks);
        return false;
    }
    if (!process_settings()->collectives)
        return false;
    if (presence_is_partial()) {
        note("only some ranks are profiled, so each one uses its own settings");
        return false;
    }
    wait_for_all_ranks(rank);
    return true;
}

void job_started(int result)
{
    if (result != MPI_SUCCESS || world_state != WORLD_UNUSED)
        return;
    int saved_errno = errno, thread_level = MPI_THREAD_MULTIPLE, key;
    world_state = WORLD_RUNNING;
    PMPI_Query_thread(&thread_level);
    mpi_is_threaded = thread_level == MPI_THREAD_MULTIPLE || session_count > 0;
    struct job_description job = {0};
    PMPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    spawn_find_parent(job.parent);
    describe(&job);

    uses_collectives = all_ranks_answer(job.rank, job.ranks) &&
                       PMPI_Comm_dup(MPI_COMM_WORLD, &our_comm) == MPI_SUCCESS;
    presence_withdraw();
    if (uses_collectives) {
        follow_rank_0(job.rank);
    } else {
        run_join();
        process_adopt_settings(process_settings());
    }
    mpi_is_traced = trace_plan() != NULL;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, world_ends, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
    span_begins();
    errno = saved_errno;
}

void job_will_end(void)
{
    if (session_count == 0)
        span_ends();
}

void job_will_abort(int code)
{
    run_write(STATUS_ABORTED, code);
}

#ifdef HAVE_SESSIONS
/* Weak, so that the set still loads with an older library of the same ABI. */
#pragma weak PMPI_Group_from_session_pset

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct open_session {
    MPI_Session handle;
    struct open_session *next;
} * open_sessions;

static struct open_session **link_to(MPI_Session session)
{
    struct open_session **link = &open_sessions;
    while (*link && (*link)->handle != session)
        link = &(*link)->next;
    return link;
}

static MPI_Group session_world_group(void)
{
    MPI_Group group = MPI_GROUP_NULL;
    pthread_mutex_lock(&lock);
    if (open_sessions)
        PMPI_Group_from_session_pset(open_sessions->handle, "mpi://WORLD", &group);
    pthread_mutex_unlock(&lock);
    return group;
}

/* Starting a session is not collective, so these ranks never talk to each other. */
void session_started(MPI_Session session)
{
    pthread_mutex_lock(&lock);
    struct open_session **link = link_to(session);
    bool is_first = false;
    if (!*link && (*link = calloc(1, sizeof **link))) {
        (*link)->handle = session;
        is_first = session_count++ == 0 && world_state != WORLD_RUNNING;
    }
    pthread_mutex_unlock(&lock);
    mpi_is_threaded = true;
    if (!is_first)
        return;
    struct job_description job = {.ranks = 1};
    MPI_Group group = session_world_group();
    if (group != MPI_GROUP_NULL) {
        PMPI_Group_rank(group, &job.rank);
        PMPI_Group_size(group, &job.ranks);
        PMPI_Group_free(&group);
    }
    modules_set_role((const void *)PMPI_Init, MODULE_MPI);
    describe(&job);
    run_join();
    mpi_is_traced = trace_plan() != NULL;
    span_begins();
}

void session_will_end(struct handles session)
{
    if (!session.values)
        return;
    pthread_mutex_lock(&lock);
    struct open_session **link = link_to(HANDLE_AT(Session, session, 0)), *ending = *link;
    if (ending)
        *link = ending->next;
    bool is_last = ending && --session_count == 0 && world_state != WORLD_RUNNING;
    pthread_mutex_unlock(&lock);
    free(ending);
    if (is_last) {
        stop_if_unused();
        run_write(STATUS_FINALIZING, 0);
    }
}
#else
static MPI_Group session_world_group(void)
{
    return MPI_GROUP_NULL;
}
#endif

MPI_Group job_world_group(void)
{
    /* Without a session, MPI is running even if its start was hidden from us. */
    if (session_count > 0 && world_state != WORLD_RUNNING)
        return session_world_group();
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &group);
    return group;
}
