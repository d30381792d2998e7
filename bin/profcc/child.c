#include "bin/profcc/child.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/files.h"

/* Well under the kernel's limit, since the compiler adds words of its own. */
#define LONGEST_COMMAND ((size_t)512 << 10)
#define SIGNAL_STATUS 128

static struct word_list folders;
static volatile sig_atomic_t running_child, ending_signal;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folders(void)
{
    for (size_t i = 0; i < folders.count; i++)
        nftw(folders.items[i], remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
}

static void pass_signal_on(int number)
{
    int saved = errno;
    ending_signal = number;
    if (running_child)
        kill(running_child, number);
    errno = saved;
}

static void prepare_to_remove_folders(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = pass_signal_on, .sa_flags = SA_RESTART}, old;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    atexit(remove_folders);
}

const char *scratch_folder(const char *kept)
{
    const char *parent = kept ? kept : getenv("TMPDIR");
    char real[PATH_MAX];
    if (kept && !make_folders(kept))
        return NULL;
    if (!parent || !realpath(parent, real) || strpbrk(real, "\"\\?=\n\r") || access(real, W_OK)) {
        if (kept)
            WARN("copies cannot be kept in %s; name a writable folder with a plainer name", kept);
        snprintf(real, sizeof real, "/tmp");
        kept = NULL;
    }
    char *path = mkdtemp(TEXT("%s/profcc-XXXXXX", real));
    if (path && !kept) {
        if (!folders.count)
            prepare_to_remove_folders();
        words_add(&folders, path);
    }
    return path;
}

const char *scratch_folder_or_give_up(void)
{
    const char *folder = scratch_folder(NULL);
    if (!folder)
        give_up("cannot make a temporary folder: %s; set TMPDIR", strerror(errno));
    return folder;
}

/* A command that came in a response file may be too long to go on in any other way. */
static char *const *fitted(const struct word_list *command)
{
    size_t size = 0, first = 1;
    for (size_t i = 0; i < command->count; i++)
        size += strlen(command->items[i]) + 1 + sizeof(char *);
    if (size < LONGEST_COMMAND)
        return (char *const *)command->items;
    static struct word_list shorter;
    shorter.count = 0;
    words_add(&shorter, command->items[0]);
    /* The compiler that ccache is to run, for one. */
    if (is_among(base_name(command->items[0]), "ccache sccache distcc"))
        words_add(&shorter, command->items[first++]);
    struct buffer content = {0};
    words_quote(command, first, &content);
    int file = memfd_create("arguments", 0);
    if (file < 0 || content.failed || !write_all(file, content.bytes, content.size))
        give_up("cannot pass on %zu arguments: %s", command->count, strerror(errno));
    buffer_free(&content);
    words_add(&shorter, TEXT("@/proc/self/fd/%d", file));
    return (char *const *)shorter.items;
}

static _Noreturn void fail_to_start(const struct word_list *command, int error)
{
    say("cannot run %s: %s; name the compiler with --compiler=COMMAND", command->items[0],
        strerror(error));
    exit(error == ENOENT ? 127 : 126);
}

static void drain(int file, struct buffer *out)
{
    char bytes[1 << 14];
    for (ssize_t size; (size = read(file, bytes, sizeof bytes)) > 0;)
        buffer_append(out, bytes, (size_t)size);
}

int child_run(const struct word_list *command, enum capture capture, struct buffer *out)
{
    if (ending_signal)
        exit(SIGNAL_STATUS + ending_signal);
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        give_up("cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (capture == CAPTURE_OUTPUT || capture == CAPTURE_BOTH)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (capture == CAPTURE_ERRORS || capture == CAPTURE_BOTH)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    /* Whoever started us may ignore it, which would discard the status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child;
    int error = posix_spawnp(&child, command->items[0], &actions, NULL, fitted(command), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_to_start(command, error);
    running_child = child;
    close(ends[1]);
    if (capture != CAPTURE_NOTHING)
        drain(ends[0], out);
    close(ends[0]);
    if (waitpid(child, &status, 0) != child)
        give_up("lost track of %s: %s", command->items[0], strerror(errno));
    running_child = 0;
    if (ending_signal)
        exit(SIGNAL_STATUS + ending_signal);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
}

_Noreturn void child_finish(const struct word_list *command)
{
    if (folders.count)
        exit(child_run(command, CAPTURE_NOTHING, NULL));
    execvp(command->items[0], fitted(command));
    fail_to_start(command, errno);
}
