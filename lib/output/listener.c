#include "lib/output/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/core/notes.h"
#include "lib/core/root.h"

#define BACKLOG 16
#define TOKEN_WAIT_MS 2000
#define TOKEN_POLL_MS 10

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool find_interface(const char *name, union address *address)
{
    struct ifaddrs *interfaces = NULL;
    getifaddrs(&interfaces);
    const struct ifaddrs *found = interfaces;
    while (found && !(found->ifa_addr && found->ifa_addr->sa_family == AF_INET &&
                      strcmp(found->ifa_name, name) == 0))
        found = found->ifa_next;
    if (found)
        memcpy(&address->v4, found->ifa_addr, sizeof address->v4);
    freeifaddrs(interfaces);
    return found != NULL;
}

static bool parse_address(const char *text, union address *address)
{
    address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
    if (inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1)
        return true;
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET};
    return strcmp(text, "all") == 0 || inet_pton(AF_INET, text, &address->v4.sin_addr) == 1 ||
           find_interface(text, address);
}

static void announce(char announcement[ANNOUNCEMENT_SIZE], const union address *address)
{
    char number[INET6_ADDRSTRLEN];
    bool is_v4 = address->any.sa_family == AF_INET;
    bool is_all = is_v4 ? address->v4.sin_addr.s_addr == INADDR_ANY
                        : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    inet_ntop(address->any.sa_family,
              is_v4 ? (const void *)&address->v4.sin_addr : &address->v6.sin6_addr, number,
              sizeof number);
    const char *host = database()->process.host;
    snprintf(announcement, ANNOUNCEMENT_SIZE, "%s %u", is_all && host ? host : number,
             ntohs(is_v4 ? address->v4.sin_port : address->v6.sin6_port));
}

int listener_open(const char *text, char announcement[ANNOUNCEMENT_SIZE])
{
    union address address;
    if (!parse_address(text, &address)) {
        note(
            "the monitor is off: --monitor-address %s is not `all`, an IP address, or an interface "
            "that has one",
            text);
        return -1;
    }
    socklen_t size = address.any.sa_family == AF_INET ? sizeof address.v4 : sizeof address.v6;
    int listener = set_descriptor_aside(
        socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (listener >= 0 && bind(listener, &address.any, size) == 0 &&
        listen(listener, BACKLOG) == 0 && getsockname(listener, &address.any, &size) == 0) {
        announce(announcement, &address);
        return listener;
    }
    note("the monitor is off: cannot listen on %s (%s); give --monitor-address an interface that "
         "every host has",
         text, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool make_token(const char *path)
{
    uint64_t secret[2];
    char line[TOKEN_LENGTH + 2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return false;
    snprintf(line, sizeof line, "%016" PRIx64 "%016" PRIx64 "\n", secret[0], secret[1]);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno == EEXIST;
    bool written = fchmod(file, 0600) == 0 && write_all(file, line, TOKEN_LENGTH + 1);
    return close(file) == 0 && written;
}

bool token_fetch(char token[TOKEN_LENGTH + 1], const char *folder)
{
    char path[PATH_MAX];
    struct stat status;
    bool exists =
        join_path(path, folder, TOKEN_FILE) && make_token(path) && lstat(path, &status) == 0;
    const char *problem = exists ? "it is incomplete" : strerror(errno);
    if (exists &&
        (status.st_uid != geteuid() || !S_ISREG(status.st_mode) || status.st_mode & 077)) {
        problem = "others could read it";
        exists = false;
    }
    /* Its maker may not have written it yet. */
    for (int waited = 0; exists && waited < TOKEN_WAIT_MS; waited += TOKEN_POLL_MS) {
        read_start_of_file(path, token, TOKEN_LENGTH + 1);
        if (strlen(token) == TOKEN_LENGTH)
            return true;
        sleep_milliseconds(TOKEN_POLL_MS);
    }
    note("the monitor is off: %s/" TOKEN_FILE " is of no use (%s)", folder, problem);
    return false;
}
