#include "pprof/predict/simulation.h"

#include <stdlib.h>

#include "pprof/predict/agenda.h"

/* Where the order makes no difference, a thread takes this many steps while they are in cache. */
#define STEPS_IN_A_TURN 32

/* The entries and exits of a thread that its siblings can still refer to. */
#define MILESTONES 8

enum stage {
    STAGE_BEFORE, /* its step */
    STAGE_WITHIN,
    STAGE_FINISHED,
};

struct milestone {
    struct instant instant;
    bool is_signal;
};

struct history {
    struct milestone milestones[MILESTONES];
    size_t count;
    LIST(uint32_t) watchers;
};

struct actor {
    struct script *script;
    struct visit visit;
    enum stage stage;
    bool is_blocked;
    bool is_listed;          /* among the blocked */
    size_t settled;          /* of its needs, or of its siblings */
    struct history *history; /* if it has siblings */
};

struct simulation {
    const struct preview *preview;
    struct costing *costing;
    const struct pace *paces;
    struct recorder *recorder;
    struct thread_result *results;
    struct actor *actors;
    struct agenda agenda;
    struct agenda blocked; /* by the measured end of a step that they have been blocked in */
    bool has_contention;
};

static void wake(struct simulation *simulation, uint32_t thread)
{
    struct actor *actor = &simulation->actors[thread];
    if (actor->is_blocked)
        agenda_add(&simulation->agenda, (struct turn){actor->visit.enter.predicted, thread});
    actor->is_blocked = false;
}

static void wake_all(struct simulation *simulation, const uint32_t *threads, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        wake(simulation, threads[i]);
    *count = 0;
}

static void block(struct simulation *simulation, struct actor *actor)
{
    actor->is_blocked = true;
    if (!actor->is_listed)
        agenda_add(&simulation->blocked,
                   (struct turn){(double)actor->visit.step->exit, actor->visit.thread});
    actor->is_listed = true;
}

static void pass_milestone(struct simulation *simulation, struct actor *actor,
                           struct instant instant, bool is_signal)
{
    struct history *history = actor->history;
    if (!history)
        return;
    history->milestones[history->count++ % MILESTONES] = (struct milestone){instant, is_signal};
    wake_all(simulation, history->watchers.items, &history->watchers.count);
}

static bool has_passed(const struct actor *sibling, trace_time time)
{
    return sibling->stage == STAGE_FINISHED ||
           (sibling->stage == STAGE_BEFORE ? sibling->visit.step->enter > time
                                           : sibling->visit.step->exit >= time);
}

/* A trace does not say who ended a thread's wait. It is taken to need each sibling's last signal
 * before its measured end, and whatever any sibling did last while it waited. The rest of its time
 * it takes again. */
static double end_of_wait(const struct simulation *simulation, const struct actor *actor,
                          const struct trace_process *process)
{
    const struct step *step = actor->visit.step;
    bool is_end = step->kind == STEP_END;
    struct instant signalled = actor->visit.enter, last = signalled;
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct history *history = simulation->actors[process->first_thread + i].history;
        for (size_t back = 1;
             history != actor->history && back <= MILESTONES && back <= history->count; back++) {
            struct milestone milestone = history->milestones[(history->count - back) % MILESTONES];
            if (milestone.instant.measured > step->exit - is_end)
                continue;
            if (milestone.instant.measured > last.measured)
                last = milestone.instant;
            if (milestone.is_signal || is_end) {
                signalled = instant_later(signalled, milestone.instant);
                break;
            }
        }
    }
    struct instant ready = instant_later(signalled, last);
    return ready.predicted + (double)(step->exit - ready.measured) *
                                 simulation->paces[actor->visit.thread].in_node[step->node];
}

static bool try_wait(struct simulation *simulation, struct actor *actor, bool is_final,
                     double *exit)
{
    const struct trace_process *process =
        &simulation->preview->trace->processes.items[actor->visit.process];
    for (; !is_final && actor->settled < process->thread_count; actor->settled++) {
        struct actor *sibling = &simulation->actors[process->first_thread + actor->settled];
        if (!has_passed(sibling, actor->visit.step->exit)) {
            LIST_APPEND(sibling->history->watchers, actor->visit.thread);
            return false;
        }
    }
    *exit = end_of_wait(simulation, actor, process);
    return true;
}

static bool try_call(struct simulation *simulation, struct actor *actor, bool is_final,
                     double *exit)
{
    struct traffic_state *traffic = &simulation->costing->traffic;
    struct visit *visit = &actor->visit;
    struct outcome outcome = costing_try(simulation->costing, visit, &actor->settled, is_final);
    if (outcome.awaited) {
        traffic_await(traffic, outcome.awaited, visit->thread);
    } else {
        traffic_judge_sends(traffic, visit);
        traffic_leave(traffic, visit);
        *exit = outcome.exit;
        simulation->results[visit->thread].mpi += outcome.exit - visit->enter.predicted;
        simulation->results[visit->thread].stalls += outcome.stall;
    }
    wake_all(simulation, traffic->woken.items, &traffic->woken.count);
    return !outcome.awaited;
}

