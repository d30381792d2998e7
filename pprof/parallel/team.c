#include "pprof/parallel/team.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/launcher.h"
#include "lib/format/encode.h"
#include "pprof/parallel/crew.h"
#include "pprof/parallel/trial.h"

#define MOST_THREADS_UNASKED 64
#define SECONDS_TO_MEET 30
#define PROCESSES_FOR_A_SECOND_MORE 20
#define SHORTEST_PAUSE_US 20
#define LONGEST_PAUSE_US 1000
/* In a letter, in place of the number of a block. */
#define ORDERS UINT64_MAX

static struct teammate self = {.threads = 1};
static struct teammate *members = &self;
static size_t member_count = 1;
static const struct link *mpi; /* NULL while this process is alone */

long team_longer_pause(long microseconds)
{
    long longer = microseconds + SHORTEST_PAUSE_US;
    return longer < LONGEST_PAUSE_US ? longer : LONGEST_PAUSE_US;
}

static void post(size_t process, struct buffer *content)
{
    if (content->failed || !mpi->send((struct letter){(int)process, content->bytes, content->size}))
        out_of_memory();
    *content = (struct buffer){0};
}

static bool collect(size_t *process, struct buffer *content)
{
    struct letter letter;
    if (!mpi->receive(&letter))
        out_of_memory();
    *process = (size_t)letter.process;
    *content =
        (struct buffer){.bytes = letter.bytes, .size = letter.size, .capacity = letter.size + 1};
    return letter.bytes != NULL;
}

static void post_number(size_t process, uint64_t number)
{
    struct buffer content = {0};
    encode_uint(&content, number);
    post(process, &content);
}

static uint64_t await_number(size_t *process)
{
    struct buffer content;
    for (long pause = 0; !collect(process, &content); pause = team_longer_pause(pause))
        usleep((useconds_t)pause);
    struct cursor in = buffer_cursor(&content);
    uint64_t number = decode_uint(&in);
    buffer_free(&content);
    return number;
}

static size_t threads_for(const struct team_request *request, int sharers)
{
    if (request->threads)
        return request->threads < MOST_THREADS ? request->threads : MOST_THREADS;
    cpu_set_t allowed;
    long cores = sysconf(_SC_NPROCESSORS_ONLN) / (sharers > 1 ? sharers : 1);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < cores)
        cores = CPU_COUNT(&allowed);
    return cores < 1 ? 1 : cores < MOST_THREADS_UNASKED ? (size_t)cores : MOST_THREADS_UNASKED;
}

/* False on a process that has another command than the lead. */
static bool introduce(const struct team_request *request)
{
    size_t process;
    self.threads = threads_for(request, launcher()->local_ranks);
    if (request->launch.process > 0) {
        bool agrees = await_number(&process) == request->command;
        post_number(0, agrees ? self.threads : 0);
        return agrees;
    }
    member_count = (size_t)request->launch.processes;
    members = allocate(member_count, sizeof *members);
    members[0] = self;
    for (size_t i = 1; i < member_count; i++)
        post_number(i, request->command);
    for (size_t i = 1; i < member_count; i++) {
        size_t threads = await_number(&process);
        members[process].threads = threads;
    }
    return true;
}

/* NULL, or why the processes cannot work together. */
static const char *meet(const struct team_request *request, enum team_role *role, struct pool *pool)
{
    const struct launch *launch = &request->launch;
    if (!launch->direct)
        return "a script or program started it, rather than mpiexec";
    if (!launch->abi)
        return "it needs the mpiexec of MPICH or Open MPI to share the work";
    struct trial trial;
    const char *problem = trial_begin(
        &trial, SECONDS_TO_MEET + launch->processes / PROCESSES_FOR_A_SECOND_MORE, pool);
    if (problem)
        return problem;
    mpi = launch_load_link(launch, &problem, pool);
    if (!mpi)
        trial_fail(&trial, problem);
    int process, processes;
    mpi->start(&process, &processes);
    if (process != launch->process || processes != launch->processes) {
        mpi->finish();
        trial_fail(&trial, "this mpiexec is not of the MPI that profmpi was built for");
    }
    *role = introduce(request) && process > 0 ? ROLE_SERVE : ROLE_LEAD;
    trial_pass(&trial);
    if (*role == ROLE_LEAD && process > 0)
        team_disband();
    return NULL;
}

