#include "lib/output/agent.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/host_load.h"
#include "lib/base/sanitizer.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/image/snapshot.h"
#include "lib/output/control.h"
#include "lib/output/listener.h"
#include "lib/output/own_thread.h"

#define MOST_CLIENTS 16
#define CLIENT_LIMIT_NS UINT64_C(10000000000)
#define POLL_MS 1000
/* After each round, so that a flood of connections cannot take the core from the program. */
#define REST_MS 2

struct client {
    uint64_t arrived;
    size_t received, sent;
    struct buffer answer;
    int socket;
    bool is_open;
    char request[TOKEN_LENGTH + 1 + COMMAND_SIZE];
};

static struct client clients[MOST_CLIENTS];
static char token[TOKEN_LENGTH + 1];
static int listener = -1;
static ino_t listener_inode;
static pthread_t agent;
static _Atomic bool is_running, must_stop;

static void drop(struct client *client)
{
    if (client->is_open)
        close(client->socket);
    buffer_free(&client->answer);
    client->is_open = false;
}

/* Takes the same time wherever the first difference is. */
static bool has_token(const struct client *client)
{
    unsigned difference = client->request[TOKEN_LENGTH] != ' ';
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= (unsigned char)(client->request[i] ^ token[i]);
    return difference == 0;
}

static void answer(struct client *client)
{
    const char *command = client->request + TOKEN_LENGTH + 1;
    if (!has_token(client) || strlen(client->request) <= TOKEN_LENGTH) {
        buffer_append_text(&client->answer, ANSWER_REFUSED "\n");
    } else if (strcmp(command, COMMAND_SNAPSHOT) == 0) {
        const struct process_record *process = &database()->process;
        struct view view = view_of_own(database());
        struct host_load load = host_load();
        buffer_printf(&client->answer,
                      ANSWER_DONE " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                      load.busy_ticks, load.all_ticks, load.memory, load.available_memory);
        snapshot_profile(&client->answer, &view,
                         (struct stamp){process->sequence + 1, process->status, process->code});
    } else {
        buffer_append_text(&client->answer,
                           control_obey(command) ? ANSWER_DONE "\n" : ANSWER_FAILED "\n");
    }
}

/* These two return whether the client stays. */
static bool read_request(struct client *client)
{
    ssize_t got = recv(client->socket, client->request + client->received,
                       sizeof client->request - client->received, 0);
    if (got <= 0)
        return got < 0 && errno == EAGAIN;
    client->received += (size_t)got;
    char *end = memchr(client->request, '\n', client->received);
    if (!end)
        return client->received < sizeof client->request;
    *end = '\0';
    answer(client);
    return !client->answer.failed;
}

static bool send_answer(struct client *client)
{
    ssize_t sent = send(client->socket, client->answer.bytes + client->sent,
                        client->answer.size - client->sent, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN;
    client->sent += (size_t)sent;
    return client->sent < client->answer.size;
}

/* A free place, else that of the oldest client, rather one that has not asked anything yet. */
static struct client *place_for_newcomer(void)
{
    struct client *chosen = clients;
    for (struct client *client = clients; client < clients + MOST_CLIENTS && chosen->is_open;
         client++) {
        bool has_asked = client->answer.size > 0, chosen_has_asked = chosen->answer.size > 0;
        if (!client->is_open ||
            (has_asked == chosen_has_asked ? client->arrived < chosen->arrived : !has_asked))
            chosen = client;
    }
    return chosen;
}

static void admit(uint64_t now)
{
    int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0)
        return;
    struct client *client = place_for_newcomer();
    drop(client);
    *client =
        (struct client){.is_open = true, .socket = socket, .arrived = now, .answer.paged = true};
}

/* The program may have closed it and reused the number. */
static bool listener_is_ours(void)
{
    struct stat status;
    return fstat(listener, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == listener_inode;
}

static bool serve_round(void)
{
    struct pollfd sockets[MOST_CLIENTS + 1];
    for (size_t i = 0; i < MOST_CLIENTS; i++)
        sockets[i] = (struct pollfd){clients[i].is_open ? clients[i].socket : -1,
                                     clients[i].answer.size ? POLLOUT : POLLIN, 0};
    sockets[MOST_CLIENTS] = (struct pollfd){listener, POLLIN, 0};
    bool is_busy = poll(sockets, LENGTH_OF(sockets), POLL_MS) != 0;
    if (must_stop || !listener_is_ours())
        return false;
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        struct client *client = &clients[i];
        bool stays = now - client->arrived < CLIENT_LIMIT_NS;
        if (stays && sockets[i].revents && !client->answer.size)
            stays = read_request(client);
        if (stays && sockets[i].revents && client->answer.size)
            stays = send_answer(client);
        if (!stays)
            drop(client);
    }
    if (sockets[MOST_CLIENTS].revents)
        admit(now);
    if (is_busy)
        sleep_milliseconds(REST_MS);
    return true;
}

static void *serve(void *unused)
{
    step_aside();
    prctl(PR_SET_NAME, "profmpi-agent");
    hide_from_sanitizer(true);
    while (serve_round())
        continue;
    hide_from_sanitizer(false);
    if (!must_stop)
        note("the monitor is off: the program closed its socket");
    is_running = false;
    return unused;
}

static void close_in_child(void)
{
    if (!is_running || !listener_is_ours())
        return;
    close(listener);
    for (size_t i = 0; i < MOST_CLIENTS; i++)
        if (clients[i].is_open)
            close(clients[i].socket);
}

static bool start(const char *announcement)
{
    static struct arena arena;
    struct stat status;
    fstat(listener, &status);
    listener_inode = status.st_ino;
    is_running = true;
    int error = own_thread_create(&agent, serve);
    if (error) {
        is_running = false;
        close(listener);
        note("the monitor is off: cannot start a thread (%s)", strerror(error));
        return false;
    }
    pthread_atfork(NULL, NULL, close_in_child);
    database()->process.monitor = arena_copy_text(&arena, announcement);
    return true;
}

bool agent_keep_up(void)
{
    static char served_folder[PATH_MAX];
    const char *folder = database()->process.folder;
    if (!process_settings()->monitor || !folder || strcmp(folder, served_folder) == 0)
        return false;
    *(char *)mempcpy(served_folder, folder, strlen(folder)) = '\0';
    /* A provisional folder has given way to the job's, which has another token. */
    agent_stop();
    char announcement[ANNOUNCEMENT_SIZE];
    return token_fetch(token, folder) &&
           (listener = listener_open(process_settings()->monitor_address, announcement)) >= 0 &&
           start(announcement);
}

bool agent_is_running(void)
{
    return is_running;
}

void agent_stop(void)
{
    if (!is_running)
        return;
    must_stop = true;
    bool is_ours = listener_is_ours();
    if (is_ours)
        shutdown(listener, SHUT_RDWR);
    pthread_join(agent, NULL);
    must_stop = false;
    for (size_t i = 0; is_ours && i < MOST_CLIENTS; i++)
        drop(&clients[i]);
    if (is_ours)
        close(listener);
}
