#include "pprof/replay/wait_stack.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "pprof/replay/in_order.h"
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

/* Moves releases between memory and the end of the file. */
static void transfer(struct wait_stack *stack, struct release *releases, size_t count, bool writes)
{
    char *bytes = (char *)releases;
    size_t size = count * sizeof *releases;
    for (size_t done = 0; done < size && !stack->error;) {
        off_t offset = (off_t)(stack->stored * sizeof *releases + done);
        ssize_t moved = writes ? pwrite(stack->file, bytes + done, size - done, offset)
                               : pread(stack->file, bytes + done, size - done, offset);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || errno != EINTR)
            stack->error = moved ? errno : EIO;
    }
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
    if (!stack->error && (stack->has_file || open_file(stack)))
        transfer(stack, stack->held.items, batch.count, true);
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
        if (stack->is_sorted) {
            size_t count = stack->batches.items[--stack->batches.count].count;
            stack->stored -= count;
            LIST_RESERVE(stack->held, stack->held.count + count);
            transfer(stack, stack->held.items + stack->held.count, count, false);
            stack->held.count += count;
        }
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
