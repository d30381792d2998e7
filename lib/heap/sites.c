#include "lib/heap/sites.h"

#include "lib/core/notes.h"
#include "lib/heap/ledger.h"
#include "lib/heap/spare_stack.h"

#define MOST_SITES 1000000
#define LONGEST_NUMBER 5

_Atomic bool sites_are_too_many;

static bool is_profilers_own(const struct stack *stack)
{
    if (stack->count && stack->frames[0]->kind == FRAME_INTERPOSER)
        return true;
    return stack->runtime_count < stack->count &&
           stack->frames[stack->runtime_count]->kind >= FRAME_PROFILER;
}

static enum heap_owner owner_of(const struct site *site)
{
    for (const struct node *node = site->timer; node; node = node->parent)
        if (node->kind == NODE_MPI)
            return HEAP_OWNER_MPI;
    /* A routine whose timer is switched off has no node. */
    return site->is_in_mpi || stack_has_mpi_wrapper(&site->stack) ? HEAP_OWNER_MPI
                                                                  : HEAP_OWNER_USER;
}

static void write_frame(struct writer *writer, struct frame *frame)
{
    if (!frame->location.module)
        locate_aside(&frame->location);
    const struct module *module = frame->location.module;
    unsigned char *at = put_code(writer_make_room(writer, EVENT_ROOM), HEAP_RARE, HEAP_FRAME);
    at = put_uint(at, module ? module->row + 1 : 0);
    stream_commit(writer->stream, put_uint(at, frame->location.offset));
    frame->number = ++writer->frame_count;
}

static void give_up_on_stacks(void *unused)
{
    (void)unused;
    sites_are_too_many = true;
    note("allocations have too many different call stacks, so later ones keep only their site; "
         "lower PROFMPI_HEAP_DEPTH or raise PROFMPI_HEAP_THRESHOLD");
}

/* Most stacks start like the one before. */
static unsigned char *put_stack(struct writer *writer, unsigned char *at,
                                struct frame *const *frames, unsigned count)
{
    unsigned shared = 0;
    while (shared < count && shared < writer->stack_count &&
           writer->stack[shared] == frames[count - 1 - shared]->number)
        shared++;
    at = put_uint(put_uint(at, shared), count - shared);
    for (unsigned i = shared; i < count; i++)
        at = put_uint(at, writer->stack[i] = frames[count - 1 - i]->number);
    writer->stack_count = count;
    return at;
}

static uint32_t write_site(struct writer *writer, const struct site *site)
{
    static _Atomic uint32_t site_count;
    uint32_t number = ++site_count;
    if (number == MOST_SITES)
        run_on_spare_stack(give_up_on_stacks, NULL);
    unsigned count = site->omits_stack ? 0 : site->stack.count;
    for (unsigned i = 0; i < count; i++)
        if (!site->stack.frames[i]->number)
            write_frame(writer, site->stack.frames[i]);

    bool has_path = site->timer && site->thread->root;
    unsigned char *at = writer_make_room(writer, EVENT_ROOM + (size_t)count * LONGEST_NUMBER);
    at = put_uint(put_code(at, HEAP_RARE, HEAP_SITE), number - writer->last_site);
    writer->last_site = number;
    at = put_uint(at, owner_of(site));
    at = put_uint(at, site->function);
    at = put_uint(at, has_path ? site->thread->number + 1 : 0);
    at = put_uint(at, has_path ? site->timer->number : 0);
    stream_commit(writer->stream, put_stack(writer, at, site->stack.frames, count));
    return number;
}

uint32_t site_define(struct table *known, struct writer *writer, const struct site *site,
                     uint64_t key)
{
    uint32_t number = is_profilers_own(&site->stack) ? OWN_SITE : write_site(writer, site);
    table_set(known, key, (uintptr_t)number + 1);
    return number;
}
