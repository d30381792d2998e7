/* OpenMP threads that have nothing to do. */
#include "pprof/advice/findings.h"

static const struct source_frame *place_of_region(struct advice *advice, uint32_t name)
{
    const struct map *placed = &advice->evidence.study->run.catalog.placed_names;
    for (size_t i = 0; i < placed->count; i++)
        if (*(const uint32_t *)map_value(placed, i) == name)
            return study_resolve(advice->evidence.study, ((const uint32_t *)map_key(placed, i))[1])
                ->frames;
    return NULL;
}

void check_threads(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    for (uint32_t name = 0; name < evidence->timers.count; name++) {
        const struct timer_evidence *timer = &evidence->timers.items[name];
        double idle_s = mean_of(evidence, &timer->idle_threads_s);
        double uneven_s = mean_of(evidence, &timer->uneven_s);
        if (idle_s >= 2 * advice->least_s)
            LIST_APPEND(
                advice->findings,
                (struct finding){
                    .kind = FINDING_SERIAL_SECTION,
                    .name = name_text(advice, name),
                    .cost_s = idle_s,
                    .evidence = PHRASE(advice,
                                       "A rank spends %s in %s, and its other OpenMP "
                                       "threads are idle meanwhile.",
                                       readable_seconds(mean_of(evidence, &timer->work_s)).text,
                                       timer_text(advice, name)),
                    .advice = "Put this work in a parallel region, or run more ranks with "
                              "fewer threads.",
                    .command = command_for(advice, "efficiency")});
        if (uneven_s >= 2 * advice->least_s)
            LIST_APPEND(
                advice->findings,
                (struct finding){
                    .kind = FINDING_THREAD_IMBALANCE,
                    .name = name_text(advice, name),
                    .place = place_of_region(advice, name),
                    .cost_s = uneven_s,
                    .evidence = PHRASE(advice, "A thread waits %s at the barriers of %s.",
                                       readable_seconds(uneven_s).text, name_text(advice, name)),
                    .advice = "Try schedule(dynamic) or schedule(guided), and check that "
                              "each thread has a core of its own.",
                    .command =
                        command_for(advice, PHRASE(advice, "flat --ranks %u",
                                                   highest_of(evidence, &timer->uneven_s)->rank))});
    }
}
