#include "lib/features/sample/accesses.h"

#include <sys/ioctl.h>

#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/features/sample/interrupt.h"
#include "lib/features/sample/pacer.h"
#include "lib/features/sample/precise.h"

#define FAULTS_IN_AN_ALARM 512
/* Every fault is a sample until a thread has used up its credit, which then grows back. */
#define MOST_FAULT_CREDIT 65536
#define FAULT_CREDIT_IN_A_SECOND 4096
/* A prime, so as not to keep step with a loop over several arrays. */
#define SPARSE_FAULT_PERIOD 61

static struct precise_events precise;
static const struct clock_record *clock_facts;

void accesses_prepare(void)
{
    clock_facts = &database()->clock;
    precise_events_find(&precise, EVENT_SOURCES);
}

static struct perf_event_attr with_records(struct perf_event_attr event, uint64_t period)
{
    event.sample_period = period;
    event.sample_type = RING_SAMPLE_TYPE;
    event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    return event;
}

static void close_faults(struct accesses *accesses)
{
    ring_unmap(&accesses->fault_ring);
    perf_close(&accesses->faults);
    perf_close(&accesses->alarm);
}

static void open_faults(struct accesses *accesses, int thread)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS,
                                    .sample_period = FAULTS_IN_AN_ALARM};
    accesses->fault_period = 1;
    accesses->fault_credit = MOST_FAULT_CREDIT;
    if (perf_open(&accesses->faults, with_records(event, 1), thread, NULL, AN_EIGHTH) ||
        !ring_map(&accesses->fault_ring, &accesses->faults) ||
        perf_open(&accesses->alarm, event, thread, NULL, AN_EIGHTH) ||
        !perf_interrupt(&accesses->alarm, thread, SAMPLE_SIGNAL) ||
        !perf_control(&accesses->faults, PERF_EVENT_IOC_ENABLE, 0))
        close_faults(accesses);
}

static bool open_precisely(struct perf_file *file, struct perf_event_attr event, uint64_t period,
                           int thread, const struct perf_file *leader)
{
    event = with_records(event, period);
    for (event.precise_ip = 2; event.precise_ip > 0; event.precise_ip--)
        if (perf_open(file, event, thread, leader, AN_EIGHTH) == 0)
            return true;
    return false;
}

static const struct perf_file *switch_of_loads(const struct accesses *accesses)
{
    return precise.needs_companion ? &accesses->companion : &accesses->loads;
}

static void close_precise(struct accesses *accesses)
{
    ring_unmap(&accesses->precise_ring);
    perf_close(&accesses->stores);
    perf_close(&accesses->loads);
    perf_close(&accesses->companion);
}

static void open_precise(struct accesses *accesses, int thread)
{
    accesses->load_period = process_settings()->sample_loads;
    accesses->store_period = process_settings()->sample_stores;
    /* The members of a group must have one clock. */
    if ((precise.needs_companion &&
         perf_open(&accesses->companion, with_records(precise.companion, 0), thread, NULL,
                   AN_EIGHTH)) ||
        !open_precisely(&accesses->loads, precise.loads, accesses->load_period, thread,
                        precise.needs_companion ? &accesses->companion : NULL) ||
        !ring_map(&accesses->precise_ring, &accesses->loads) ||
        !perf_control(switch_of_loads(accesses), PERF_EVENT_IOC_ENABLE, 0))
        close_precise(accesses);
    else if (precise.has_stores &&
             open_precisely(&accesses->stores, precise.stores, accesses->store_period, thread,
                            NULL) &&
             !perf_control(&accesses->stores, PERF_EVENT_IOC_SET_OUTPUT,
                           (uintptr_t)accesses->loads.descriptor))
        perf_close(&accesses->stores);
}

void accesses_open(struct accesses *accesses, int thread)
{
    *accesses = (struct accesses){0};
    if (precise.has_loads)
        open_precise(accesses, thread);
    open_faults(accesses, thread);
}

void accesses_close(struct accesses *accesses)
{
    close_faults(accesses);
    close_precise(accesses);
}

