#include "pprof/analysis/traced.h"

#include <stdlib.h>

bool traced_part_open(struct traced_part *part, struct study *study)
{
    *part = (struct traced_part){0};
    struct period_of_trace period;
    if (!trace_open_indexed(&part->trace, &study->run, study->window.index, study->messages) ||
        !period_of_query(&study->query->trace, part->trace.end, &period, study->messages))
        return false;
    part->from = period.from;
    part->to = period.to < part->trace.end ? period.to : part->trace.end;
    for (size_t i = 0; i < part->trace.threads.count; i++)
        if (study_selects(study, part->trace.threads.items[i].rank))
            LIST_APPEND(part->threads, i);
    return part->threads.count ||
           FAIL(study->messages, "the trace in %s has no events of %s", study->run.folder,
                rank_set_phrase(&study->query->ranks, &study->pool));
}

void traced_part_close(struct traced_part *part)
{
    trace_close(&part->trace);
    free(part->threads.items);
}
