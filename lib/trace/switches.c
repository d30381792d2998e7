#include "lib/trace/switches.h"

#include "lib/base/launcher.h"
#include "lib/base/quantities.h"
#include "lib/base/signal_mask.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/tracing.h"
#include "lib/output/blocks.h"
#include "lib/trace/clock.h"

#define KNOWN_SWITCHES 256
#define LARGEST_BLOCK ((size_t)1024 * 1024)
#define SMALLEST_BLOCK ((size_t)32 * 1024)
#define BLOCKS_IN_A_LIMIT 16
#define NEVER UINT64_MAX

/* Tracing is on while there is none of these. */
enum hindrance {
    NOT_WANTED = 1,
    SWITCHED_OFF = 2,
    PAUSED = 4,
    OUTSIDE_WINDOW = 8,
    FULL = 16,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace_switch switches[KNOWN_SWITCHES];
static _Atomic uint64_t switch_count;
static unsigned hindrances = NOT_WANTED;
static struct trace_plan plan;
static _Atomic bool is_planned;
static _Atomic uint64_t next_edge = NEVER;
static uint64_t window_end;
static _Atomic uint64_t written;

const struct trace_plan *trace_plan(void)
{
    return is_planned ? &plan : NULL;
}

/* A signal handler may start a timer, and so come here. */
static sigset_t take_lock(void)
{
    sigset_t signals = block_signals();
    pthread_mutex_lock(&lock);
    return signals;
}

static void release_lock(const sigset_t *signals)
{
    pthread_mutex_unlock(&lock);
    restore_signals(signals);
}

static void log_switch(uint64_t wall, const char *mark)
{
    struct trace_switch *entry = &switches[switch_count % KNOWN_SWITCHES];
    *entry = (struct trace_switch){.wall = wall, .on = !hindrances, .is_mark = mark != NULL};
    copy_shared_text(entry->mark, mark ? mark : "", sizeof entry->mark);
    switch_count++;
    threads_set_detour(DETOUR_TRACE_CARE, true);
}

static void hinder(unsigned hindrance, bool applies, uint64_t wall)
{
    bool was_on = !hindrances;
    hindrances = applies ? hindrances | hindrance : hindrances & ~hindrance;
    if (was_on == !hindrances)
        return;
    database()->trace.off_since = hindrances ? wall : 0;
    log_switch(wall, NULL);
}

static void pass_edges(uint64_t wall)
{
    while (next_edge <= wall) {
        bool ends = next_edge == window_end;
        hinder(OUTSIDE_WINDOW, ends, next_edge);
        next_edge = ends ? NEVER : window_end;
    }
}

static void hinder_now(unsigned hindrance, bool applies)
{
    sigset_t signals = take_lock();
    uint64_t wall = timebase_wall_now();
    pass_edges(wall);
    hinder(hindrance, applies, wall);
    release_lock(&signals);
}

bool trace_pass_time(void)
{
    uint64_t edge = next_edge;
    if (edge != NEVER && edge <= timebase_wall_now())
        hinder_now(0, false);
    return next_edge != NEVER;
}

bool trace_switch(bool on)
{
    if (process_settings()->trace)
        hinder_now(SWITCHED_OFF, !on);
    return process_settings()->trace;
}

void trace_note_pause(bool paused)
{
    hinder_now(PAUSED, paused);
}

bool trace_mark_from_outside(const char *text)
{
    sigset_t signals = take_lock();
    if (!hindrances)
        log_switch(timebase_wall_now(), text);
    release_lock(&signals);
    return process_settings()->trace;
}

void trace_note_block(size_t size, bool was_written)
{
    if (!was_written)
        hinder_now(FULL, true);
    const struct settings *settings = process_settings();
    bool is_full = (written += size) + plan.block_size > settings->trace_limit;
    if (settings->trace_latest && database()->trace.limiting == LIMIT_KEPT_LAST)
        note("the trace reached --trace-limit, so only its latest events are kept");
    if (!is_full || settings->trace_latest)
        return;
    database()->trace.limiting = LIMIT_KEPT_FIRST;
    hinder_now(FULL, true);
    if (settings->sample)
        note("the trace, which --sample keeps for `pprof fold`, reached --trace-limit and stops "
             "there; the profile and the samples go on. `pprof estimate` proposes a filter, and "
             "--no-sample-trace does without it.");
    else
        note("the trace reached --trace-limit and stops there; the profile is complete. `pprof "
             "estimate` proposes a filter, and --trace-latest keeps the end instead.");
}

uint64_t trace_switch_count(void)
{
    return switch_count;
}

bool trace_next_switch(uint64_t *next, struct trace_switch *found)
{
    if (*next == switch_count)
        return false;
    sigset_t signals = take_lock();
    if (switch_count - *next > KNOWN_SWITCHES)
        *next = switch_count - KNOWN_SWITCHES;
    *found = switches[(*next)++ % KNOWN_SWITCHES];
    release_lock(&signals);
    return true;
}

static uint64_t ticks_in(uint64_t nanoseconds)
{
    unsigned __int128 ticks = (unsigned __int128)nanoseconds * timebase_ticks_per_second() / SECOND;
    return ticks < INT64_MAX ? (uint64_t)ticks : INT64_MAX;
}

static void make_plan(const struct settings *settings)
{
    plan = (struct trace_plan){
        .filter = {settings->trace_groups, settings->trace_include, settings->trace_exclude},
        .marks = settings->trace_mark,
        .shortest_ticks = ticks_in(settings->trace_min_duration),
        .block_size = LARGEST_BLOCK};
    while (plan.block_size > SMALLEST_BLOCK &&
           plan.block_size * BLOCKS_IN_A_LIMIT > settings->trace_limit)
        plan.block_size /= 2;
    if (settings->trace_latest)
        blocks_keep_latest(settings->trace_limit / plan.block_size - 1, plan.block_size);
    window_end = settings->trace_to ? timebase_origin() + ticks_in(settings->trace_to) : NEVER;
    uint64_t window_start = timebase_origin() + ticks_in(settings->trace_from);
    next_edge = window_start < window_end ? window_start : NEVER;
    hindrances |= OUTSIDE_WINDOW | (settings->trace_on_request ? SWITCHED_OFF : 0);
    database()->trace.clock = trace_clock_identity();
    is_planned = true;
}

void trace_configure(void)
{
    const struct settings *settings = process_settings();
    int rank = database()->process.ranks ? database()->process.rank : launcher()->rank;
    bool is_wanted = process_is_enabled() && settings->trace &&
                     (!settings->trace_ranks[0] || rank_list_has(settings->trace_ranks, rank) > 0);
    if (!is_wanted && !is_planned)
        return;
    if (settings->trace_to && settings->trace_to <= settings->trace_from)
        note("nothing is traced, as --trace-to is not after --trace-from");
    sigset_t signals = take_lock();
    if (!is_planned)
        make_plan(settings);
    uint64_t wall = threads_first() ? timebase_wall_now() : timebase_origin();
    pass_edges(wall);
    hinder(NOT_WANTED, !is_wanted, wall);
    threads_set_detour(DETOUR_TRACE_CARE, true);
    release_lock(&signals);
}
