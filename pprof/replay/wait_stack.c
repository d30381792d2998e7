#include "pprof/replay/wait_stack.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/replay/in_order.h"
#include "pprof/util/folder.h"
#include "pprof/util/scratch.h"

#define RELEASES_IN_A_BATCH ((uint64_t)1 << 20)

static bool open_file(struct wait_stack *stack)
{
    stack->file = scratch_file();
    stack->has_file = stack->file >= 0;
    if (!stack->has_file)
        stack->error = errno;
    return stack->has_file;
}

static void read_last_batch(struct wait_stack *stack)
{
    size_t count = stack->batches.items[--stack->batches.count].count;
    size_t size = count * sizeof(struct release);
    stack->stored -= count;
    LIST_RESERVE(stack->held, stack->held.count + count);
    ssize_t got = read_at(stack->file, stack->held.items + stack->held.count, size,
                          stack->stored * sizeof(struct release));
    if (got != (ssize_t)size)
        stack->error = got < 0 ? errno : EIO;
    stack->held.count += count;
}

void wait_stack_push(struct wait_stack *stack, struct release release)
{
    if (!stack->batch_size)
        stack->batch_size = replay_batch_size(RELEASES_IN_A_BATCH);
    LIST_APPEND(stack->held, release);
    if (stack->held.count < stack->batch_size)
        return;
    struct release_batch batch = {
        stack->held.count,
        stack->batches.count ? stack->batches.items[stack->batches.count - 1].latest : 0};
    for (size_t i = 0; i < batch.count; i++)
        if (stack->held.items[i].time > batch.latest)
            batch.latest = stack->held.items[i].time;
    if (!stack->error && (stack->has_file || open_file(stack)) &&
        !write_all(stack->file, stack->held.items, batch.count * sizeof(struct release)))
        stack->error = errno;
    LIST_APPEND(stack->batches, batch);
    stack->stored += batch.count;
    stack->held.count = 0;
}

static bool file_may_have_later(const struct wait_stack *stack)
{
    return stack->batches.count &&
           (!stack->held.count || stack->batches.items[stack->batches.count - 1].latest >=
                                      stack->held.items[stack->held.count - 1].time);
}

size_t wait_stack_pop(struct wait_stack *stack, struct release **releases)
{
    while (!stack->error && (!stack->is_sorted || file_may_have_later(stack))) {
        if (stack->is_sorted)
            read_last_batch(stack);
        sort_by_time(stack->held.items, stack->held.count, sizeof *stack->held.items, NULL);
        stack->is_sorted = true;
    }
    size_t end = stack->held.count;
    if (stack->error || end == 0)
        return 0;
    while (stack->held.count &&
           stack->held.items[stack->held.count - 1].time == stack->held.items[end - 1].time)
        stack->held.count--;
    *releases = stack->held.items + stack->held.count;
    return end - stack->held.count;
}

void wait_stack_free(struct wait_stack *stack)
{
    if (stack->has_file)
        close(stack->file);
    free(stack->held.items);
    free(stack->batches.items);
}
