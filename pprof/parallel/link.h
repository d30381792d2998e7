/* What a plug-in gives pprof of one MPI: bytes between processes. For the main thread. */
#ifndef PPROF_PARALLEL_LINK_H
#define PPROF_PARALLEL_LINK_H

#include <stdbool.h>
#include <stddef.h>

#define LINK_SYMBOL "pprof_link"
#define LINK_LARGEST_MESSAGE ((size_t)1 << 30)

struct letter {
    int process; /* that it is for, or from */
    char *bytes; /* from malloc() */
    size_t size;
};

/* The two that return false on failure do so when memory has run out. */
struct link {
    const char *version;
    bool is_for_open_mpi;
    void (*start)(int *process, int *processes);
    /* Never waits. The bytes are freed once they have gone. */
    bool (*send)(struct letter letter);
    /* Keeps sends moving, and gives a letter with no bytes if none has come. */
    bool (*receive)(struct letter *letter);
    void (*finish)(void);
};

#endif
