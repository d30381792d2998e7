#include "lib/base/host_load.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/files.h"

/* Columns of the first line of /proc/stat. The later ones repeat some of these. */
#define IDLE_COLUMN 3
#define IO_WAIT_COLUMN 4
#define COLUMN_COUNT 8

static uint64_t bytes_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? 1024 * strtoull(found + strlen(label), NULL, 10) : 0;
}

struct host_load host_load(void)
{
    struct host_load load = {0};
    char text[512];
    read_start_of_file("/proc/stat", text, sizeof text);
    char *at = text + strcspn(text, " ");
    for (int column = 0; column < COLUMN_COUNT; column++) {
        uint64_t ticks = strtoull(at, &at, 10);
        load.all_ticks += ticks;
        load.busy_ticks += column == IDLE_COLUMN || column == IO_WAIT_COLUMN ? 0 : ticks;
    }
    read_start_of_file("/proc/meminfo", text, sizeof text);
    load.memory = bytes_after(text, "MemTotal:");
    load.available_memory = bytes_after(text, "MemAvailable:");
    return load;
}
