/* One wait or test call. MPI clears the handles that it completes, so they are saved first. */
#ifndef MPI_COMPLETION_H
#define MPI_COMPLETION_H

#include "lib/mpi/pending.h"

#define FEW_REQUESTS 32

union saved_request {
    MPI_Request handle;
    /* When threads share the table. Another one may get the same handle before this call returns,
     * so the entry itself is taken out. */
    struct pending *taken;
};

struct completion {
    int count;         /* 0 if there is nothing to follow */
    bool is_elaborate; /* the next four are set, and completion_clean_up() is due */
    bool from_fortran;
    union saved_request *saved;
    MPI_Status *statuses;
    MPI_Request *handles; /* only while tracing */
    union saved_request few_saved[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
    MPI_Request few_handles[FEW_REQUESTS];
};

void completion_begin_slowly(struct completion *completion, int count, struct handles requests)
    SHARED(completion_begin_slowly);
void completion_clean_up(struct completion *completion) SHARED(completion_clean_up);

ALWAYS_INLINE void completion_begin(struct completion *completion, bool is_traced, int count,
                                    struct handles requests)
{
    if (UNLIKELY(is_traced || count < 1 || count > 4 || !requests.values || requests.fortran ||
                 mpi_is_threaded)) {
        completion_begin_slowly(completion, count, requests);
        return;
    }
    /* Polling loops are this short. Overlapping copies cover 2 to 4 without a loop. */
    const MPI_Request *handles = requests.values;
    completion->count = count;
    completion->is_elaborate = false;
    completion->few_saved[0].handle = handles[0];
    if (count > 1) {
        completion->few_saved[1].handle = handles[1];
        completion->few_saved[count - 2].handle = handles[count - 2];
        completion->few_saved[count - 1].handle = handles[count - 1];
    }
}

/* For a program that ignores the statuses. */
ALWAYS_INLINE MPI_Status *completion_statuses(struct completion *completion)
{
    return completion->is_elaborate ? completion->statuses : completion->few_statuses;
}

/* Which requests the call completed. With no `indices` they are the first `count`. */
struct completed {
    int count;
    const int *indices;
    int first_index;
    const void *statuses;
    bool check_statuses; /* the call returned MPI_ERR_IN_STATUS */
};

void completion_settle_all(struct completion *completion, const struct completed *completed)
    SHARED(completion_settle_all);

/* `count` and the arrays are read only if `result` says that MPI has set them. */
#define COMPLETION_END(completion, result, count_, ...)                                            \
    do {                                                                                           \
        if ((LIKELY((result) == MPI_SUCCESS) || completion_failed_in_status(result)) &&            \
            (count_) > 0)                                                                          \
            completion_settle_all(                                                                 \
                completion, &(struct completed){(count_), __VA_ARGS__, (result) != MPI_SUCCESS});  \
        if (UNLIKELY((completion)->is_elaborate))                                                  \
            completion_clean_up(completion);                                                       \
    } while (0)

bool error_has_class(int error, int wanted);
bool completion_failed_in_status(int result) SHARED(completion_failed_in_status);

/* Counts a completed request. Settling also puts it back if it is persistent, or discards it. */
void completion_count(struct pending *pending, const void *status);
void completion_settle(struct pending *pending, const void *status);

#endif
