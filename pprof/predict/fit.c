#include "pprof/predict/fit.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/predict/agenda.h"

/* A stall takes this many times the first quartile of its kind, and SHORTEST_STALL_NS more. */
#define STALL_RATIO 4

/* Up to here a message's time says nothing about bandwidth. */
#define SHORT_MESSAGE 1024

#define BUCKETS 96
#define CALLS_IN_A_TURN 32

enum subject {
    SUBJECT_CALL,
    SUBJECT_MESSAGE,
    SUBJECT_COLLECTIVE,
};

/* Two buckets for each power of two. */
struct histogram {
    struct bucket {
        double count, time, bytes;
    } buckets[BUCKETS];
    double count;
};

/* A call shows the time of what decided its end. Of all else it shows only an upper bound, which
 * still keeps a few stalls from standing for a whole kind. */
struct sample {
    struct histogram exact, bounds;
};

struct summary {
    double time, bytes; /* means */
    double stall;       /* the time from which on it is one */
};

struct fitting {
    struct fit *fit;
    struct traffic_state traffic;
    struct ledger samples;
};

static struct ledger_key key_of_call(const struct visit *visit)
{
    return (struct ledger_key){two_halves(SUBJECT_CALL, visit->name), length_class(visit->bytes),
                               length_class(visit->step->action_count)};
}

static struct ledger_key key_of_message(enum reach reach, unsigned bits)
{
    return (struct ledger_key){two_halves(SUBJECT_MESSAGE, reach), bits, 0};
}

static struct ledger_key key_of_transfer(const struct fit *fit, const struct traffic_state *traffic,
                                         const struct need *need, const struct cause *cause)
{
    if (need->kind != NEED_MEETING)
        return key_of_message(letter_reach(traffic_letter(traffic, need), &fit->network),
                              length_class(cause->bytes));
    uint32_t party = meeting_party(traffic_meeting(traffic, need));
    return (struct ledger_key){two_halves(SUBJECT_COLLECTIVE, need->name),
                               two_halves(need->is_root, length_class(need->bytes)),
                               two_halves((uint32_t)traffic->preview->parties[party].size,
                                          fit->network.hosts_of_party[party])};
}

static struct estimate estimate_for(const struct fit *fit, struct ledger_key key)
{
    const struct estimate *found = ledger_find(&fit->estimates, &key);
    return found ? *found : (struct estimate){0, SHORTEST_STALL_NS};
}

struct estimate fit_own_time(const struct fit *fit, const struct visit *visit)
{
    return estimate_for(fit, key_of_call(visit));
}

struct estimate fit_transfer(const struct fit *fit, const struct traffic_state *traffic,
                             const struct need *need, const struct cause *cause)
{
    if (need->kind == NEED_MEETING)
        return estimate_for(fit, key_of_transfer(fit, traffic, need, cause));
    enum reach reach = letter_reach(traffic_letter(traffic, need), &fit->network);
    const struct link_terms *link = &fit->network.links[reach];
    return (struct estimate){link->latency + link_occupancy(link, cause->bytes),
                             fit->slack[reach][length_class(cause->bytes)]};
}

static void observe(struct fitting *fitting, struct ledger_key key, trace_time time, uint64_t bytes,
                    bool is_exact)
{
    uint64_t ticks = time > 2 ? (uint64_t)time : 2;
    unsigned power = 63 - (unsigned)__builtin_clzll(ticks);
    unsigned number = 2 * power + (unsigned)(ticks >> (power - 1) & 1);
    struct sample *sample = ledger_get(&fitting->samples, &key);
    struct histogram *histogram = is_exact ? &sample->exact : &sample->bounds;
    struct bucket *bucket = &histogram->buckets[number < BUCKETS ? number : BUCKETS - 1];
    histogram->count++;
    bucket->count++;
    bucket->time += time > 0 ? (double)time : 0;
    bucket->bytes += (double)bytes;
}

static void add_bucket(struct bucket *sum, struct bucket added)
{
    *sum =
        (struct bucket){sum->count + added.count, sum->time + added.time, sum->bytes + added.bytes};
}

/* Of the values that did not stall. There must be some values. */
static struct summary undisturbed(const struct histogram *histogram)
{
    const struct bucket *quartile = histogram->buckets;
    for (uint64_t below = (uint64_t)quartile->count; 4 * (double)below < histogram->count;)
        below += (uint64_t)(++quartile)->count;
    double usual = quartile->time / quartile->count, stall = INFINITY;
    double wanted = fmax(STALL_RATIO * usual, usual + SHORTEST_STALL_NS);
    struct bucket sum = {0};
    for (int i = 0; i < BUCKETS && isinf(stall); i++) {
        int power = i / 2;
        if (ldexp(2 + i % 2, power - 1) > wanted)
            stall = ldexp(2 + i % 2, power - 1);
        else
            add_bucket(&sum, histogram->buckets[i]);
    }
    return (struct summary){sum.time / sum.count, sum.bytes / sum.count, stall};
}

