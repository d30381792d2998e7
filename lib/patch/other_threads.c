#include "lib/patch/other_threads.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"

/* OpenBLAS's threads spin for about a tenth of a second before they sleep. */
#define PATIENCE_MS 500
#define PAUSE_MS 2

static bool is_at_rest(long thread)
{
    char path[64], status[256];
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", thread);
    read_start_of_file(path, status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return !name_end || strncmp(name_end, ") S", 3) == 0 || strncmp(name_end, ") Z", 3) == 0;
}

static bool all_are_at_rest(void)
{
    DIR *threads = opendir("/proc/self/task");
    bool at_rest = threads != NULL;
    for (const struct dirent *entry; at_rest && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        at_rest = thread == 0 || thread == syscall(SYS_gettid) || is_at_rest(thread);
    }
    if (threads)
        closedir(threads);
    return at_rest;
}

bool other_threads_come_to_rest(void)
{
    static unsigned waited_ms;
    for (; !all_are_at_rest(); waited_ms += PAUSE_MS) {
        if (waited_ms >= PATIENCE_MS)
            return false;
        sleep_milliseconds(PAUSE_MS);
    }
    return true;
}