void accesses_forget_rings(struct accesses *accesses)
{
    accesses->fault_ring = accesses->precise_ring = (struct ring){0};
}

bool accesses_are_waiting(const struct accesses *accesses)
{
    return !ring_is_empty(&accesses->fault_ring) || !ring_is_empty(&accesses->precise_ring);
}

static uint64_t tick_at(uint64_t nanoseconds, struct clock_reading now)
{
    if (!clock_facts || !clock_facts->uses_cycle_counter)
        return nanoseconds;
    uint64_t age = now.nanoseconds > nanoseconds ? now.nanoseconds - nanoseconds : 0;
    return now.cycles - (uint64_t)((unsigned __int128)age * clock_facts->ticks_per_second / SECOND);
}

static struct access access_of(const struct accesses *accesses, const struct ring_sample *sample)
{
    struct access access = {.kind = SAMPLE_FAULT,
                            .accesses = accesses->fault_period,
                            .address = sample->address,
                            .instruction = sample->instruction};
    /* Each kind is counted for half of the time. */
    uint64_t turns = accesses->stores.descriptor ? 2 : 1;
    if (accesses->loads.descriptor && sample->id == accesses->loads.id) {
        access.kind = SAMPLE_LOAD;
        access.accesses = turns * accesses->load_period;
        access.level = level_of_source(sample->source);
        access.cost = (uint32_t)sample->weight;
    } else if (accesses->stores.descriptor && sample->id == accesses->stores.id) {
        access.kind = SAMPLE_STORE;
        access.accesses = turns * accesses->store_period;
    }
    return access;
}

static uint64_t drain(struct accesses *accesses, struct ring *ring, struct scribe *scribe,
                      struct clock_reading now)
{
    uint64_t count = 0;
    /* Our own work may add more, so the number is bounded. */
    for (struct ring_sample sample; count < ring->size / sizeof sample && ring_next(ring, &sample);
         count++) {
        struct access access = access_of(accesses, &sample);
        bool is_of_code = sample.address - sample.instruction < 16;
        if (scribe && sample.address && !is_of_code)
            scribe_access(scribe, tick_at(sample.time, now), &access);
    }
    if (scribe)
        scribe->losses[LOST_ACCESSES] += ring->lost;
    ring->lost = 0;
    return count;
}

static void pay_for_faults(struct accesses *accesses, uint64_t count, uint64_t now_ns)
{
    uint64_t interval = SECOND / FAULT_CREDIT_IN_A_SECOND << pacer_halvings();
    uint64_t earned = (now_ns - accesses->credited_at) / interval;
    uint64_t credit = accesses->fault_credit + earned, period = accesses->fault_period;
    accesses->credited_at += earned * interval;
    credit = credit < MOST_FAULT_CREDIT ? credit : MOST_FAULT_CREDIT;
    accesses->fault_credit = credit > count ? credit - count : 0;
    if (accesses->fault_credit == 0)
        period = SPARSE_FAULT_PERIOD;
    else if (accesses->fault_credit > MOST_FAULT_CREDIT / 4)
        period = 1;
    if (period != accesses->fault_period)
        perf_set_period(&accesses->faults, accesses->fault_period = period);
}

void accesses_collect(struct accesses *accesses, struct scribe *scribe)
{
    if (!accesses_are_waiting(accesses))
        return;
    struct clock_reading now = clock_read_both();
    uint64_t faults = drain(accesses, &accesses->fault_ring, scribe, now);
    if (faults > 0)
        pay_for_faults(accesses, faults, now.nanoseconds);
    if (drain(accesses, &accesses->precise_ring, scribe, now) > 0)
        close_faults(accesses);
}

void accesses_alternate(struct accesses *accesses)
{
    if (!accesses->stores.descriptor)
        return;
    const struct perf_file *turns[] = {switch_of_loads(accesses), &accesses->stores};
    perf_control(turns[accesses->is_on_stores], PERF_EVENT_IOC_DISABLE, 0);
    accesses->is_on_stores = !accesses->is_on_stores;
    perf_control(turns[accesses->is_on_stores], PERF_EVENT_IOC_ENABLE, 0);
}