static struct summary summary_of(const struct sample *sample)
{
    struct histogram all = sample->bounds;
    for (size_t i = 0; i < BUCKETS; i++)
        add_bucket(&all.buckets[i], sample->exact.buckets[i]);
    all.count += sample->exact.count;
    struct summary bound = undisturbed(&all);
    struct summary exact = sample->exact.count > 0 ? undisturbed(&sample->exact) : bound;
    return exact.time < bound.time ? exact : bound;
}

bool fit_eager_limits(struct fit *fit, const struct eager_evidence evidence[REACH_COUNT])
{
    bool has_changed = false;
    for (enum reach reach = 0; reach < REACH_COUNT; reach++) {
        uint64_t limit = eager_limit_from(&evidence[reach]);
        has_changed |= limit != fit->network.links[reach].eager_limit;
        fit->network.links[reach].eager_limit = limit;
    }
    return has_changed;
}

static void observe_call(struct fitting *fitting, struct visit *visit)
{
    struct traffic_state *traffic = &fitting->traffic;
    for (size_t i = 0; i < visit->needs.count; i++)
        if (visit->needs.items[i].kind == NEED_BEGINNING)
            traffic_claim(traffic, visit, &visit->needs.items[i]);
    traffic_judge_sends(traffic, visit);
    fit_eager_limits(fitting->fit, traffic->evidence);

    trace_time enter = visit->step->enter, exit = visit->step->exit, attended = enter;
    const struct need *decisive = NULL;
    struct cause latest = {0};
    for (size_t i = 0; i < visit->needs.count; i++) {
        const struct need *need = &visit->needs.items[i];
        struct cause cause = cause_of(traffic, visit, need, &fitting->fit->network);
        if (cause.state == CAUSE_MISSING)
            return;
        if (cause.state != CAUSE_NONE &&
            (!decisive || cause.ready.measured > latest.ready.measured ||
             (cause.ready.measured == latest.ready.measured && cause.bytes > latest.bytes))) {
            decisive = need;
            latest = cause;
        }
        trace_time attention = attention_to(traffic, visit, need).ready.measured;
        attended = attention > attended ? attention : attended;
    }
    trace_time ready = latest.ready.measured;
    trace_time unattended = attended - (ready > enter ? ready : enter);
    bool is_plain = unattended <= SHORTEST_STALL_NS || unattended <= exit - attended;
    /* What was ready long before the call says little about how long it took to come. */
    bool was_ready = !decisive || enter - ready > exit - enter;
    observe(fitting, key_of_call(visit), exit - enter, 0, is_plain && was_ready);
    for (size_t i = 0; decisive && i < visit->needs.count; i++) {
        const struct need *need = &visit->needs.items[i];
        struct cause cause =
            need == decisive ? latest : cause_of(traffic, visit, need, &fitting->fit->network);
        if (cause.state != CAUSE_NONE && need->kind != NEED_ENVELOPE)
            observe(fitting, key_of_transfer(fitting->fit, traffic, need, &cause),
                    exit - cause.ready.measured, cause.bytes,
                    is_plain && !was_ready && need == decisive);
    }
}

/* Goes on to the exit of a call that depends on others. Returns false at the thread's end. */
static bool run_ahead(struct fitting *fitting, struct script *script, struct visit *visit,
                      struct turn *turn)
{
    for (unsigned calls = 1; (visit->step = script_next(script)); calls++) {
        if (visit->step->kind > STEP_PROBE)
            continue;
        visit->enter.measured = visit->step->enter;
        traffic_enter(&fitting->traffic, visit);
        if (visit->needs.count || calls >= CALLS_IN_A_TURN) {
            *turn = (struct turn){(double)visit->step->exit, visit->thread};
            return true;
        }
        observe_call(fitting, visit);
    }
    return false;
}

