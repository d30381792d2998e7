#include "pprof/analysis/study.h"

#include <pthread.h>
#include <stdlib.h>

#include "pprof/analysis/pass.h"
#include "pprof/analysis/sites.h"
#include "pprof/analysis/throttling.h"
#include "pprof/util/progress.h"

static bool explain_lack_of_ranks(struct study *study)
{
    const struct map *damage = &study->messages->texts[SEVERITY_DAMAGE];
    const struct rank_set *selected = &study->query->ranks;
    return FAIL(study->messages, "%s holds no intact profile of %s (%s)", study->run.folder,
                selected->ranges.count ? rank_set_phrase(selected, &study->pool) : "any rank",
                damage->count ? (const char *)map_key(damage, 0)
                              : "`pprof nodes` lists the ranks that wrote one");
}

void study_prepare_catalog(struct study *study)
{
    study->run.catalog.locator = (struct site_locator){place_of_timer, study};
    const char *names = study->query->names;
    if (names && strcmp(names, "full") != 0)
        study->run.catalog.name_style = strcmp(names, "short") == 0 ? NAMES_SHORT : NAMES_MERGED;
}

static bool open_window(struct study *study)
{
    if (!window_open(&study->window, &study->run, &study->query->trace, study->messages))
        return false;
    survey_free(&study->survey);
    survey_init(&study->survey);
    study->members_surveyed = 0;
    for (size_t i = 0; i < study->run.members.count; i++) {
        uint32_t rank = study->run.members.items[i].rank;
        if (study_selects(study, rank) && !window_lacks(&study->window, rank))
            return true;
    }
    return FAIL(study->messages, "the trace in %s has no events of %s", study->run.folder,
                rank_set_phrase(&study->query->ranks, &study->pool));
}

bool study_open(struct study *study, const char *folder)
{
    survey_init(&study->survey);
    if (!run_open(&study->run, folder, study->messages))
        return false;
    study->is_of_command &= !run_is_converted(&study->run);
    study_prepare_catalog(study);
    size_t position = 0;
    const struct profile *first = study_next(study, &position);
    study->first_ticks_per_second = first ? first->process.ticks_per_second : 0;

    const struct rank_set *selected = &study->query->ranks;
    for (size_t i = 0; i < selected->ranges.count; i++)
        if (selected->ranges.items[i].first >= study->run.size)
            return FAIL(study->messages, "there is no rank %u: the last rank of %s is %u",
                        selected->ranges.items[i].first, folder, study->run.size - 1);
    if (!first)
        return explain_lack_of_ranks(study);
    throttling_find(study);
    return !query_has_window(&study->query->trace) || open_window(study);
}

void study_close(struct study *study)
{
    if (study->symbols)
        symbols_close(study->symbols);
    survey_free(&study->survey);
    map_clear(&study->throttling.names);
    window_close(&study->window);
    run_close(&study->run);
    free(study->resolutions.items);
    pool_free(&study->pool);
}

bool study_selects(const struct study *study, uint32_t rank)
{
    const struct rank_set *selected = &study->query->ranks;
    return study->whole || selected->ranges.count == 0 || rank_set_has(selected, rank);
}

const struct profile *study_next(struct study *study, size_t *position)
{
    while (*position < study->run.members.count) {
        struct member *member = &study->run.members.items[(*position)++];
        if (!study_selects(study, member->rank))
            continue;
        if (!study->whole)
            progress_show(*position, study->run.members.count, "ranks");
        const struct profile *profile = window_read(&study->window, &study->run, member);
        if (!profile)
            continue;
        study->depends_on_host |= profile->process.status == STATUS_RUNNING;
        if (*position > study->members_surveyed) {
            study->members_surveyed = *position;
            survey_add(&study->survey, profile, &study->run.catalog);
        }
        return profile;
    }
    study->members_surveyed = study->run.members.count;
    return NULL;
}

const struct survey *study_survey(struct study *study)
{
    if (study->members_surveyed < study->run.members.count)
        study_share(study, &survey_pass, NULL, NULL, NULL);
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
    /* Parts share the symbols of the whole, which are costly to load. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct resolution **known = &LIST_RESERVE(study->resolutions, (size_t)site + 1)[site];
    if (!*known && site_is_unknown(&study->run.catalog, site)) {
        static const struct source_frame unknown = {.function = "(unknown)", .file = ""};
        static const struct resolution nothing = {
            .frames = &unknown,
            .frame_count = 1,
            .problem = "the trace does not say where some calls were made"};
        *known = &nothing;
    }
    if (!*known) {
        pthread_mutex_lock(&lock);
        *known = catalog_resolve(&study->run.catalog,
                                 study_symbols(study->whole ? study->whole : study), site);
        pthread_mutex_unlock(&lock);
        study->depends_on_host |= (*known)->problem != NULL;
    }
    return *known;
}

struct table study_table(struct study *study, const struct column *columns, size_t count)
{
    struct table table = {
        .sink = study->sink, .query = study->query, .throttling = &study->throttling};
    table_add_columns(&table, columns, count);
    return table;
}

struct table study_fact_table(struct study *study)
{
    static const struct column columns[] = {
        COLUMN("key", "", UNIT_TEXT),
        COLUMN("value", "", UNIT_PROSE, .label = true),
    };
    struct table table = study_table(study, columns, COUNT_OF(columns));
    table.style = STYLE_HEADLESS;
    return table;
}
