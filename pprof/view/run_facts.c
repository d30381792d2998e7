/* The route `run`: what there is to show. */
#include <stdlib.h>

#include "pprof/analysis/traced.h"
#include "pprof/view/routes.h"

static struct cell trace_length(const struct served_run *run)
{
    return run && run->has_trace ? real_cell(seconds_of(run->trace.end)) : EMPTY_CELL;
}

static void put_facts(struct exchange *exchange)
{
    const struct served_run *run = exchange->run;
    const struct served *served = exchange->served;
    const struct served_run *other = served->run_count > 1 ? &served->runs[1] : NULL;
    const struct request *request = exchange->request;
    struct table table = exchange_table(
        exchange, "facts",
        "name,size,trace_s,events,has_heap,is_running,other_run,other_trace_s,from,to,ranks");
    TABLE_PUT(&table, text_cell(run->study.run.name), count_cell(run->study.run.size),
              trace_length(run),
              count_cell(run->has_trace ? trace_events_before(&run->trace, run->trace.end + 1) : 0),
              count_cell(run->has_heap), count_cell(run->is_running),
              text_cell(other ? other->study.run.name : NULL), trace_length(other),
              text_cell(request_value(request, "from")), text_cell(request_value(request, "to")),
              text_cell(request_value(request, "ranks")));
    table_finish(&table);
}

static void put_hosts(struct exchange *exchange)
{
    const struct served_run *run = exchange->run;
    size_t count = run->study.run.catalog.hosts.count;
    struct rank_set *ranks = pool_allocate(&exchange->pool, count, sizeof *ranks);
    for (size_t i = 0; i < run->trace.processes.count; i++) {
        const struct trace_process *process = &run->trace.processes.items[i];
        if (process->host < count)
            rank_set_add(&ranks[process->host], process->rank, process->rank);
    }
    struct table table = exchange_table(exchange, "hosts", "row,name,ranks");
    for (size_t i = 0; i < count; i++) {
        if (ranks[i].ranges.count)
            TABLE_PUT(&table, text_cell(pool_printf(&table.pool, "h%zu", i)),
                      text_cell(study_host(&run->study, i)),
                      text_cell(rank_set_text(&ranks[i], SIZE_MAX, &table.pool)));
        rank_set_free(&ranks[i]);
    }
    table_finish(&table);
}

/* A rank with only its main thread has no row. */
static void put_threads(struct exchange *exchange)
{
    const struct trace *trace = &exchange->run->trace;
    struct table table = exchange_table(exchange, "threads", "rank,thread,name");
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        const struct trace_thread *threads = &trace->threads.items[process->first_thread];
        for (size_t j = 0; process->thread_count > 1 && j < process->thread_count; j++)
            TABLE_PUT(&table, count_cell(process->rank), count_cell(threads[j].number),
                      text_cell(threads[j].name));
    }
    table_finish(&table);
}

static void put_counters(struct exchange *exchange)
{
    const struct catalog *catalog = &exchange->run->study.run.catalog;
    struct table table = exchange_table(exchange, "counters", "name,is_time");
    for (size_t i = 0; i < catalog->counters.count; i++)
        TABLE_PUT(&table, text_cell(map_key(&catalog->counters, i)),
                  count_cell((catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS) != 0));
    table_finish(&table);
}

void answer_run(struct exchange *exchange)
{
    put_facts(exchange);
    put_hosts(exchange);
    put_threads(exchange);
    put_counters(exchange);
    messages_join(&exchange->messages, &exchange->run->messages);
}
