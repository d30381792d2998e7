#include "pprof/view/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/parallel/team.h"
#include "pprof/view/routes.h"

#define MOST_CHILDREN 6
#define READ_SIZE 65536

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* The others would gain little from more processes, and could then not be cancelled. */
static const char *const shared_reports[] = {
    "flat", "callpath", "summary",  "groups",      "phases",    "nodes", "mpi",     "comm",
    "io",   "events",   "messages", "collectives", "transfers", "waits", "critical"};

/* Held while a pipe has an end that only its own child may inherit. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t free_places;
static bool has_team;

/* The one request at a time that the main thread is given. */
static struct {
    pthread_mutex_t turn;
    sem_t rung, done;
    _Atomic bool is_closed;
    struct served *served;
    const struct request *_Atomic request;
    struct reply answer;
} desk = {.turn = PTHREAD_MUTEX_INITIALIZER};

static bool has_hung_up(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static _Noreturn void answer_as_child(struct served *served, const struct request *request, int out)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    team_leave();
    /* Without a terminal there, no progress is drawn. */
    int nowhere = isatty(STDERR_FILENO) ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    struct reply answer = routes_answer(served, request);
    /* The status comes last, so that it proves the body whole. */
    WIRE_PUT(&answer.body, answer.status);
    _exit(answer.body.failed || !write_all(out, answer.body.bytes, answer.body.size));
}

/* False if the client hung up first. */
static bool read_to_end(int in, int socket, struct buffer *bytes)
{
    for (char piece[READ_SIZE];;) {
        struct pollfd files[] = {{.fd = in, .events = POLLIN}, {.fd = socket, .events = POLLRDHUP}};
        if (poll(files, COUNT_OF(files), -1) < 0)
            continue;
        if (files[1].revents)
            return false;
        ssize_t size = read(in, piece, sizeof piece);
        if (size <= 0)
            return size == 0;
        buffer_append(bytes, piece, (size_t)size);
    }
}

static struct reply ask_child(struct served *served, const struct request *request, int socket)
{
    int ends[2] = {-1, -1}, status = 0;
    pthread_mutex_lock(&fork_lock);
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        answer_as_child(served, request, ends[1]);
    close(ends[1]);
    pthread_mutex_unlock(&fork_lock);

    struct reply answer = {0};
    if (child > 0 && !read_to_end(ends[0], socket, &answer.body))
        kill(child, SIGKILL);
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (child > 0 && status == 0 && !answer.body.failed &&
        answer.body.size > sizeof answer.status) {
        answer.body.size -= sizeof answer.status;
        memcpy(&answer.status, answer.body.bytes + answer.body.size, sizeof answer.status);
        return answer;
    }
    buffer_free(&answer.body);
    return reply_refusal(HTTP_FAILED,
                         child < 0 ? "the server cannot start a process; close other programs"
                                   : "the analysis ended early, perhaps for lack of memory; "
                                     "choose fewer ranks or a shorter window");
}

static struct reply ask_main_thread(struct served *served, const struct request *request,
                                    int socket)
{
    pthread_mutex_lock(&desk.turn);
    struct reply answer = {0};
    if (!desk.is_closed && !has_hung_up(socket)) {
        desk.served = served;
        desk.request = request;
        sem_post(&desk.rung);
        wait_for(&desk.done);
        answer = desk.answer;
    }
    pthread_mutex_unlock(&desk.turn);
    return answer.status ? answer : reply_refusal(HTTP_FAILED, "the server is stopping");
}

static bool is_shared(const struct request *request)
{
    for (size_t i = 0; request_is_for_report(request) && i < COUNT_OF(shared_reports); i++)
        if (strcmp(request->route + strlen(REPORT_ROUTE), shared_reports[i]) == 0)
            return true;
    return false;
}

struct reply workers_answer(struct served *served, const struct request *request, int socket)
{
    if (has_team && is_shared(request))
        return ask_main_thread(served, request, socket);
    wait_for(&free_places);
    struct reply answer = ask_child(served, request, socket);
    sem_post(&free_places);
    return answer;
}

static void stop(int number)
{
    /* A second signal does not wait for a report to finish. */
    signal(number, SIG_DFL);
    desk.is_closed = true;
    sem_post(&desk.rung);
}

void workers_prepare(void)
{
    size_t processes;
    team_members(&processes);
    has_team = processes > 1;
    sem_init(&free_places, 0, MOST_CHILDREN);
    sem_init(&desk.rung, 0, 0);
    sem_init(&desk.done, 0, 0);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (signal(stop_signals[i], stop) == SIG_IGN && stop_signals[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN);
}

void workers_run_until_stopped(void)
{
    while (!desk.is_closed) {
        wait_for(&desk.rung);
        const struct request *request = atomic_exchange(&desk.request, NULL);
        if (request) {
            desk.answer = routes_answer(desk.served, request);
            sem_post(&desk.done);
        }
    }
    /* For a request that came in as the desk closed. */
    while (pthread_mutex_trylock(&desk.turn) != 0) {
        if (atomic_exchange(&desk.request, NULL)) {
            desk.answer = (struct reply){0};
            sem_post(&desk.done);
        }
        usleep(1000);
    }
    pthread_mutex_unlock(&desk.turn);
}