/* Calls are left in the measured order, so that each knows all that preceded its end. */
static void observe_calls(struct fitting *fitting, struct preview *preview)
{
    size_t count = preview->trace->threads.count, most_nodes = 0;
    for (size_t i = 0; i < count; i++)
        if (preview->trace->threads.items[i].node_count > most_nodes)
            most_nodes = preview->trace->threads.items[i].node_count;
    double *no_paces = allocate(most_nodes, sizeof *no_paces);
    struct script **scripts = allocate(count, sizeof(struct script *));
    struct visit *visits = allocate(count, sizeof *visits);
    struct agenda agenda = {0};
    struct turn turn;
    for (uint32_t i = 0; i < count; i++) {
        scripts[i] = script_open(preview, i, (struct pace){.in_node = no_paces});
        visits[i] = (struct visit){.thread = i, .process = preview->threads[i].process};
        if (run_ahead(fitting, scripts[i], &visits[i], &turn))
            agenda_add(&agenda, turn);
    }
    bool has_turn = false;
    for (uint16_t turns = 0; has_turn || agenda.turns.count; turns++) {
        turn = has_turn ? agenda_exchange(&agenda, turn) : agenda_take(&agenda);
        struct visit *visit = &visits[turn.thread];
        if (turns == 0)
            preview_show_progress(preview, visit->step->enter, "ms fitted");
        observe_call(fitting, visit);
        traffic_leave(&fitting->traffic, visit);
        has_turn = run_ahead(fitting, scripts[visit->thread], visit, &turn);
    }
    for (size_t i = 0; i < count; i++) {
        script_close(scripts[i]);
        free(visits[i].needs.items);
    }
    free(agenda.turns.items);
    free(visits);
    free(scripts);
    free(no_paces);
}

/* Where the line through the shortest and the longest messages starts. */
static double latency_of(struct summary first, struct summary last)
{
    if (last.bytes > first.bytes && last.bytes > SHORT_MESSAGE)
        return first.time - first.bytes * (last.time - first.time) / (last.bytes - first.bytes);
    return first.bytes <= SHORT_MESSAGE ? first.time : 0;
}

static double time_per_byte(struct summary point, double latency)
{
    return (point.time - latency) / fmax(point.bytes, 1);
}

static void fit_link(struct fitting *fitting, enum reach reach)
{
    struct fit *fit = fitting->fit;
    struct summary points[LENGTH_CLASSES];
    const struct sample *samples[LENGTH_CLASSES];
    unsigned classes[LENGTH_CLASSES];
    size_t count = 0;
    double bound = INFINITY;
    for (unsigned bits = 0; bits < LENGTH_CLASSES; bits++) {
        struct ledger_key key = key_of_message(reach, bits);
        fit->slack[reach][bits] = SHORTEST_STALL_NS;
        if (!(samples[bits] = ledger_find(&fitting->samples, &key)))
            continue;
        points[bits] = summary_of(samples[bits]);
        bound = fmin(bound, points[bits].time);
        if (samples[bits]->exact.count > 0) {
            fit->slack[reach][bits] = points[bits].stall - points[bits].time;
            classes[count++] = bits;
        }
    }
    if (!(fit->has_messages[reach] = count > 0))
        return;
    struct link_terms *link = &fit->network.links[reach];
    link->latency =
        fmax(fmin(latency_of(points[classes[0]], points[classes[count - 1]]), bound), 0);
    /* A size that no call waited for gets the bandwidth of the next larger one that some did. */
    for (size_t bits = 0, next = 0; bits < LENGTH_CLASSES; bits++) {
        next += bits > classes[next] && next + 1 < count;
        struct summary point = points[classes[next]];
        bool says_nothing = bits > classes[next] && point.bytes <= SHORT_MESSAGE;
        link->per_byte[bits] = says_nothing ? 0 : time_per_byte(point, link->latency);
        if (samples[bits])
            link->per_byte[bits] =
                fmin(link->per_byte[bits], time_per_byte(points[bits], link->latency));
    }
}

void fit_open(struct fit *fit, const struct preview *preview)
{
    *fit = (struct fit){.estimates.value_size = sizeof(struct estimate)};
    network_open(&fit->network, preview, &(struct machine_description){0});
    for (enum reach reach = 0; reach < REACH_COUNT; reach++)
        fit->network.links[reach].eager_limit = USUAL_EAGER_LIMIT;
}

void fit_to_trace(struct fit *fit, struct preview *preview)
{
    struct fitting fitting = {.fit = fit, .samples.value_size = sizeof(struct sample)};
    traffic_open(&fitting.traffic, &fit->network, &fit->network);
    observe_calls(&fitting, preview);
    fit_eager_limits(fit, fitting.traffic.evidence);
    traffic_close(&fitting.traffic);
    for (enum reach reach = 0; reach < REACH_COUNT; reach++)
        fit_link(&fitting, reach);
    size_t position = 0;
    for (const struct sample *sample; (sample = ledger_next(&fitting.samples, &position));) {
        if (sample->exact.count == 0)
            continue;
        struct summary summary = summary_of(sample);
        *(struct estimate *)ledger_get(&fit->estimates, ledger_key_of(sample)) =
            (struct estimate){summary.time, summary.stall - summary.time};
    }
    ledger_clear(&fitting.samples);
    fit->has_times = true;
}

void fit_free(struct fit *fit)
{
    network_close(&fit->network);
    ledger_clear(&fit->estimates);
}
