#include "pprof/view/scene.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_COLUMNS 1000
#define USUAL_FIT 64
#define LONGEST_TRACE_S 1e9

static bool choose_period(struct scene *scene, struct exchange *exchange)
{
    double from = 0, to = seconds_of(scene->trace->end);
    if (!exchange_number(exchange, "from", 0, LONGEST_TRACE_S, &from) ||
        !exchange_number(exchange, "to", from, LONGEST_TRACE_S, &to) ||
        !exchange_count(exchange, "columns", MOST_SCENE_COLUMNS, &scene->columns))
        return false;
    scene->from = llround(from * 1e9);
    scene->to = llround(to * 1e9) > scene->from ? llround(to * 1e9) : scene->from + 1;
    if ((trace_time)scene->columns > scene->to - scene->from)
        scene->columns = (size_t)(scene->to - scene->from);
    return true;
}

static bool is_selected(const struct scene *scene, uint32_t rank)
{
    return scene->ranks.ranges.count == 0 || rank_set_has(&scene->ranks, rank);
}

/* What a row's name stands for. */
struct choice {
    unsigned long first, last;  /* ranks */
    unsigned long host, thread; /* NO_INDEX for any */
};

static bool take_number(const char **text, unsigned long *number)
{
    size_t digits = strspn(*text, "0123456789");
    *number = strtoul(*text, NULL, 10);
    *text += digits;
    return digits > 0 && *number < NO_INDEX;
}

static bool take_sign(const char **text, char sign)
{
    bool found = **text == sign;
    *text += found;
    return found;
}

static bool parse_row(const char *name, struct choice *choice)
{
    *choice = (struct choice){0, NO_INDEX, NO_INDEX, NO_INDEX};
    if (strcmp(name, "all") == 0)
        return true;
    if (take_sign(&name, 'h'))
        return take_number(&name, &choice->host) && !*name;
    if (!take_number(&name, &choice->first))
        return false;
    choice->last = choice->first;
    if (take_sign(&name, '-'))
        return take_number(&name, &choice->last) && !*name;
    return !*name || (take_sign(&name, '.') && take_number(&name, &choice->thread) && !*name);
}

/* A thread stays in the first row that names it. */
static bool add_row(struct scene *scene, const char *name, struct messages *messages)
{
    const struct trace *trace = scene->trace;
    struct choice choice;
    if (!parse_row(name, &choice))
        return FAIL(messages, "a row is called as in 3, 3.1, 8-15, h2 or all, not '%s'", name);
    if (scene->rows.count == MOST_SCENE_ROWS)
        return FAIL(messages, "at most %d rows can be drawn at a time", MOST_SCENE_ROWS);
    size_t first = scene->threads.count;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        if (process->rank < choice.first || process->rank > choice.last ||
            (choice.host != NO_INDEX && choice.host != process->host) ||
            !is_selected(scene, process->rank))
            continue;
        for (size_t at = process->first_thread; at < process->first_thread + process->thread_count;
             at++) {
            if (scene->row_of[at] != NO_INDEX ||
                (choice.thread != NO_INDEX && choice.thread != trace->threads.items[at].number))
                continue;
            scene->row_of[at] = (uint32_t)scene->rows.count;
            LIST_APPEND(scene->threads, at);
        }
    }
    LIST_APPEND(scene->rows, (struct scene_row){name, first, scene->threads.count - first});
    return true;
}

/* Threads if they are few, or else ranks, or else runs of ranks. */
static void add_usual_rows(struct scene *scene, struct exchange *exchange, size_t most)
{
    const struct trace *trace = scene->trace;
    LIST(const struct trace_process *) chosen = {0};
    size_t threads = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (is_selected(scene, trace->processes.items[i].rank)) {
            LIST_APPEND(chosen, &trace->processes.items[i]);
            threads += trace->processes.items[i].thread_count;
        }
    size_t step = (chosen.count + most - 1) / most;
    for (size_t i = 0; i < chosen.count; i += step) {
        const struct trace_process *process = chosen.items[i];
        uint32_t last = chosen.items[(i + step < chosen.count ? i + step : chosen.count) - 1]->rank;
        bool by_thread = threads <= most && process->thread_count > 1;
        for (size_t j = 0; j < (by_thread ? process->thread_count : 1); j++) {
            const char *form = by_thread ? "%u.%u" : last > process->rank ? "%u-%u" : "%u";
            uint32_t second =
                by_thread ? trace->threads.items[process->first_thread + j].number : last;
            add_row(scene, pool_printf(&exchange->pool, form, process->rank, second),
                    &exchange->messages);
        }
    }
    free(chosen.items);
}

bool scene_open(struct scene *scene, struct exchange *exchange)
{
    const struct trace *trace = &exchange->run->trace;
    *scene = (struct scene){.trace = trace, .columns = USUAL_COLUMNS};
    if (!exchange->run->has_trace)
        return FAIL(&exchange->messages, "this run has no trace; `profrun --trace` records one");
    size_t fit = USUAL_FIT;
    if (!choose_period(scene, exchange) ||
        !exchange_count(exchange, "fit", MOST_SCENE_ROWS, &fit) ||
        !request_ranks(exchange->request, &scene->ranks, &exchange->messages))
        return false;
    scene->row_of = allocate(trace->threads.count, sizeof *scene->row_of);
    for (size_t i = 0; i < trace->threads.count; i++)
        scene->row_of[i] = NO_INDEX;
    const char *names = request_value(exchange->request, "rows");
    if (!names)
        add_usual_rows(scene, exchange, fit);
    char *rest = names ? pool_copy(&exchange->pool, names, strlen(names)) : NULL;
    for (const char *name; (name = strsep(&rest, ","));)
        if (!add_row(scene, name, &exchange->messages))
            return false;
    return scene->threads.count || FAIL(&exchange->messages, "the trace has none of those ranks");
}

void scene_close(struct scene *scene)
{
    rank_set_free(&scene->ranks);
    free(scene->rows.items);
    free(scene->threads.items);
    free(scene->row_of);
}

size_t scene_column_at(const struct scene *scene, trace_time time)
{
    double column = (double)(time - scene->from) / scene_column_ns(scene);
    return (size_t)fmax(0, fmin(column, (double)scene->columns - 1));
}

static double events_of_all_threads(const struct scene *scene)
{
    return (double)(trace_events_before(scene->trace, scene->to) -
                    trace_events_before(scene->trace, scene->from));
}

double scene_events(const struct scene *scene)
{
    double shown = 0, all = 0;
    for (size_t i = 0; i < scene->trace->threads.count; i++) {
        double events = (double)scene->trace->threads.items[i].event_count;
        all += events;
        shown += scene->row_of[i] == NO_INDEX ? 0 : events;
    }
    return all > 0 ? events_of_all_threads(scene) * shown / all : 0;
}

void scene_put(const struct scene *scene, struct exchange *exchange, bool is_exact)
{
    struct table table =
        exchange_table(exchange, "scene", "from_s,to_s,columns,events,all_events,is_exact");
    TABLE_PUT(&table, moment(scene->from), moment(scene->to), count_cell(scene->columns),
              count_cell((uint64_t)scene_events(scene)),
              count_cell((uint64_t)events_of_all_threads(scene)), count_cell(is_exact));
    table_finish(&table);
}

void scene_put_thread(const struct scene *scene, struct table *table, size_t thread)
{
    uint32_t row = scene->row_of[thread];
    TABLE_PUT(table, text_cell(row == NO_INDEX ? NULL : scene->rows.items[row].name),
              count_cell(scene->trace->threads.items[thread].rank),
              count_cell(scene->trace->threads.items[thread].number));
}
