#include "pprof/parallel/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/files.h"

void trial_silence(struct trial *trial)
{
    fflush(stdout);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (int i = 0; i < 2; i++) {
        trial->saved[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0);
        dup2(nowhere, STDOUT_FILENO + i);
    }
    close(nowhere);
}

void trial_restore(struct trial *trial)
{
    fflush(stdout);
    for (int i = 0; i < 2; i++) {
        dup2(trial->saved[i], STDOUT_FILENO + i);
        close(trial->saved[i]);
    }
}

static int wait_for(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static _Noreturn void end_as(pid_t child)
{
    int status = wait_for(child);
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* An empty verdict is a pass. */
static const char *judge(pid_t child, int verdict, int seconds, struct pool *pool)
{
    char reason[PIPE_BUF] = "";
    bool in_time = poll(&(struct pollfd){.fd = verdict, .events = POLLIN}, 1, 1000 * seconds) > 0;
    ssize_t size = in_time ? read(verdict, reason, sizeof reason - 1) : 0;
    close(verdict);
    if (size > 0 && !*reason)
        end_as(child);
    kill(child, SIGKILL);
    wait_for(child);
    if (!in_time)
        return pool_printf(pool, "the processes did not meet within %d s", seconds);
    return pool_printf(pool, "%s", *reason ? reason : "MPI could not start");
}

const char *trial_begin(struct trial *trial, int seconds, struct pool *pool)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return strerror(errno);
    /* If it were ignored, the child's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    const char *problem = child < 0 ? strerror(errno) : NULL;
    close(ends[child != 0]);
    if (child > 0)
        return judge(child, ends[0], seconds, pool);
    if (problem) {
        close(ends[0]);
        return problem;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    trial->verdict = ends[1];
    trial_silence(trial);
    return NULL;
}

void trial_pass(struct trial *trial)
{
    write_all(trial->verdict, "", 1);
    close(trial->verdict);
    trial_restore(trial);
}

_Noreturn void trial_fail(struct trial *trial, const char *reason)
{
    write_all(trial->verdict, reason, strlen(reason));
    _exit(1);
}
