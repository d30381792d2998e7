#include "pprof/view/served.h"

#include "pprof/analysis/caveats.h"
#include "pprof/heap/heap_run.h"

/* Most runs have no trace, and that is no error here. */
static void open_trace(struct served_run *run)
{
    run->has_trace = trace_open(&run->trace, &run->study.run, &run->messages);
    map_clear(&run->messages.texts[SEVERITY_ERROR]);
}

static bool has_heap(struct study *study)
{
    struct heap_run heap;
    struct messages unwanted = {0}, *messages = study->messages;
    study->messages = &unwanted;
    bool found = heap_run_find(&heap, study);
    heap_run_close(&heap);
    study->messages = messages;
    messages_clear(&unwanted);
    return found;
}

static bool has_running_rank(struct study *study)
{
    bool found = false;
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));)
        found |= profile->process.status == STATUS_RUNNING;
    return found;
}

bool served_run_open(struct served_run *run, const char *folder, const struct query *options)
{
    *run = (struct served_run){
        .folder = folder,
        .query = {.names = options->names,
                  .skip = options->skip,
                  .symbol_folders = options->symbol_folders},
        .study = {.query = &run->query, .messages = &run->messages},
    };
    if (!study_open(&run->study, folder))
        return false;
    run->is_running = has_running_rank(&run->study);
    warn_about_run(&run->study);
    open_trace(run);
    run->has_heap = has_heap(&run->study);
    return true;
}

void served_run_close(struct served_run *run)
{
    trace_close(&run->trace);
    study_close(&run->study);
    messages_clear(&run->messages);
}

const struct served_run *served_run_for(const struct served *served, const struct request *request,
                                        struct messages *messages)
{
    const char *number = request_value(request, "run");
    if (!number || strcmp(number, "0") == 0)
        return &served->runs[0];
    if (strcmp(number, "1") == 0 && served->run_count > 1)
        return &served->runs[1];
    messages_add(messages, SEVERITY_ERROR, "there is no run '%s'; `pprof view A B` serves two",
                 number);
    return NULL;
}
