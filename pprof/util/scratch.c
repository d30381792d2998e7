#include "pprof/util/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/files.h"

#define OPEN_FOLDERS 8

static char top[PATH_MAX];

const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_top(void)
{
    remove_tree(top);
}

/* The janitor must hold no pipe that a shell or launcher waits on. */
static void close_all_but_input(void)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, 1U, ~0U, 0U) == 0)
        return;
#endif
    for (long file = 1, end = sysconf(_SC_OPEN_MAX); file < end && file < 65536; file++)
        close((int)file);
}

static _Noreturn void clean_up_after(int lifeline)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    if (fork() == 0) {
        dup2(lifeline, STDIN_FILENO);
        close_all_but_input();
        char nothing;
        while (read(STDIN_FILENO, &nothing, 1) > 0)
            continue;
        remove_top();
    }
    _exit(0);
}

/* No handler runs on SIGKILL, so a process of its own waits for this one's end of a pipe to close.
 */
static void start_janitor(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        clean_up_after(ends[0]);
    }
    close(ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

REPLACEABLE const char *scratch_folder(struct pool *pool)
{
    if (!*top) {
        if (!join_path(top, temporary_folder(), "pprof-XXXXXX") || !mkdtemp(top)) {
            *top = '\0';
            return NULL;
        }
        atexit(remove_top);
        start_janitor();
    }
    return mkdtemp(pool_printf(pool, "%s/XXXXXX", top));
}

int scratch_file(void)
{
    char path[PATH_MAX];
    int file = join_path(path, temporary_folder(), "pprof-XXXXXX") ? mkostemp(path, O_CLOEXEC) : -1;
    if (file >= 0)
        unlink(path);
    return file;
}

bool scratch_fail(struct messages *messages, int error)
{
    return FAIL(messages,
                "cannot keep temporary files in %s: %s; set TMPDIR to a folder with room for them",
                temporary_folder(), strerror(error));
}
