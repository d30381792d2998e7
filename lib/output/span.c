#include "lib/output/span.h"

#include "lib/core/calls.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/output/lineage.h"

static bool has_begun;

static uint64_t mpi_ticks_so_far(const struct span_record *span)
{
    return span->thread ? calls_total_ticks(span->thread) : 0;
}

void span_begins(void)
{
    struct span_record *span = &database()->span;
    if (span->opened_at)
        return;
    has_begun = true;
    lineage_claim(true);
    span->thread = measured_thread();
    uint64_t now = timebase_now();
    span->mpi_ticks_at_opening = mpi_ticks_so_far(span);
    span->opened_at = now;
}

void span_ends(void)
{
    struct span_record *span = &database()->span;
    uint64_t opened_at = atomic_exchange(&span->opened_at, 0);
    if (!opened_at)
        return;
    span->closed_mpi_ticks += mpi_ticks_so_far(span) - span->mpi_ticks_at_opening;
    span->closed_ticks += timebase_now() - opened_at;
}

bool span_has_begun(void)
{
    return has_begun;
}

bool span_is_open(void)
{
    return database()->span.opened_at != 0;
}