enum team_role team_form(const struct team_request *request, struct messages *messages)
{
    const struct launch *launch = &request->launch;
    enum team_role role = launch->process == 0 ? ROLE_LEAD : ROLE_IDLE;
    self.threads = threads_for(request, 1);
    struct pool pool = {0};
    const char *problem = launch->processes > 1 ? meet(request, &role, &pool) : NULL;
    if (problem && role == ROLE_LEAD && launch->direct)
        messages_add(messages, SEVERITY_NOTE, "the first of %d processes worked alone: %s",
                     launch->processes, problem);
    /* The script may have meant this rank alone to report, and silence would hide that it has not.
     */
    if (role == ROLE_IDLE && !launch->direct)
        messages_add(messages, SEVERITY_NOTE,
                     "process %d of a parallel job leaves this to process 0, unless given --alone",
                     launch->process);
    pool_free(&pool);
    return role;
}

static struct errand *unpack(const struct buffer *letter, const struct job *const *jobs)
{
    struct errand *errand = allocate(1, sizeof *errand);
    struct cursor in = buffer_cursor(letter);
    errand->block = decode_uint(&in);
    struct cursor name = decode_bytes(&in);
    for (; *jobs; jobs++)
        if (strlen((*jobs)->name) == cursor_left(&name) &&
            memcmp((*jobs)->name, name.at, cursor_left(&name)) == 0)
            errand->job = *jobs;
    buffer_append(&errand->task, in.at, cursor_left(&in));
    return errand;
}

static void send_back(struct errand *errand)
{
    struct buffer letter = {0};
    bool accepted = errand->accepted && errand->result.size < LINK_LARGEST_MESSAGE;
    encode_uint(&letter, errand->block);
    encode_uint(&letter, accepted);
    buffer_append(&letter, errand->result.bytes, accepted ? errand->result.size : 0);
    post(0, &letter);
    errand_free(errand);
    free(errand);
}

static bool take_orders(const struct buffer *letter, struct buffer *orders)
{
    struct cursor in = buffer_cursor(letter);
    if (decode_uint(&in) != ORDERS)
        return false;
    buffer_append(orders, in.at, cursor_left(&in));
    return true;
}

void team_give_orders(const struct buffer *orders)
{
    for (size_t i = 1; i < member_count; i++) {
        if (!members[i].threads)
            continue;
        struct buffer letter = {0};
        encode_uint(&letter, ORDERS);
        buffer_append(&letter, orders->bytes, orders->size);
        post(i, &letter);
    }
}

void team_leave(void)
{
    mpi = NULL;
    members = &self;
    member_count = 1;
}

struct buffer team_serve(const struct job *const *jobs, void *context)
{
    struct crew crew;
    crew_start(&crew, self.threads, context);
    struct buffer orders = {0};
    long pause = 0;
    for (bool dismissed = false; !dismissed;) {
        size_t lead;
        struct buffer letter;
        bool arrived = collect(&lead, &letter);
        dismissed = arrived && (letter.size == 0 || take_orders(&letter, &orders));
        if (arrived && !dismissed)
            crew_give(&crew, unpack(&letter, jobs));
        buffer_free(&letter);
        struct errand *finished = crew_take(&crew, arrived ? 0 : pause);
        pause = arrived || finished ? 0 : team_longer_pause(pause);
        if (finished)
            send_back(finished);
    }
    crew_stop(&crew);
    return orders;
}

void team_disband(void)
{
    if (!mpi)
        return;
    for (size_t i = 1; i < member_count; i++)
        if (members[i].threads)
            post(i, &(struct buffer){0});
    struct trial trial;
    trial_silence(&trial);
    mpi->finish();
    trial_restore(&trial);
    mpi = NULL;
    if (members != &self)
        free(members);
    members = &self;
    member_count = 1;
}

struct teammate *team_members(size_t *count)
{
    *count = member_count;
    return members;
}

void team_send(size_t process, const struct errand *errand)
{
    struct buffer letter = {0};
    encode_uint(&letter, errand->block);
    /* With no name, the errand is refused. */
    bool fits = errand->task.size < LINK_LARGEST_MESSAGE;
    encode_text(&letter, fits ? errand->job->name : "");
    buffer_append(&letter, errand->task.bytes, fits ? errand->task.size : 0);
    post(process, &letter);
}

bool team_receive(size_t *process, struct errand *errand)
{
    struct buffer letter;
    if (!collect(process, &letter))
        return false;
    struct cursor in = buffer_cursor(&letter);
    *errand = (struct errand){.block = decode_uint(&in), .result = letter};
    errand->accepted = decode_uint(&in);
    errand->result.size = cursor_left(&in);
    memmove(errand->result.bytes, in.at, errand->result.size + 1);
    return true;
}
