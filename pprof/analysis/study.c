#include "pprof/analysis/study.h"

#include "pprof/analysis/sites.h"
#include "pprof/util/units.h"

static bool explain_lack_of_ranks(struct study *study)
{
    const struct map *damage = &study->messages->texts[SEVERITY_DAMAGE];
    const struct rank_set *selected = &study->query->ranks;
    return FAIL(study->messages, "%s holds no intact profile of %s (%s)", study->run.folder,
                selected->ranges.count ? rank_set_phrase(selected, &study->pool) : "any rank",
                damage->count ? (const char *)map_key(damage, 0)
                              : "`pprof nodes` lists the ranks that wrote one");
}

bool study_open(struct study *study, const char *folder)
{
    survey_init(&study->survey);
    if (!run_open(&study->run, folder, study->messages))
        return false;
    study->run.catalog.locator = (struct site_locator){place_of_timer, study};
    const char *names = study->query->names;
    if (names && strcmp(names, "full") != 0)
        study->run.catalog.name_style = strcmp(names, "short") == 0 ? NAMES_SHORT : NAMES_MERGED;
    size_t position = 0;
    bool readable = study_next(study, &position) != NULL;

    const struct rank_set *selected = &study->query->ranks;
    for (size_t i = 0; i < selected->ranges.count; i++)
        if (selected->ranges.items[i].first >= study->run.size)
            return FAIL(study->messages, "there is no rank %u: the last rank of %s is %u",
                        selected->ranges.items[i].first, folder, study->run.size - 1);
    return readable || explain_lack_of_ranks(study);
}

void study_close(struct study *study)
{
    if (study->symbols)
        symbols_close(study->symbols);
    survey_free(&study->survey);
    run_close(&study->run);
    pool_free(&study->pool);
}

const struct profile *study_next(struct study *study, size_t *position)
{
    const struct rank_set *selected = &study->query->ranks;
    while (*position < study->run.members.count) {
        struct member *member = &study->run.members.items[(*position)++];
        if (selected->ranges.count && !rank_set_has(selected, member->rank))
            continue;
        const struct profile *profile = run_read(&study->run, member);
        if (!profile)
            continue;
        if (*position > study->members_surveyed) {
            study->members_surveyed = *position;
            survey_add(&study->survey, profile, &study->run.catalog);
        }
        return profile;
    }
    return NULL;
}

const struct survey *study_survey(struct study *study)
{
    size_t position = study->members_surveyed;
    while (study_next(study, &position))
        continue;
    return &study->survey;
}

struct symbols *study_symbols(struct study *study)
{
    if (!study->symbols) {
        study->symbols = symbols_open(study->run.folder);
        const struct words *folders = &study->query->symbol_folders;
        for (size_t i = 0; i < folders->list.count; i++)
            symbols_add_search_folder(study->symbols, folders->list.items[i]);
    }
    return study->symbols;
}

const struct resolution *study_resolve(struct study *study, uint32_t site)
{
    return catalog_resolve(&study->run.catalog, study_symbols(study), site);
}

struct table study_table(struct study *study, const struct column *columns, size_t count)
{
    struct table table = {.sink = study->sink, .query = study->query};
    table_add_columns(&table, columns, count);
    return table;
}

static void emit_part(struct study *study, const struct gatherer *gatherer, void *state,
                      const struct profile *profile, const struct thread *thread)
{
    if (study->query->total)
        return;
    struct pool pool = {0};
    struct origin origin = {
        .rank = count_cell(profile->rank),
        .thread = thread ? count_cell(thread->number) : EMPTY_CELL,
        .thread_name = text_cell(thread && *thread->name ? thread->name : NULL),
        .heading = pool_printf(&pool, "Rank %u on %s", profile->rank,
                               study_host(study, profile->process.host)),
    };
    if (thread && profile->threads.count > 1)
        origin.heading =
            pool_printf(&pool, *thread->name ? "%s, thread %u (%s)" : "%s, thread %u%s",
                        origin.heading, thread->number, thread->name);
    else if (!thread && gatherer->add_thread && profile->threads.count > 1)
        origin.heading =
            pool_printf(&pool, "%s, total of %zu threads", origin.heading, profile->threads.count);
    gatherer->emit(state, &origin);
    pool_free(&pool);
}

void study_gather(struct study *study, const struct gatherer *gatherer, void *state)
{
    const char *by = study->query->by;
    bool by_rank = gatherer->add_rank || (by ? strcmp(by, "rank") == 0 : gatherer->usually_by_rank);
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        if (gatherer->add_rank)
            gatherer->add_rank(state, profile);
        for (size_t i = 0; gatherer->add_thread && i < profile->threads.count; i++) {
            gatherer->add_thread(state, profile, &profile->threads.items[i]);
            if (!by_rank)
                emit_part(study, gatherer, state, profile, &profile->threads.items[i]);
        }
        if (by_rank)
            emit_part(study, gatherer, state, profile, NULL);
    }
    if (study->query->total) {
        size_t ranks = study->survey.rank_count;
        const char *heading =
            pool_printf(&study->pool, "Total of %zu rank%s", ranks, plural(ranks));
        gatherer->emit(state, &(struct origin){.heading = heading});
    }
}
