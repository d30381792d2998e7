#include "lib/output/lineage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/core/process.h"
#include "lib/image/files.h"

#define LINK_SIZE 64

static bool read_mark(long *pid, long *file)
{
    const char *mark = getenv(STARTED_VARIABLE);
    if (!mark)
        return false;
    char *rest;
    *pid = strtol(mark, &rest, 10);
    *file = *rest == ':' ? strtol(rest + 1, NULL, 10) : -1;
    return true;
}

enum lineage lineage(void)
{
    long pid, file;
    if (!read_mark(&pid, &file))
        return LINEAGE_NO_PROFRUN;
    return pid == getpid() ? LINEAGE_STARTED : LINEAGE_DESCENDANT;
}

static char *owner_field(void)
{
    char *mark = getenv(STARTED_VARIABLE), *colon = mark ? strrchr(mark, ':') : NULL;
    return colon && colon != strchr(mark, ':') && strlen(colon + 1) == STARTED_OWNER_SIZE
               ? colon + 1
               : NULL;
}

bool lineage_is_helper(void)
{
    const char *field = owner_field();
    long owner = field ? strtol(field, NULL, 10) : 0;
    return owner != 0 && owner != getpid();
}

void lineage_claim(bool also_after_exec)
{
    char *field = owner_field(), number[32];
    snprintf(number, sizeof number, STARTED_OWNER_FORMAT, also_after_exec ? -1L : (long)getpid());
    if (field && *field != '-')
        memcpy(field, number, STARTED_OWNER_SIZE);
}

/* Pins the file without opening it and checks the pin, since the program may have reused the
 * number for a file of its own. Returns the pin, and in `path` a name for it. */
static int pin_started_file(char path[LINK_SIZE])
{
    static const char expected[] = "/memfd:" STARTED_FILE_NAME " ";
    long pid, file;
    if (!read_mark(&pid, &file))
        return -1;
    snprintf(path, LINK_SIZE, "/proc/%ld/fd/%ld", pid, file);
    int pin = open(path, O_PATH | O_CLOEXEC);
    if (pin < 0)
        return -1;
    char target[LINK_SIZE] = "";
    snprintf(path, LINK_SIZE, "/proc/self/fd/%d", pin);
    if (readlink(path, target, sizeof target - 1) > 0 &&
        strncmp(target, expected, strlen(expected)) == 0)
        return pin;
    close(pin);
    return -1;
}

/* A shell that waits for the real program would leave it behind, as shells end by _exit. */
static void remove_image_of_starter(void)
{
    const char *folders[] = {process_settings()->live_dir, SPARE_IMAGE_FOLDER};
    long pid, file;
    for (size_t i = 0; i < LENGTH_OF(folders) && read_mark(&pid, &file) && pid != getpid(); i++) {
        char path[PATH_MAX];
        struct image image;
        if (!image_path(path, folders[i], (uint64_t)pid, 0) || !image_open(&image, path))
            continue;
        if (image.view.root && !view_flag(&image.view.root->process.has_measurements))
            unlink(path);
        image_close(&image);
    }
}

void lineage_report_run(void)
{
    remove_image_of_starter();
    char path[LINK_SIZE];
    int pin = pin_started_file(path);
    if (pin < 0)
        return;
    write_file_at(path, 0, 0, "1", 1);
    close(pin);
}

bool lineage_has_run(void)
{
    char path[LINK_SIZE];
    struct stat status;
    int pin = pin_started_file(path);
    if (pin < 0)
        return false;
    bool has_run = fstat(pin, &status) == 0 && status.st_size > 0;
    close(pin);
    return has_run;
}
