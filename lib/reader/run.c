#include "lib/reader/run.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/reader/table.h"
#include "pprof/convert/foreign.h"
#include "pprof/model/locate.h"
#include "pprof/util/folder.h"

void reader_keep_warnings(profread_run *run, struct messages *messages)
{
    for (enum severity severity = SEVERITY_DAMAGE; severity < SEVERITY_COUNT; severity++) {
        struct map *texts = &messages->texts[severity];
        for (size_t i = 0; i < texts->count; i++)
            map_index(&run->warnings, map_key(texts, i), texts->entries[i].size);
        map_clear(texts);
    }
}

void *reader_fail(profread_run *run)
{
    refuse_with(&run->messages);
    reader_keep_warnings(run, &run->messages);
    messages_clear(&run->messages);
    return NULL;
}

bool reader_has_rank(const profread_run *run, int rank)
{
    uint32_t size = run->study.run.size;
    return (rank >= 0 && (uint32_t)rank < size) ||
           refuse("there is no rank %d: the last rank of %s is %u", rank, run->path, size - 1);
}

void reader_release(profread_run *run)
{
    if (--run->users)
        return;
    if (run->has_trace)
        trace_close(&run->trace);
    if (run->path)
        study_close(&run->study);
    reader_free_table(run->info);
    messages_clear(&run->messages);
    map_clear(&run->warnings);
    pool_free(&run->pool);
    free(run);
}

/* Ranks are read later, when the program may be in another folder. */
static const char *anchored(const char *path, struct pool *pool)
{
    char here[PATH_MAX];
    if (*path == '/' || !getcwd(here, sizeof here))
        return pool_printf(pool, "%s", path);
    return strcmp(path, ".") == 0 ? pool_printf(pool, "%s", here) : folder_join(here, path, pool);
}

static void *open_run(void *path)
{
    profread_run *run = allocate(1, sizeof *run);
    run->users = 1;
    run->study = (struct study){.query = &run->query, .messages = &run->messages};
    run->path = locate_run(anchored(path, &run->pool), &run->pool, &run->messages);
    if (run->path && study_open(&run->study, run->path))
        return run;
    refuse_with(&run->messages);
    reader_release(run);
    return NULL;
}

profread_run *profread_open(const char *path)
{
    return path && *path ? guarded(open_run, (void *)path) : refuse("no run was named");
}

static void *close_run(void *run)
{
    static char closed;
    reader_release(run);
    return &closed;
}

void profread_close(profread_run *run)
{
    if (run && !guarded(close_run, run) && run_is_converted(&run->study.run))
        foreign_discard(run->study.run.store);
}

const char *profread_path(const profread_run *run)
{
    return run ? run->path : NULL;
}

int profread_rank_count(const profread_run *run)
{
    uint32_t size = run ? run->study.run.size : 0;
    return size > INT_MAX ? INT_MAX : (int)size;
}

struct lookup {
    profread_run *run;
    const char *key;
    size_t index;
};

static void *find_metadata(void *argument)
{
    const struct lookup *lookup = argument;
    profread_run *run = lookup->run;
    if (!run->info && !(run->info = reader_make_table(run, "info", NULL)))
        return NULL;
    for (size_t row = 0; row < profread_row_count(run->info); row++)
        if (strcmp(profread_cell_text(run->info, row, 0), lookup->key) == 0)
            return (void *)reader_spell_cell(run->info, row, 1);
    return refuse("%s records no '%s'; `pprof info` lists the keys", run->path, lookup->key);
}

const char *profread_metadata(profread_run *run, const char *key)
{
    return run && key ? guarded(find_metadata, &(struct lookup){run, key, 0}) : NULL;
}

static void *find_warning(void *argument)
{
    const struct lookup *lookup = argument;
    profread_run *run = lookup->run;
    reader_keep_warnings(run, &run->messages);
    return lookup->index < run->warnings.count ? (void *)map_key(&run->warnings, lookup->index)
                                               : NULL;
}

const char *profread_warning(profread_run *run, size_t index)
{
    return run ? guarded(find_warning, &(struct lookup){run, NULL, index}) : NULL;
}
