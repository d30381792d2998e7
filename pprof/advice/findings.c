#include "pprof/advice/findings.h"

#include <math.h>

#include "pprof/analysis/sites.h"
#include "pprof/model/functions.h"

#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-+,:=@"

double least_wait_s(const struct advice *advice)
{
    return advice->least_s * (advice->evidence.has_traced_waits ? 2 : 4);
}

const char *command_for(struct advice *advice, const char *report)
{
    const struct study *study = advice->evidence.study;
    const char *folder = study->run.folder;
    bool is_plain = !folder[strspn(folder, PLAIN_IN_A_SHELL)];
    struct buffer words = {0};
    buffer_printf(&words, "pprof %s %s%s", report, is_plain ? "" : "'",
                  strchr(folder, '/') && *folder != '-' ? "" : "./");
    for (const char *at = folder; *at; at++)
        buffer_printf(&words, *at == '\'' ? "'\\'%c" : "%c", *at);
    buffer_append_text(&words, is_plain ? "" : "'");
    if (study->query->trace.from.given)
        buffer_printf(&words, " --from %.9g", study->query->trace.from.value);
    if (study->query->trace.to.given)
        buffer_printf(&words, " --to %.9g", study->query->trace.to.value);
    return pool_take_text(&advice->evidence.pool, &words);
}

const char *trace_command_for(struct advice *advice, const char *report)
{
    return advice->evidence.has_trace
               ? command_for(advice, report)
               : PHRASE(advice, "mpiexec -n %u profrun --trace PROGRAM && pprof %s",
                        advice->evidence.study->run.size, report);
}

const char *name_text(const struct advice *advice, uint32_t name)
{
    return study_name(advice->evidence.study, name)->text;
}

const char *timer_text(const struct advice *advice, uint32_t name)
{
    const char *text = name_text(advice, name);
    return strcmp(text, ROOT_NAME) == 0 ? "code outside any timer" : text;
}

const struct source_frame *call_place(struct advice *advice, const struct call_evidence *call)
{
    return call && call->frames
               ? place_of_call(advice->evidence.study, call->frames, call->frame_count).frame
               : NULL;
}

void place_at_function(struct advice *advice, struct finding *finding, uint32_t name)
{
    const struct function_info *function =
        catalog_function(&advice->evidence.study->run.catalog, name);
    if (!function || !function->line)
        return;
    struct source_frame *place = pool_allocate(&advice->evidence.pool, 1, sizeof *place);
    *place = (struct source_frame){name_text(advice, name), function->file, function->line};
    finding->place = place;
    finding->is_place_of_wait = false;
}

const char *call_text(struct advice *advice, const struct call_evidence *call)
{
    const struct source_frame *place = call_place(advice, call);
    const char *routine = name_text(advice, call->name);
    if (!place)
        return routine;
    return place->line
               ? PHRASE(advice, "%s at %s", routine, place_line(place, &advice->evidence.pool))
               : PHRASE(advice, "%s in %s", routine, place->function);
}

double unexplained_s(const struct advice *advice)
{
    double sum = 0;
    for (size_t i = 0; i < advice->evidence.calls.count; i++)
        sum += evidence_call(&advice->evidence, i)->unexplained_s;
    return sum;
}

static double waits_for(const struct evidence *evidence, uint32_t index,
                        const struct rank_evidence *rank)
{
    if (evidence->has_traced_waits) {
        struct blame key = {index, rank->rank};
        uint32_t row = map_find(&evidence->blame, &key, sizeof key);
        return row == NO_INDEX ? 0 : *(const double *)map_value(&evidence->blame, row);
    }
    /* The rank that comes last spends the least time in a call. */
    const struct call_evidence *call = evidence_call(evidence, index);
    const struct spread *time = &call->time_s;
    bool comes_last =
        time->count < evidence->ranks.count || &evidence->ranks.items[time->min_source] == rank;
    return comes_last ? call->unexplained_s : call->unexplained_s / 4;
}

/* No wait is measured in such calls as MPI_Finalize, but some ranks spend longer there. */
static double unmeasured_wait(const struct evidence *evidence, uint32_t index, double late_s)
{
    const struct call_evidence *call = evidence_call(evidence, index);
    double excess_s = mean_of(evidence, &call->time_s) - least_of(evidence, &call->time_s);
    return call->kind == CALL_OTHER && excess_s >= late_s / 2 ? fmin(excess_s, late_s) / 4 : 0;
}

struct call_evidence *call_that_waits_for(const struct advice *advice,
                                          const struct rank_evidence *rank, double late_s)
{
    struct call_evidence *longest = NULL;
    double longest_s = 0;
    for (uint32_t i = 0; i < advice->evidence.calls.count; i++) {
        double time_s = fmax(waits_for(&advice->evidence, i, rank),
                             unmeasured_wait(&advice->evidence, i, late_s));
        if (time_s > longest_s) {
            longest_s = time_s;
            longest = evidence_call(&advice->evidence, i);
        }
    }
    return longest;
}

void claim_waits(struct advice *advice, struct call_evidence *first, double seconds)
{
    for (struct call_evidence *call = first; seconds > 0; call = NULL) {
        bool chooses = !call;
        for (size_t i = 0; chooses && i < advice->evidence.calls.count; i++) {
            struct call_evidence *other = evidence_call(&advice->evidence, i);
            call = other->unexplained_s > (call ? call->unexplained_s : 0) ? other : call;
        }
        if (!call)
            return;
        double taken = fmin(seconds, call->unexplained_s);
        call->unexplained_s -= taken;
        seconds -= taken;
    }
}