static void take_next_step(struct actor *actor, double now)
{
    const struct step *step = actor->visit.step = script_next(actor->script);
    actor->stage = step ? STAGE_BEFORE : STAGE_FINISHED;
    if (step) {
        actor->visit.enter = (struct instant){step->enter, now + step->work};
    } else {
        script_close(actor->script);
        actor->script = NULL;
    }
}

/* False if it has to wait. */
static bool try_step(struct simulation *simulation, struct actor *actor, bool is_final)
{
    struct visit *visit = &actor->visit;
    const struct step *step = visit->step;
    bool is_call = step->kind <= STEP_PROBE;
    if (actor->stage == STAGE_BEFORE) {
        actor->stage = STAGE_WITHIN;
        actor->settled = 0;
        if (is_call)
            traffic_enter(&simulation->costing->traffic, visit);
        pass_milestone(simulation, actor, visit->enter, !is_call);
    }
    bool waits = step->kind == STEP_WAIT ||
                 (step->kind == STEP_END && simulation->preview->threads[visit->thread].leads);
    double exit = visit->enter.predicted;
    if (is_call ? !try_call(simulation, actor, is_final, &exit)
                : waits && actor->history && !try_wait(simulation, actor, is_final, &exit))
        return false;
    if (simulation->recorder)
        recorder_take(simulation->recorder, visit->thread, step, visit->enter.predicted, exit);
    pass_milestone(simulation, actor, (struct instant){step->exit, exit}, false);
    simulation->results[visit->thread].end = exit;
    take_next_step(actor, exit);
    return true;
}

static void take_turn(struct simulation *simulation, struct actor *actor, bool is_final)
{
    bool keeps_order = simulation->has_contention || actor->history;
    for (unsigned steps = 1; try_step(simulation, actor, is_final && steps == 1); steps++) {
        if (actor->stage == STAGE_FINISHED)
            return;
        struct turn next = {actor->visit.enter.predicted, actor->visit.thread};
        if (steps == STEPS_IN_A_TURN ||
            (keeps_order && agenda_has_turn_before(&simulation->agenda, next))) {
            agenda_add(&simulation->agenda, next);
            return;
        }
    }
    block(simulation, actor);
}

/* When all are blocked, the one whose step ended first in the measured run goes on: whatever it
 * still waits for had not happened by then, or is not in the trace. NULL if all have finished. */
static struct actor *first_to_give_up(struct simulation *simulation)
{
    while (simulation->blocked.turns.count) {
        struct turn turn = agenda_take(&simulation->blocked);
        struct actor *actor = &simulation->actors[turn.thread];
        actor->is_listed = false;
        if (!actor->is_blocked)
            continue;
        if ((double)actor->visit.step->exit == turn.time) {
            actor->is_blocked = false;
            return actor;
        }
        block(simulation, actor);
    }
    return NULL;
}

static void start_actor(struct simulation *simulation, struct preview *preview, uint32_t thread)
{
    const struct thread_preview *counted = &preview->threads[thread];
    struct actor *actor = &simulation->actors[thread];
    actor->script = script_open(preview, thread, simulation->paces[thread]);
    actor->visit = (struct visit){.thread = thread, .process = counted->process};
    if (preview->trace->processes.items[counted->process].thread_count > 1)
        actor->history = allocate(1, sizeof *actor->history);
    take_next_step(actor, (double)counted->from);
    agenda_add(&simulation->agenda, (struct turn){actor->visit.enter.predicted, thread});
}

void simulate(struct preview *preview, struct costing *costing, const struct pace *paces,
              struct recorder *recorder, struct thread_result *results)
{
    size_t count = preview->trace->threads.count;
    const struct network *network = costing->traffic.network;
    struct simulation simulation = {
        .preview = preview,
        .costing = costing,
        .paces = paces,
        .recorder = recorder,
        .results = results,
        .actors = allocate(count, sizeof(struct actor)),
        .has_contention =
            network->from_rank.width || network->from_host.width || network->buses.width,
    };
    for (uint32_t i = 0; i < count; i++)
        start_actor(&simulation, preview, i);
    for (uint16_t turns = 0;; turns++) {
        bool is_stuck = simulation.agenda.turns.count == 0;
        struct actor *actor = is_stuck ? first_to_give_up(&simulation)
                                       : &simulation.actors[agenda_take(&simulation.agenda).thread];
        if (!actor)
            break;
        if (turns == 0)
            preview_show_progress(preview, actor->visit.step->enter, "ms replayed");
        take_turn(&simulation, actor, is_stuck);
    }
    for (struct actor *actor = simulation.actors; actor < simulation.actors + count; actor++) {
        free(actor->visit.needs.items);
        if (actor->history)
            free(actor->history->watchers.items);
        free(actor->history);
    }
    free(simulation.actors);
    free(simulation.agenda.turns.items);
    free(simulation.blocked.turns.items);
}
