#include "lib/mpi/files.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/mpi/completion.h"
#include "lib/mpi/requests.h"

#define UNKNOWN_FILE "(unknown)"

struct open_file {
    MPI_File handle;
    struct open_file *next;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct open_file *open_files;

static void copy_name(char name[PATH_MAX], struct text text)
{
    const char *start = text.start ? text.start : UNKNOWN_FILE;
    size_t length = strnlen(start, text.fortran_length < PATH_MAX ? text.fortran_length : PATH_MAX);
    if (text.fortran_length != NUL_TERMINATED) {
        while (length > 0 && start[length - 1] == ' ')
            length--;
        for (; length > 0 && *start == ' '; length--)
            start++;
    }
    snprintf(name, PATH_MAX, "%.*s", (int)length, start);
}

static struct open_file **link_to(MPI_File handle)
{
    struct open_file **link = &open_files;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

void file_closed(MPI_File file)
{
    pthread_mutex_lock(&lock);
    /* The oldest entry: another thread may already have been given the same handle. */
    struct open_file **oldest = NULL;
    for (struct open_file **link = &open_files; *link; link = &(*link)->next)
        if ((*link)->handle == file)
            oldest = link;
    if (oldest) {
        struct open_file *closed = *oldest;
        *oldest = closed->next;
        free(closed);
    }
    pthread_mutex_unlock(&lock);
}

void file_opened(MPI_File file, struct text text)
{
    char name[PATH_MAX];
    copy_name(name, text);
    struct open_file *opened = malloc(sizeof *opened + strlen(name) + 1);
    if (!opened)
        return;
    opened->handle = file;
    memcpy(opened->name, name, strlen(name) + 1);
    pthread_mutex_lock(&lock);
    opened->next = open_files;
    open_files = opened;
    pthread_mutex_unlock(&lock);
}

static struct file_call begin(struct call call, const char *name)
{
    if (!call.started)
        return (struct file_call){.node = &uncounted_call};
    const struct node *node = &call.node->node;
    return (struct file_call){call.node, LOAD(node->ticks) + call.started,
                              file_operation_for(name, node->name)};
}

struct file_call file_begin(struct call call, MPI_File file)
{
    /* Setting the default error handler is no work on a file. */
    if (file == MPI_FILE_NULL)
        return (struct file_call){.node = &uncounted_call};
    pthread_mutex_lock(&lock);
    const struct open_file *opened = *link_to(file);
    struct file_call io = begin(call, opened ? opened->name : UNKNOWN_FILE);
    pthread_mutex_unlock(&lock);
    return io;
}

struct file_call file_begin_by_name(struct call call, struct text text)
{
    char name[PATH_MAX];
    copy_name(name, text);
    return begin(call, name);
}

void file_end(const struct file_call *io)
{
    if (!io->operation)
        return;
    int64_t ticks = (int64_t)(LOAD(io->node->node.ticks) - io->ticks_before);
    io->operation->calls++;
    io->operation->ticks += ticks > 0 ? (uint64_t)ticks : 0;
}

void file_moved(const struct file_call *io, enum pending_kind kind, uint64_t most,
                const void *status)
{
    if (!io->operation)
        return;
    struct pending done = {.kind = kind, .node = io->node, .file = {io->operation, most}};
    completion_count(&done, status);
}

void file_will_move(const struct file_call *io, enum pending_kind kind, uint64_t most,
                    MPI_Request request)
{
    if (!io->operation || most == 0) {
        request_untracked(request);
        return;
    }
    pending_lock();
    struct pending *pending = pending_add(request, kind, io->node);
    if (pending) {
        pending->file.operation = io->operation;
        pending->file.bytes = most;
    }
    pending_unlock();
}
