#include "lib/base/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STATE_FIELD 3
#define THREADS_FIELD 20
#define START_TIME_FIELD 22

uint64_t machine_identity(void)
{
    static _Atomic uint64_t known;
    if (known)
        return known;
    char boot[64];
    struct stat namespace;
    read_start_of_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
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
    read_start_of_file(path, line, sizeof line);
    /* A process whose main thread alone has ended is a zombie too. */
    if (*field_of(line, STATE_FIELD) == 'Z' && strtol(field_of(line, THREADS_FIELD), NULL, 10) <= 1)
        return 0;
    return line[0] ? strtoull(field_of(line, START_TIME_FIELD), NULL, 10) + 1 : 0;
}

int threads_beyond_ended_main(void)
{
    char line[1024];
    read_start_of_file("/proc/self/stat", line, sizeof line);
    return *field_of(line, STATE_FIELD) == 'Z'
               ? (int)strtol(field_of(line, THREADS_FIELD), NULL, 10) - 1
               : -1;
}
