#include "pprof/live/agents.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/format/monitor.h"
#include "pprof/util/folder.h"

#define MOST_AT_ONCE 256
#define PATIENCE_NS UINT64_C(5000000000)
#define POLL_MS 100
#define LARGEST_ANSWER ((size_t)1 << 30)

static bool is_loopback(const char *host)
{
    return strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
}

const char *contacts_add(struct contacts *contacts, const struct profile *profile, const char *host)
{
    const char *address = attributes_find(&profile->attributes, MONITOR_ATTRIBUTE);
    const char *port = address ? strrchr(address, ' ') : NULL;
    if (!port)
        return "out of reach from here; run pprof on that host, or start the job with --monitor";
    struct contact contact = {profile->rank,
                              pool_copy(&contacts->pool, address, (size_t)(port - address)),
                              pool_printf(&contacts->pool, "%s", port + 1)};
    struct utsname system = {0};
    uname(&system);
    if (is_loopback(contact.host) && strcmp(host, system.nodename) != 0)
        return "listening on loopback only; run pprof on that host, or start the job with "
               "--monitor-address all";
    LIST_APPEND(contacts->list, contact);
    return NULL;
}

void contacts_free(struct contacts *contacts)
{
    free(contacts->list.items);
    pool_free(&contacts->pool);
}

struct exchange {
    uint32_t rank;
    uint64_t last_progress;
    struct buffer answer;
};

/* The first `count` of the sockets and the exchanges go together. */
struct round {
    const char *request;
    answer_taker *take;
    void *context;
    struct pollfd sockets[MOST_AT_ONCE];
    struct exchange exchanges[MOST_AT_ONCE];
    size_t count;
    struct map addresses; /* a host, to its struct resolved */
    struct pool pool;
};

struct resolved {
    bool was_tried;
    struct addrinfo *found;
};

static const struct addrinfo *resolve(struct round *round, const char *host)
{
    struct resolved *resolved = map_get(&round->addresses, host, strlen(host));
    /* An agent that is announced by name listens on IPv4. */
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_family = strchr(host, ':') ? AF_INET6 : AF_INET};
    if (!resolved->was_tried && getaddrinfo(host, NULL, &hints, &resolved->found) != 0)
        resolved->found = NULL;
    resolved->was_tried = true;
    return resolved->found;
}

static void fail(struct round *round, uint32_t rank, const char *reason)
{
    round->take(round->context, rank, pool_printf(&round->pool, "not answering (%s)", reason),
                (struct cursor){0});
}

static void begin(struct round *round, const struct contact *contact)
{
    const struct addrinfo *found = resolve(round, contact->host);
    if (!found) {
        fail(round, contact->rank, "the host's name is unknown here");
        return;
    }
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    memcpy(&address, found->ai_addr, found->ai_addrlen);
    *(found->ai_family == AF_INET ? &address.v4.sin_port : &address.v6.sin6_port) =
        htons((uint16_t)strtoul(contact->port, NULL, 10));
    int file = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (file < 0 || (connect(file, &address.any, found->ai_addrlen) != 0 && errno != EINPROGRESS)) {
        fail(round, contact->rank, strerror(errno));
        if (file >= 0)
            close(file);
        return;
    }
    round->sockets[round->count] = (struct pollfd){file, POLLOUT, 0};
    round->exchanges[round->count++] =
        (struct exchange){contact->rank, clock_nanoseconds(CLOCK_MONOTONIC), {0}};
}

static void deliver(struct round *round, const struct exchange *exchange)
{
    const char *answer = buffer_text(&exchange->answer);
    size_t word = strlen(ANSWER_DONE);
    if (strncmp(answer, ANSWER_DONE, word) == 0)
        round->take(round->context, exchange->rank, NULL,
                    (struct cursor){(const unsigned char *)answer + word,
                                    (const unsigned char *)answer + exchange->answer.size, false});
    else if (strcmp(answer, ANSWER_REFUSED "\n") == 0)
        round->take(round->context, exchange->rank, "refusing the token in " TOKEN_FILE,
                    (struct cursor){0});
    else if (strcmp(answer, ANSWER_FAILED "\n") == 0)
        round->take(round->context, exchange->rank, CANNOT_OBEY, (struct cursor){0});
    else
        fail(round, exchange->rank, "the connection was closed");
}

/* Returns whether the exchange goes on. */
static bool advance(struct round *round, struct pollfd *socket, struct exchange *exchange)
{
    char block[65536];
    bool asks = socket->events == POLLOUT;
    ssize_t size = asks ? send(socket->fd, round->request, strlen(round->request), MSG_NOSIGNAL)
                        : recv(socket->fd, block, sizeof block, 0);
    if (size < 0 && errno == EAGAIN)
        return true;
    if (size < 0 || exchange->answer.size > LARGEST_ANSWER || exchange->answer.failed) {
        fail(round, exchange->rank, size < 0 ? strerror(errno) : "the answer is too large");
        return false;
    }
    socket->events = POLLIN;
    if (!asks && size == 0)
        deliver(round, exchange);
    else if (!asks)
        buffer_append(&exchange->answer, block, (size_t)size);
    exchange->last_progress = clock_nanoseconds(CLOCK_MONOTONIC);
    return size > 0;
}

static void advance_all(struct round *round)
{
    poll(round->sockets, round->count, POLL_MS);
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    for (size_t i = round->count; i-- > 0;) {
        struct exchange *exchange = &round->exchanges[i];
        if (round->sockets[i].revents ? advance(round, &round->sockets[i], exchange)
                                      : now - exchange->last_progress < PATIENCE_NS)
            continue;
        if (!round->sockets[i].revents)
            fail(round, exchange->rank, "timed out");
        close(round->sockets[i].fd);
        buffer_free(&exchange->answer);
        round->sockets[i] = round->sockets[--round->count];
        *exchange = round->exchanges[round->count];
    }
}

/* Returns NULL, or why there is no request. */
static const char *compose(struct round *round, const char *folder, const char *command)
{
    struct buffer token = {0};
    const char *path = folder_join(folder, TOKEN_FILE, &round->pool), *problem = NULL;
    if (!buffer_append_file(&token, path, 4096))
        problem = pool_printf(&round->pool, "out of reach without %s (%s)", path, strerror(errno));
    round->request =
        pool_printf(&round->pool, "%.*s %s\n", (int)strcspn(buffer_text(&token), "\r\n "),
                    buffer_text(&token), command);
    buffer_free(&token);
    return problem;
}

void agents_ask(const struct contacts *contacts, const char *folder, const char *command,
                answer_taker *take, void *context)
{
    struct round round = {
        .take = take, .context = context, .addresses.value_size = sizeof(struct resolved)};
    const char *problem = contacts->list.count ? compose(&round, folder, command) : NULL;
    for (size_t next = 0; next < contacts->list.count || round.count > 0;) {
        if (problem)
            take(context, contacts->list.items[next++].rank, problem, (struct cursor){0});
        else if (next < contacts->list.count && round.count < MOST_AT_ONCE)
            begin(&round, &contacts->list.items[next++]);
        else
            advance_all(&round);
    }
    for (size_t i = 0; i < round.addresses.count; i++) {
        const struct resolved *resolved = map_value(&round.addresses, i);
        if (resolved->found)
            freeaddrinfo(resolved->found);
    }
    map_clear(&round.addresses);
    pool_free(&round.pool);
}
