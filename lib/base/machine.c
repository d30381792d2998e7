#include "lib/base/machine.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/base/hash.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STATE_FIELD 3
#define THREADS_FIELD 20
#define START_TIME_FIELD 22

static void read_line(const char *path, char *line, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, line, size - 1);
    line[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

uint64_t machine_identity(void)
{
    static _Atomic uint64_t known;
    if (known)
        return known;
    char boot[64];
    struct stat namespace;
    read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (boot[0] && stat("/proc/self/ns/pid", &namespace) == 0)
        known = hash_mix(hash_text(boot), namespace.st_ino) | 1;
    return known;
}

static const char *field_of(const char *line, int number)
{
    /* The second field is the program's name in brackets, and may hold anything. */
    const char *gap = strrchr(line, ')');
    for (int field = 2; gap && field < number; field++)
        gap = strchr(gap + 1, ' ');
    return gap ? gap + 1 : "";
}

uint64_t process_birth(uint64_t pid)
{
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", pid);
    read_line(path, line, sizeof line);
    /* A process whose main thread alone has ended is a zombie too. */
    if (*field_of(line, STATE_FIELD) == 'Z' && strtol(field_of(line, THREADS_FIELD), NULL, 10) <= 1)
        return 0;
    return line[0] ? strtoull(field_of(line, START_TIME_FIELD), NULL, 10) + 1 : 0;
}
