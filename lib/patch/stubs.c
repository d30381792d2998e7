#include "lib/patch/stubs.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/pages.h"
#include "lib/core/notes.h"
#include "lib/core/own_stack.h"
#include "lib/core/threads.h"
#include "lib/patch/patch.h"

_Static_assert(STUB_SIZE == RETURN_STUB_SIZE && STUB_SIZE == sizeof(struct stub_record),
               "a stub finds its record at a fixed distance");

const struct stub_record *_Atomic stub_buckets[1 << STUB_BUCKET_BITS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used, written; /* bytes of the pool */
static _Atomic bool is_full;

/* A stub leaves the stack pointer alone, so that one rule of unwinding holds all through it:
 *     call *-16(%rsp)          the function, with the stub's address in place of the true one
 *     mov  %rax, -16(%rsp)
 *     mov  RECORD(%rip), %rax
 *     jmp  gate_leave */
static void write_stub(uint8_t *stub)
{
    static const uint8_t start[] = {STUB_SIGNATURE, 0xf0, 0x48, 0x8b, 0x05};
    int32_t to_record = STUB_POOL_SIZE - (int32_t)(sizeof start + sizeof to_record);
    memset(stub, 0xcc, STUB_SIZE);
    uint8_t *jump = mempcpy(mempcpy(stub, start, sizeof start), &to_record, sizeof to_record);
    jump_encode(jump, (uintptr_t)jump, (uintptr_t)gate_leave);
}

static bool write_page(void)
{
    if (written == STUB_POOL_SIZE)
        return false;
    for (size_t at = written; at < written + SMALLEST_PAGE; at += STUB_SIZE)
        write_stub(stub_pool + at);
    if (mprotect(stub_pool + written, SMALLEST_PAGE, PROT_READ | PROT_EXEC) != 0)
        return false;
    written += SMALLEST_PAGE;
    return true;
}

bool stubs_begin(void)
{
    if (!write_page())
        return false;
    return_stubs.leave_trampoline = patches_leave_trampoline;
    return_stubs.start = (uintptr_t)stub_pool;
    atomic_thread_fence(memory_order_release);
    return_stubs.size = STUB_POOL_SIZE;
    return true;
}

static void add_stub(void *address)
{
    if (!measured_thread())
        return;
    /* The program may stand in for what we call here, with patched functions. */
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    bool is_new = !stub_find((uintptr_t)address);
    if (is_new)
        is_full = used == written && !write_page();
    if (is_new && !is_full) {
        const struct stub_record *_Atomic *bucket = &stub_buckets[stub_bucket((uintptr_t)address)];
        struct stub_record *record = (struct stub_record *)(stub_pool + STUB_POOL_SIZE + used);
        record->return_address = (uintptr_t)address;
        record->next_in_bucket = *bucket;
        *bucket = record;
        used += STUB_SIZE;
    }
    pthread_mutex_unlock(&lock);
    step_back(aside);
    if (is_full)
        note("patched functions are called from more than %zu places; calls from further ones are "
             "not timed. Select fewer functions.",
             used / STUB_SIZE);
}

uintptr_t stub_for(uintptr_t return_address)
{
    if (!stub_find(return_address) && !is_full)
        run_on_own_stack(add_stub, (void *)return_address);
    return stub_find(return_address);
}
