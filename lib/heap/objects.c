#include "lib/heap/objects.h"

#include "lib/base/signal_mask.h"
#include "lib/core/threads.h"
#include "lib/heap/spare_stack.h"
#include "lib/heap/writer.h"

#define OBJECTS_IN_A_ROW 8

_Atomic uint8_t objects_in_row[OBJECT_ROWS];

static _Atomic uintptr_t table[OBJECT_ROWS][OBJECTS_IN_A_ROW];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare_stack shared_stack;

static _Atomic uintptr_t *place_with(size_t row, uintptr_t content)
{
    for (size_t i = 0; i < OBJECTS_IN_A_ROW; i++)
        if (LOAD(table[row][i]) == content)
            return &table[row][i];
    return NULL;
}

/* A block with no caller ends. */
static void apply(void *argument)
{
    const struct large_block *block = argument;
    size_t row = object_row(block->address);
    _Atomic uintptr_t *place = place_with(row, DISGUISED(block->address));
    if (place) {
        *place = 0;
        objects_in_row[row]--;
        sampling_block_ends(block->address);
    }
    /* One whose end would go unseen must not begin. */
    if (block->caller && (place = place_with(row, 0)) && sampling_block_begins(block)) {
        *place = DISGUISED(block->address);
        objects_in_row[row]++;
    }
}

static void apply_in_turn(struct large_block block)
{
    struct spare_stack *own = spare_stack;
    /* A handler that ends the process, or leaves by longjmp, must not find the lock held. */
    sigset_t signals = block_signals();
    pthread_mutex_lock(&lock);
    spare_stack = &shared_stack;
    run_on_spare_stack(apply, &block);
    spare_stack = own;
    pthread_mutex_unlock(&lock);
    restore_signals(&signals);
}

void object_begins(struct large_block block)
{
    apply_in_turn(block);
}

/* The profiler's own work may hold the locks of the streams. */
void object_ends_if_known(uintptr_t address)
{
    if (place_with(object_row(address), DISGUISED(address)) && this_thread != &ignored_thread)
        apply_in_turn((struct large_block){.address = address});
}
