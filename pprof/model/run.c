#include "pprof/model/run.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/convert/foreign.h"
#include "pprof/model/leftovers.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"
#include "pprof/util/wire.h"

static void raise_size(struct run *run, uint64_t size)
{
    if (size > run->size && size <= (uint64_t)INT32_MAX + 1)
        run->size = (uint32_t)size;
}

static void list_members(struct run *run)
{
    chunk_index_sort(&run->index);
    for (size_t i = 0; i < run->index.profiles.count; i++) {
        uint32_t rank = run->index.profiles.items[i].header.rank;
        if (rank >= run->size)
            LIST_APPEND(run->members, (struct member){rank, NO_INDEX, i, i});
        run->members.items[run->members.count - 1].end_chunk++;
        run->size = rank + 1;
    }
    raise_size(run, chunk_index_number(&run->index, "ranks"));
}

static bool explain_lack_of_profiles(const struct run *run, struct messages *messages)
{
    const struct map *damage = &messages->texts[SEVERITY_DAMAGE];
    if (run->index.newer_version)
        return FAIL(messages, "%s has format version %u, newer than this pprof's %d; upgrade pprof",
                    run->folder, run->index.newer_version, FORMAT_VERSION);
    if (damage->count)
        return FAIL(messages, "%s %s (%s)", run->folder,
                    run->index.found_chunk ? "holds no intact profile"
                                           : "is not a readable profmpi run",
                    (const char *)map_key(damage, 0));
    return FAIL(messages,
                "%s holds no profile yet: the job is still running, or was killed before it "
                "wrote one",
                run->folder);
}

static const char *name_of_folder(const char *folder, struct pool *pool)
{
    char *absolute = realpath(folder, NULL);
    const char *name = pool_printf(pool, "%s", base_name(absolute ? absolute : folder));
    free(absolute);
    return name;
}

static bool is_native(const char *folder, struct pool *pool)
{
    struct listing containers;
    folder_list(folder, "", CONTAINER_SUFFIX, pool, &containers);
    free(containers.paths.items);
    return containers.paths.count || !tau_is_at(folder);
}

/* These hold no measurement, and are read when they are needed. */
static bool is_made_by_reports(const char *name)
{
    return strcmp(name, SYMBOLS_FILE) == 0 || strcmp(name, TRACE_INDEX_FILE) == 0;
}

static bool open_tau(struct run *run, struct messages *messages)
{
    run->tau = tau_open(run->folder, messages);
    if (!run->tau)
        return false;
    run->tau_reader = tau_reader_new(run->tau);
    struct cursor facts = buffer_cursor(tau_facts(run->tau));
    attributes_decode(&run->index.facts, &facts, &run->index.pool);
    for (size_t i = 0; i < tau_member_count(run->tau); i++)
        LIST_APPEND(run->members,
                    (struct member){tau_member_rank(run->tau, i), NO_INDEX, i, i + 1});
    raise_size(run, chunk_index_number(&run->index, "ranks"));
    return true;
}

void run_init(struct run *run, const char *folder, struct messages *messages)
{
    *run = (struct run){
        .folder = folder, .store = folder, .unsaved_file = -1, .index.messages = messages};
    run->decoder.catalog = &run->catalog;
    catalog_init(&run->catalog);
}

