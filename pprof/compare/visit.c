#include "pprof/compare/visit.h"

#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/model/locate.h"
#include "pprof/pack/pack.h"
#include "pprof/util/folder.h"

bool runs_add_all(struct words *runs, const char *path, struct pool *pool,
                  struct messages *messages)
{
    const char *newest = locate_run(path, pool, messages);
    if (newest && !locate_all_runs(path, runs, pool))
        LIST_APPEND(runs->list, newest);
    return newest != NULL;
}

bool runs_add(struct words *runs, const char *path, bool all, struct pool *pool,
              struct messages *messages)
{
    size_t before = runs->list.count;
    if (!runs_add_all(runs, path, pool, messages))
        return false;
    size_t added = runs->list.count - before;
    if (!all && added > 1) {
        messages_add(messages, SEVERITY_NOTE,
                     "%s holds %zu runs, and the newest was read; --all reads them all", path,
                     added);
        runs->list.items[before] = runs->list.items[runs->list.count - 1];
        runs->list.count = before + 1;
    }
    return true;
}

void runs_drop_repeats(struct words *runs, struct messages *messages)
{
    struct map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < runs->list.count; i++) {
        const char *run = runs->list.items[i];
        char *real = realpath(run, NULL);
        const char *key = real ? real : run;
        if (map_index(&seen, key, strlen(key)) == kept)
            runs->list.items[kept++] = run;
        else
            messages_add(messages, SEVERITY_NOTE, "%s is named twice, and counts once", run);
        free(real);
    }
    runs->list.count = kept;
    map_clear(&seen);
}

static void pass_on(struct messages *from, struct messages *to, const char *folder)
{
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        for (size_t i = 0; i < from->texts[severity].count; i++) {
            const char *text = map_key(&from->texts[severity], i);
            bool needs_name = severity < SEVERITY_NOTE && !strstr(text, folder);
            messages_add(to, severity, "%s%s%s", needs_name ? folder : "", needs_name ? ": " : "",
                         text);
        }
    messages_clear(from);
}

bool visit_run(const char *folder, const struct query *query, struct messages *messages,
               bool (*read)(struct study *study, void *state), void *state)
{
    struct messages own = {0};
    struct study study = {.query = query, .messages = &own};
    bool done = study_open(&study, folder) && read(&study, state);
    bool was_read = done && study.members_surveyed == study.run.members.count;
    if (was_read)
        warn_about_run(&study);
    pass_on(&own, messages, folder);
    if (was_read)
        pack_quietly(&study);
    study_close(&study);
    messages_clear(&own);
    return done;
}

bool study_is_whole(struct study *study)
{
    const struct survey *survey = study_survey(study);
    if (survey->statuses.count)
        return false;
    struct messages warnings = {0}, *usual = study->messages;
    study->messages = &warnings;
    warn_about_run(study);
    study->messages = usual;
    bool lacks_ranks = warnings.texts[SEVERITY_LOSS].count > 0;
    messages_clear(&warnings);
    return !lacks_ranks;
}
