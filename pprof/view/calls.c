/* The routes on the calls of a scene's first thread: `depth` over its period, and `stack` at its
 * start. */
#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/sites.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

#define MOST_LEVELS 64
#define FIRST_REACH_NS 1000
#define WIDER_EACH_TIME 16
#define MOST_EVENTS_SEARCHED 2000000

struct call {
    trace_time from, to;
    uint32_t node;
    bool is_cut_before, is_cut_after; /* by the edge of what was read */
    size_t depth;
};

struct walk {
    size_t thread;
    trace_time from, to;
    void (*take)(struct walk *walk, const struct call *call); /* when it ends */
    const struct scene *scene;
    LIST(struct call) kept;
};

/* Returns the number of events. */
static uint64_t walk_calls(struct walk *walk)
{
    struct trace_reader *reader =
        trace_reader_open(walk->scene->trace, walk->thread, walk->from, walk->to);
    LIST(struct call) open = {0};
    const struct event *events;
    uint64_t total = 0;
    for (size_t count; (count = trace_reader_next(reader, &events)); total += count)
        for (const struct event *event = events; event < events + count; event++) {
            bool at_edge = event->flags & EVENT_AT_EDGE;
            if (event->kind == EVENT_ENTER) {
                struct call call = {.from = event->time, .node = event->node, .depth = open.count};
                call.is_cut_before = at_edge && event->time == walk->from && walk->from > 0;
                LIST_APPEND(open, call);
            } else if (event->kind == EVENT_LEAVE && open.count) {
                struct call *call = &open.items[--open.count];
                call->to = event->time;
                call->is_cut_after =
                    at_edge && event->time == walk->to && walk->to < walk->scene->trace->end;
                walk->take(walk, call);
            }
        }
    trace_reader_close(reader);
    free(open.items);
    return total;
}

static const struct trace_node *node_of(const struct walk *walk, const struct call *call)
{
    return &walk->scene->trace->threads.items[walk->thread].nodes[call->node];
}

static void put_name(struct exchange *exchange, struct table *table, const struct trace_node *node)
{
    const struct name *name = study_name(&exchange->run->study, node->name);
    TABLE_PUT(table, text_cell(name->text), text_cell(name->group));
}

static void keep_if_over_a_middle(struct walk *walk, const struct call *call)
{
    double width = scene_column_ns(walk->scene);
    if (call->depth < MOST_LEVELS && round((double)(call->from - walk->from) / width) !=
                                         round((double)(call->to - walk->from) / width))
        LIST_APPEND(walk->kept, *call);
}

void answer_depth(struct exchange *exchange, const struct scene *scene)
{
    struct walk walk = {scene->threads.items[0], scene->from, scene->to, keep_if_over_a_middle,
                        .scene = scene};
    walk_calls(&walk);
    struct table table = exchange_table(exchange, "calls", "depth,from_s,to_s,name,group");
    for (size_t i = 0; i < walk.kept.count; i++) {
        const struct call *call = &walk.kept.items[i];
        TABLE_PUT(&table, count_cell(call->depth), moment(call->from), moment(call->to));
        put_name(exchange, &table, node_of(&walk, call));
    }
    table_finish(&table);
    free(walk.kept.items);
}

static void keep_if_open_at_start(struct walk *walk, const struct call *call)
{
    if (call->from <= walk->scene->from && call->to > walk->scene->from)
        LIST_APPEND(walk->kept, *call);
}

/* The root lasts as long as the thread, so it is no reason to read on. */
static bool has_cut_call(const struct walk *walk)
{
    for (size_t i = 0; i < walk->kept.count; i++) {
        const struct call *call = &walk->kept.items[i];
        if (call->depth && (call->is_cut_before || call->is_cut_after))
            return true;
    }
    return false;
}

static void put_site(struct study *study, struct table *table, uint32_t site)
{
    bool is_known = site != NO_INDEX && !site_is_unknown(&study->run.catalog, site);
    const struct source_frame *frame = is_known ? place_of_call(study, &site, 1).frame : NULL;
    bool has_line = frame && frame->line;
    TABLE_PUT(table, text_cell(frame ? frame->function : NULL),
              text_cell(has_line ? frame->file : NULL),
              has_line ? count_cell(frame->line) : EMPTY_CELL);
}

void answer_stack(struct exchange *exchange, const struct scene *scene)
{
    const struct trace_thread *thread = &scene->trace->threads.items[scene->threads.items[0]];
    struct walk walk = {scene->threads.items[0], .take = keep_if_open_at_start, .scene = scene};
    for (trace_time reach = FIRST_REACH_NS;; reach *= WIDER_EACH_TIME) {
        walk.kept.count = 0;
        walk.from = scene->from > reach ? scene->from - reach : 0;
        walk.to = scene->from + reach;
        if (walk_calls(&walk) > MOST_EVENTS_SEARCHED / WIDER_EACH_TIME || !has_cut_call(&walk) ||
            reach > LAST_MOMENT / WIDER_EACH_TIME)
            break;
    }
    struct study *study = &exchange->run->study;
    study->messages = &exchange->messages;
    struct table table =
        exchange_table(exchange, "calls", "rank,thread,from_s,to_s,name,group,function,file,line");
    for (size_t i = 0; i < walk.kept.count && i < MOST_LEVELS; i++) {
        const struct call *call = &walk.kept.items[i];
        TABLE_PUT(&table, count_cell(thread->rank), count_cell(thread->number));
        if (call->depth == 0)
            TABLE_PUT(&table, moment(thread->start), moment(thread->end));
        else
            TABLE_PUT(&table, call->is_cut_before ? EMPTY_CELL : moment(call->from),
                      call->is_cut_after ? EMPTY_CELL : moment(call->to));
        put_name(exchange, &table, node_of(&walk, call));
        put_site(study, &table, node_of(&walk, call)->site);
    }
    table_finish(&table);
    study->messages = &exchange->run->messages;
    free(walk.kept.items);
}
