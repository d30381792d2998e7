/* The plug-in, compiled once for each MPI. It is all of pprof that knows mpi.h. */
#include "pprof/parallel/link.h"

#include <mpi.h>
#include <stdlib.h>

#include "lib/base/version.h"

#define TAG 5

#ifndef OPEN_MPI
#define OPEN_MPI 0
#endif

static struct pending {
    MPI_Request request;
    char *bytes;
    struct pending *next;
} * pending_sends;

/* The PMPI names keep a preloaded profiler from making a run of pprof itself. */
static void start(int *process, int *processes)
{
    int provided;
    PMPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    PMPI_Comm_rank(MPI_COMM_WORLD, process);
    PMPI_Comm_size(MPI_COMM_WORLD, processes);
}

static bool send_letter(struct letter letter)
{
    struct pending *pending = malloc(sizeof *pending);
    if (!pending)
        return false;
    *pending = (struct pending){.bytes = letter.bytes, .next = pending_sends};
    pending_sends = pending;
    PMPI_Isend(letter.bytes, (int)letter.size, MPI_BYTE, letter.process, TAG, MPI_COMM_WORLD,
               &pending->request);
    return true;
}

static void release_sent(void)
{
    for (struct pending **at = &pending_sends, *pending; (pending = *at);) {
        int gone;
        PMPI_Test(&pending->request, &gone, MPI_STATUS_IGNORE);
        if (gone) {
            *at = pending->next;
            free(pending->bytes);
            free(pending);
        } else {
            at = &pending->next;
        }
    }
}

static bool receive_letter(struct letter *letter)
{
    release_sent();
    *letter = (struct letter){0};
    MPI_Status status;
    int arrived, size;
    PMPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &arrived, &status);
    if (!arrived)
        return true;
    PMPI_Get_count(&status, MPI_BYTE, &size);
    *letter = (struct letter){status.MPI_SOURCE, calloc((size_t)size + 1, 1), (size_t)size};
    if (letter->bytes)
        PMPI_Recv(letter->bytes, size, MPI_BYTE, status.MPI_SOURCE, TAG, MPI_COMM_WORLD,
                  MPI_STATUS_IGNORE);
    return letter->bytes != NULL;
}

static void finish(void)
{
    while (pending_sends)
        release_sent();
    PMPI_Finalize();
}

const struct link pprof_link = {PROFMPI_VERSION, OPEN_MPI,       start,
                                send_letter,     receive_letter, finish};
