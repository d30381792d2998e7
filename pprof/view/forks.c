/* Where the threads of a scene were forked and joined. */
#include <stdlib.h>

#include "pprof/replay/in_order.h"
#include "pprof/util/order.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

#define MOST_ACTIONS_OF_A_THREAD 20000

struct action {
    trace_time time;
    uint64_t identity;
    size_t thread;
    enum thread_action variety;
};

struct actions {
    LIST(struct action) list;
};

static void read_actions(const struct scene *scene, size_t thread, struct actions *actions)
{
    struct trace_reader *reader = trace_reader_open(scene->trace, thread, scene->from, scene->to);
    const struct event *events;
    size_t limit = actions->list.count + MOST_ACTIONS_OF_A_THREAD;
    for (size_t count; actions->list.count < limit && (count = trace_reader_next(reader, &events));)
        for (const struct event *event = events; event < events + count; event++)
            if (event->kind == EVENT_THREAD && event->variety != THREAD_WAITED)
                LIST_APPEND(actions->list, (struct action){event->time, event->thread_identity,
                                                           thread, event->variety});
    trace_reader_close(reader);
}

/* A worker may hear of its region's end only after the join. */
static int compare_actions(const void *first, const void *second)
{
    const struct action *a = first, *b = second;
    return a->identity != b->identity ? COMPARE(a->identity, b->identity)
           : a->time != b->time       ? COMPARE(a->time, b->time)
                                      : COMPARE(a->variety, b->variety);
}

static void put_line(const struct scene *scene, struct table *table, const char *kind,
                     const struct action *from, const struct action *to)
{
    if (!from || !to || scene->row_of[from->thread] == scene->row_of[to->thread])
        return;
    TABLE_PUT(table, text_cell(kind));
    scene_put_thread(scene, table, from->thread);
    scene_put_thread(scene, table, to->thread);
    TABLE_PUT(table, moment(from->time), moment(to->time));
}

/* Identities are reused, so each fork starts a new family. */
static void put_families(const struct scene *scene, struct table *table, struct actions *actions,
                         size_t most)
{
    const struct action *first = actions->list.items, *end = first + actions->list.count;
    qsort(actions->list.items, actions->list.count, sizeof *first, compare_actions);
    for (const struct action *after; first < end && table_rows(table) < most; first = after) {
        const struct action *fork = first->variety == THREAD_FORKS ? first : NULL, *join = NULL;
        for (after = first; after < end && after->identity == first->identity &&
                            (after == first || after->variety != THREAD_FORKS);
             after++)
            join = after->variety == THREAD_JOINS ? after : join;
        for (const struct action *action = first; action < after; action++)
            if (action->variety == THREAD_BEGINS)
                put_line(scene, table, "fork", fork, action);
            else if (action->variety == THREAD_ENDS)
                put_line(scene, table, "join", action, join);
    }
}

static bool is_in_several_rows(const struct scene *scene, const struct trace_process *process)
{
    const uint32_t *rows = &scene->row_of[process->first_thread];
    for (size_t i = 1; i < process->thread_count; i++)
        if (rows[i] != rows[0])
            return true;
    return false;
}

void put_forks(struct exchange *exchange, const struct scene *scene, size_t most)
{
    struct table table = exchange_table(
        exchange, "forks", "kind,src_row,src,src_thread,dst_row,dst,dst_thread,from_s,to_s");
    struct actions actions = {0};
    for (size_t i = 0; i < scene->trace->processes.count; i++) {
        const struct trace_process *process = &scene->trace->processes.items[i];
        if (!is_in_several_rows(scene, process))
            continue;
        actions.list.count = 0;
        for (size_t j = 0; j < process->thread_count; j++)
            read_actions(scene, process->first_thread + j, &actions);
        if (actions.list.count)
            put_families(scene, &table, &actions, most);
    }
    if (table_rows(&table) >= most) {
        table.cells.count = 0;
        messages_add(&exchange->messages, SEVERITY_NOTE,
                     "zoom in to see where threads fork and join");
    }
    table_finish(&table);
    free(actions.list.items);
}
