#include "pprof/analysis/part.h"

#include <pthread.h>

#include "lib/base/hash.h"
#include "lib/base/machine.h"
#include "pprof/analysis/throttling.h"
#include "pprof/model/slice.h"
#include "pprof/util/wire.h"

static const struct pass *const passes[] = {&survey_pass,    &remainder_pass, &timers_pass,
                                            &call_tree_pass, &grid_pass,      &rows_pass,
                                            &total_pass};

struct brief {
    uint64_t machine;
    uint64_t import; /* tells one set of TAU's files from another; 0 for a run of ours */
    double first_ticks_per_second;
    bool surveys;
    bool counter_measured[COUNTER_LIMIT], counter_moved[COUNTER_LIMIT];
};

static uint64_t identity_of(const struct tau_source *tau)
{
    const struct buffer *facts = tau ? tau_facts(tau) : NULL;
    return tau ? hash_mix(hash_bytes(facts->bytes, facts->size), tau_member_count(tau)) | 1 : 0;
}

void part_describe(const struct study *study, const struct pass *pass, bool surveys,
                   const struct buffer *setup, struct buffer *out)
{
    struct brief brief;
    memset(&brief, 0, sizeof brief);
    brief.machine = machine_identity();
    brief.import = identity_of(study->run.tau);
    brief.first_ticks_per_second = study->first_ticks_per_second;
    brief.surveys = surveys;
    /* So that a part's table has the columns of the whole. */
    memcpy(brief.counter_measured, study->survey.counter_measured, COUNTER_LIMIT);
    memcpy(brief.counter_moved, study->survey.counter_moved, COUNTER_LIMIT);
    wire_put_text(out, pass->name);
    wire_put_text(out, study->run.folder);
    WIRE_PUT(out, brief);
    encode_bytes(out, setup ? setup->bytes : NULL, setup ? setup->size : 0);
    struct buffer counters = {0};
    catalog_encode_counters(&study->run.catalog, &counters);
    throttling_encode(&study->throttling, &counters);
    encode_bytes(out, counters.bytes, counters.size);
    out->failed |= counters.failed || (setup && setup->failed);
    buffer_free(&counters);
}

void workplace_close(struct workplace *workplace)
{
    struct study *model = workplace->model;
    if (model->symbols)
        symbols_close(model->symbols);
    if (model->run.tau)
        tau_close(model->run.tau);
    pool_free(&model->pool);
    model->symbols = NULL;
    model->run = (struct run){0};
}

/* The lead finishes with one run before it sends tasks of the next. */
static bool turn_to_run(struct workplace *workplace, const char *folder, uint64_t import)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct study *model = workplace->model;
    pthread_mutex_lock(&lock);
    if (!model->run.folder || strcmp(model->run.folder, folder) != 0) {
        workplace_close(workplace);
        model->run.folder = pool_printf(&model->pool, "%s", folder);
        model->run.tau = import ? tau_open(model->run.folder, model->messages) : NULL;
        messages_clear(model->messages);
    }
    pthread_mutex_unlock(&lock);
    return identity_of(model->run.tau) == import;
}

static const struct pass *pass_called(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (strcmp(passes[i]->name, name) == 0)
            return passes[i];
    return NULL;
}

static void prepare(struct study *part, const struct brief *brief, struct cursor counters)
{
    struct renumbering numbers = {0};
    catalog_merge_counters(&part->run.catalog, &counters, &numbers);
    renumbering_free(&numbers);
    throttling_take(&part->throttling, &counters);
    study_prepare_catalog(part);
    memcpy(part->survey.counter_measured, brief->counter_measured, COUNTER_LIMIT);
    memcpy(part->survey.counter_moved, brief->counter_moved, COUNTER_LIMIT);
    part->first_ticks_per_second = brief->first_ticks_per_second;
    part->members_surveyed = brief->surveys ? 0 : part->run.members.count;
}

static void encode_result(const struct study *part, bool surveyed, const struct buffer *content,
                          struct buffer *out)
{
    slice_encode_findings(&part->run, out);
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        wire_put_keys(out, &part->messages->texts[i]);
    wire_put_text(out, part->timer_place_problem);
    encode_uint(out, surveyed);
    if (surveyed)
        survey_encode(&part->survey, out);
    buffer_append(out, content->bytes, content->size);
    out->failed |= content->failed;
}

void part_merge(struct study *study, const uint32_t *members, size_t count, struct cursor *in,
                struct renumbering *numbers)
{
    slice_merge_findings(&study->run, members, count, in, numbers);
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        wire_take_keys(in, &study->messages->texts[i]);
    const char *problem = wire_take_text(in);
    if (problem && !study->timer_place_problem)
        study->timer_place_problem = pool_printf(&study->pool, "%s", problem);
    if (decode_uint(in)) {
        survey_merge(&study->survey, in, numbers);
        study->members_surveyed = members[count - 1] + 1;
    }
}

/* Another process may be on a host that lacks the files, the binaries, or a running rank. */
static bool lead_might_disagree(const struct study *part, const struct brief *brief)
{
    bool elsewhere = !brief->machine || brief->machine != machine_identity();
    return messages_tell_of_damage(part->messages) || (elsewhere && part->depends_on_host);
}

static bool work_on_part(void *context, struct cursor task, struct buffer *result)
{
    struct workplace *workplace = context;
    struct study *model = workplace->model;
    const char *pass_name = wire_take_text(&task), *folder = wire_take_text(&task);
    const struct pass *pass = workplace->is_remote ? pass_called(pass_name) : workplace->pass;
    struct brief brief;
    WIRE_TAKE(&task, brief);
    struct cursor setup = decode_bytes(&task), counters = decode_bytes(&task);
    if (!pass || (workplace->is_remote && !turn_to_run(workplace, folder, brief.import)))
        return false;

    struct messages messages = {0};
    struct study part = {.query = model->query, .messages = &messages, .whole = model};
    struct buffer content = {0};
    survey_init(&part.survey);
    window_take(&part.window, &task);
    part.window.kept = model->window.kept;
    bool accepted = slice_open(&part.run, folder, model->run.tau, &task, &messages);
    if (accepted) {
        prepare(&part, &brief, counters);
        pass->gather(&part, setup, &content);
        study_survey(&part);
        accepted = !workplace->is_remote || !lead_might_disagree(&part, &brief);
    }
    if (accepted)
        encode_result(&part, brief.surveys, &content, result);
    buffer_free(&content);
    study_close(&part);
    messages_clear(&messages);
    return accepted;
}

const struct job part_job = {"ranks", work_on_part};
