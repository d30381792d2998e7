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
    int count; /* 0 if there is nothing to follow */
    bool needs_clean_up;
    union saved_request *saved;
    MPI_Status *statuses; /* for a program that ignores them */
    union saved_request few_saved[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
};

void completion_begin_slowly(struct completion *completion, int count, struct handles requests)
    SHARED(completion_begin_slowly);
void completion_clean_up(struct completion *completion) SHARED(completion_clean_up);

ALWAYS_INLINE void completion_begin(struct completion *completion, int count,
                                    struct handles requests)
{
    completion->needs_clean_up = false;
    if (UNLIKELY(count < 1 || count > 4 || !requests.values || requests.fortran ||
                 pending_table.is_shared)) {
        completion_begin_slowly(completion, count, requests);
        return;
    }
    /* Polling loops are this short. Four overlapping copies cover 1 to 4 without a branch. */
    const MPI_Request *handles = requests.values;
    size_t last = (size_t)count - 1;
    completion->count = count;
    completion->saved = completion->few_saved;
    completion->statuses = completion->few_statuses;
    completion->few_saved[0].handle = handles[0];
    completion->few_saved[last / 2].handle = handles[last / 2];
    completion->few_saved[last - last / 2].handle = handles[last - last / 2];
    completion->few_saved[last].handle = handles[last];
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
        if (UNLIKELY((completion)->needs_clean_up))                                                \
            completion_clean_up(completion);                                                       \
    } while (0)

bool completion_failed_in_status(int result) SHARED(completion_failed_in_status);

/* Counts a completed request. Settling also puts it back if it is persistent, or discards it. */
void completion_count(struct pending *pending, const void *status);
void completion_settle(struct pending *pending, const void *status);

#endif