bool run_open(struct run *run, const char *folder, struct messages *messages)
{
    run_init(run, folder, messages);
    run->name = name_of_folder(folder, &run->pool);
    if (foreign_is_at(folder)) {
        if (!(run->store = foreign_convert(folder, &run->pool, messages)))
            return false;
    } else if (!is_native(folder, &run->pool)) {
        return open_tau(run, messages);
    } else {
        /* First, since it may add a file to the folder. */
        run->unsaved_file = leftovers_gather(folder, messages);
    }
    if (run->unsaved_file >= 0)
        chunk_index_add_file(&run->index,
                             pool_printf(&run->pool, "/proc/self/fd/%d", run->unsaved_file));
    struct listing files;
    if (!folder_list(run->store, "", CONTAINER_SUFFIX, &run->pool, &files))
        return FAIL(messages, "cannot read %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < files.paths.count; i++)
        if (!is_made_by_reports(base_name(files.paths.items[i])))
            chunk_index_add_file(&run->index, files.paths.items[i]);
    free(files.paths.items);

    list_members(run);
    if (run->members.count == 0)
        return explain_lack_of_profiles(run, messages);
    if (run->index.facts.pairs.count == 0 && messages->texts[SEVERITY_DAMAGE].count == 0)
        messages_add(messages, SEVERITY_DAMAGE,
                     "%s is missing or empty; the run's command and settings are lost",
                     folder_join(folder, RUN_FILE, &run->pool));
    return true;
}

void run_close(struct run *run)
{
    if (run->store && run_is_converted(run))
        foreign_discard(run->store);
    if (run->unsaved_file >= 0)
        close(run->unsaved_file);
    if (run->tau)
        tau_reader_free(run->tau_reader);
    if (run->tau && !run->is_slice)
        tau_close(run->tau);
    free(run->members.items);
    profile_free(&run->profile);
    decoder_free(&run->decoder);
    chunk_index_free(&run->index);
    catalog_free(&run->catalog);
    pool_free(&run->pool);
}

/* NULL, or what is wrong with the chunk. */
static const char *read_chunk(struct run *run, const struct chunk_place *place)
{
    struct cursor payload;
    const char *problem = chunk_index_fetch(&run->index, place, &payload);
    if (problem)
        return problem;
    return decoder_read(&run->decoder, payload, &run->profile) ? NULL : "is malformed";
}

static bool read_from_tau(struct run *run, struct member *member)
{
    const struct buffer *payload =
        tau_read(run->tau_reader, member->next_chunk, run->index.messages);
    if (payload && decoder_read(&run->decoder, buffer_cursor(payload), &run->profile))
        return true;
    member->next_chunk = member->end_chunk;
    return false;
}

static bool read_latest_chunk(struct run *run, struct member *member)
{
    const struct chunk_place *chunks = run->index.profiles.items;
    const struct chunk_place *latest = &chunks[member->next_chunk];
    const char *problem = read_chunk(run, latest);
    bool found = !problem;
    while (!found && ++member->next_chunk < member->end_chunk)
        found = !read_chunk(run, &chunks[member->next_chunk]);
    if (problem)
        messages_add(run->index.messages, SEVERITY_DAMAGE, "%s: a profile of rank %u %s; %s",
                     latest->path, member->rank, problem,
                     found ? "using an earlier one, which lacks the rank's last moments"
                           : "the rank is left out");
    return found;
}

const struct profile *run_read(struct run *run, struct member *member)
{
    if (run->loaded && run->loaded == member && !run->is_derived)
        return &run->profile;
    run->loaded = NULL;
    run->is_derived = false;
    if (member->next_chunk == member->end_chunk ||
        !(run->tau ? read_from_tau(run, member) : read_latest_chunk(run, member)))
        return NULL;

    run->loaded = member;
    run->profile.rank = member->rank;
    member->host = run->profile.process.host;
    raise_size(run, run->profile.process.job_size);
    return &run->profile;
}

uint64_t run_first_tick(const struct run *run)
{
    return run->index.profiles.items[run->loaded->next_chunk].header.first_tick;
}

void run_read_remaining(struct run *run)
{
    for (size_t i = 0; i < run->members.count; i++)
        if (run->members.items[i].host == NO_INDEX)
            run_read(run, &run->members.items[i]);
}

static int rank_against_member(const void *key, const void *member)
{
    int64_t rank = *(const int64_t *)key;
    int64_t other = ((const struct member *)member)->rank;
    return COMPARE(rank, other);
}

struct member *run_member(const struct run *run, int64_t rank)
{
    return bsearch(&rank, run->members.items, run->members.count, sizeof(struct member),
                   rank_against_member);
}

uint32_t run_host_of(const struct run *run, int64_t rank)
{
    const struct member *member = run_member(run, rank);
    return member ? member->host : NO_INDEX;
}

const char *run_fact(const struct run *run, const char *key)
{
    return attributes_find(&run->index.facts, key);
}
