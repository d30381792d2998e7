#include "pprof/view/server.h"

#include "config.h"

#ifdef HAVE_MICROHTTPD
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "pprof/view/page.h"
#include "pprof/view/workers.h"

#define API "/api/"
#define MOST_CONNECTIONS 128
#define IDLE_TIMEOUT_S 30

#define MHD_FUNCTIONS(X)                                                                           \
    X(MHD_start_daemon)                                                                            \
    X(MHD_stop_daemon)                                                                             \
    X(MHD_lookup_connection_value)                                                                 \
    X(MHD_get_connection_info)                                                                     \
    X(MHD_set_connection_option)                                                                   \
    X(MHD_create_response_from_buffer)                                                             \
    X(MHD_add_response_header)                                                                     \
    X(MHD_queue_response)                                                                          \
    X(MHD_destroy_response)

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    MHD_FUNCTIONS(DECLARE)
} mhd;

/* On demand, as it brings a TLS library with it. */
static bool load(struct messages *messages)
{
    void *library = dlopen(MICROHTTPD_SONAME, RTLD_LAZY);
    bool found = library != NULL;
#define FIND(name) found = found && (mhd.name = (__typeof__(mhd.name))dlsym(library, #name));
    MHD_FUNCTIONS(FIND)
    return found ||
           FAIL(messages,
                "cannot load libmicrohttpd (%s); install libmicrohttpd-dev, or use `pprof export "
                "--to html`",
                dlerror());
}

/* Another site's name may be made to lead here, but its pages then send that name. The port is
 * free, since a tunnel may have another at its near end. */
static bool is_loopback_name(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

/* Its time does not tell how much of a guess was right. */
static bool is_token(const struct server *server, const char *guess)
{
    if (!guess || strlen(guess) != TOKEN_DIGITS)
        return false;
    volatile unsigned differences = 0;
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        differences |= (unsigned char)(guess[i] ^ server->token[i]);
    return differences == 0;
}

static enum MHD_Result respond(const struct server *server, struct MHD_Connection *connection,
                               struct reply answer, const char *type)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy", server->policy},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    struct MHD_Response *response = mhd.MHD_create_response_from_buffer(
        answer.body.size, answer.body.bytes, MHD_RESPMEM_MUST_COPY);
    buffer_free(&answer.body);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        mhd.MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = mhd.MHD_queue_response(connection, answer.status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

static struct reply answer_api(const struct server *server, struct MHD_Connection *connection,
                               const char *text)
{
    struct request request;
    request_parse(&request, text);
    int socket =
        mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    /* An analysis may take longer than a stranger is allowed to idle. */
    mhd.MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    struct reply answer = workers_answer(server->served, &request, socket);
    request_free(&request);
    return answer;
}

static struct reply answer_for(const struct server *server, struct MHD_Connection *connection,
                               const char *method, const struct request *request, bool is_sound)
{
    if (!is_loopback_name(mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return reply_refusal(HTTP_FORBIDDEN, "this server answers only as localhost or 127.0.0.1");
    if (!is_token(server, request_value(request, "token")))
        return reply_refusal(HTTP_FORBIDDEN,
                             "the token is missing or wrong; open the address that pprof printed");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return reply_refusal(HTTP_BAD_METHOD, "only GET is served");
    if (!is_sound)
        return reply_refusal(HTTP_BAD_REQUEST, "the address has a malformed % escape");
    if (strncmp(request->route, API, strlen(API)) == 0)
        return answer_api(server, connection, request->text + strlen(API));
    if (strcmp(request->route, "/") != 0)
        return reply_refusal(HTTP_NOT_FOUND, "there is no such route");
    struct reply answer = {.status = HTTP_OK};
    buffer_append_text(&answer.body, viewer_page);
    return answer;
}

struct visit {
    bool has_headers;
    char address[]; /* before the library takes it apart */
};

static void *begin_visit(void *context, const char *address, struct MHD_Connection *connection)
{
    (void)context, (void)connection;
    size_t size = address ? strlen(address) : 0;
    struct visit *visit = allocate(1, sizeof *visit + size + 1);
    memcpy(visit->address, address ? address : "", size);
    return visit;
}

static void end_visit(void *context, struct MHD_Connection *connection, void **visit,
                      enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    free(*visit);
    *visit = NULL;
}

/* NOLINTBEGIN(readability-non-const-parameter): the library sets the signature */
static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)path, (void)version, (void)upload;
    struct visit *visit = *state;
    if (!visit || *upload_size)
        return MHD_NO;
    /* An answer at the first call would end the connection. */
    if (!visit->has_headers && strcmp(method, "GET") == 0) {
        visit->has_headers = true;
        return MHD_YES;
    }
    struct request request;
    bool is_sound = request_parse(&request, visit->address);
    struct reply answer = answer_for(server, connection, method, &request, is_sound);
    bool is_page = answer.status == HTTP_OK && strcmp(request.route, "/") == 0;
    request_free(&request);
    return respond(server, connection, answer,
                   is_page ? "text/html; charset=utf-8" : "application/json");
}

static bool make_token(struct server *server, struct messages *messages)
{
    unsigned char bytes[TOKEN_DIGITS / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return FAIL(messages, "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&server->token[2 * i], 3, "%02x", bytes[i]);
    return true;
}

bool server_listen(struct server *server, unsigned port, struct messages *messages)
{
    *server = (struct server){0};
    if (!page_is_built_in(messages) || !load(messages) || !make_token(server, messages))
        return false;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server->socket >= 0 &&
        setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(server->socket, (struct sockaddr *)&address, size) == 0 &&
        listen(server->socket, SOMAXCONN) == 0 &&
        getsockname(server->socket, (struct sockaddr *)&address, &size) == 0) {
        server->port = ntohs(address.sin_port);
        return true;
    }
    messages_add(messages, SEVERITY_ERROR,
                 "cannot listen on port %u: %s; choose another with --port, or leave that out",
                 port, strerror(errno));
    if (server->socket >= 0)
        close(server->socket);
    return false;
}

bool server_start(struct server *server, struct served *served, struct messages *messages)
{
    struct cursor policy = page_policy();
    if (asprintf(&server->policy, "%.*s; frame-ancestors 'none'", (int)cursor_left(&policy),
                 (const char *)policy.at) < 0)
        out_of_memory();
    server->served = served;
    server->daemon = mhd.MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_URI_LOG_CALLBACK,
        begin_visit, NULL, MHD_OPTION_NOTIFY_COMPLETED, end_visit, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    return server->daemon || FAIL(messages, "cannot start the server's thread");
}

void server_stop(struct server *server)
{
    if (server->daemon)
        mhd.MHD_stop_daemon(server->daemon);
    else
        close(server->socket);
    free(server->policy);
}

#else
bool server_listen(struct server *server, unsigned port, struct messages *messages)
{
    (void)server, (void)port;
    return FAIL(messages, "this pprof was built without libmicrohttpd; install libmicrohttpd-dev "
                          "and configure again, or use `pprof export --to html`");
}

bool server_start(struct server *server, struct served *served, struct messages *messages)
{
    (void)server, (void)served, (void)messages;
    return false;
}

void server_stop(struct server *server)
{
    (void)server;
}
#endif
