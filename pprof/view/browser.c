#include "pprof/view/browser.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pprof/util/folder.h"
#include "pprof/util/scratch.h"

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Other users can read a process's arguments, so the token travels in a file that they cannot. */
static const char *write_redirection(const char *address, struct pool *pool)
{
    const char *folder = scratch_folder(pool);
    const char *path = folder ? folder_join(folder, "viewer.html", pool) : NULL;
    FILE *file = path ? fopen(path, "we") : NULL;
    if (!file)
        return NULL;
    fprintf(file, "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", address);
    return fclose(file) == 0 ? path : NULL;
}

static _Noreturn void detach_and_run(const char *program, const char *path)
{
    setsid();
    if (fork() == 0) {
        int nowhere = open("/dev/null", O_RDWR);
        for (int file = STDIN_FILENO; nowhere >= 0 && file <= STDERR_FILENO; file++)
            dup2(nowhere, file);
        execlp(program, program, path, (char *)NULL);
    }
    _exit(0);
}

void browser_open(const char *address)
{
    const char *program = setting("BROWSER");
    if (!program && !setting("DISPLAY") && !setting("WAYLAND_DISPLAY"))
        return;
    struct pool pool = {0};
    const char *path = write_redirection(address, &pool);
    pid_t child = path ? fork() : -1;
    if (child == 0)
        detach_and_run(program ? program : "xdg-open", path);
    if (child > 0)
        waitpid(child, NULL, 0);
    pool_free(&pool);
}
