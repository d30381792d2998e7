/* Finds TAU's files, by the names that TAU gives them. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/files.h"
#include "pprof/import/tau_text.h"
#include "pprof/import/tau_xml.h"
#include "pprof/util/folder.h"

#define METRIC_FOLDER "MULTI__"
#define MERGED_FILE "tauprofile.xml"
#define SNAPSHOT_PREFIX "snapshot"
#define HEADER_BYTES 4096

/* A folder's final profiles come before what TAU dumped while the job ran. */
static const char *const usual_prefixes[] = {"profile", MERGED_FILE, SNAPSHOT_PREFIX, "dump"};

/* Files called FOLDER/PREFIX.NODE.CONTEXT.THREAD, or the one XML file FOLDER/PREFIX. */
struct file_set {
    const char *folder, *prefix;
    bool is_merged;
};

bool tau_take_place(struct span *text, struct tau_place *place)
{
    uint32_t node = 0;
    bool unranked = span_take(text, "-1");
    bool sound = (unranked || span_take_index(text, &node)) && span_take(text, ".") &&
                 span_take_index(text, &place->context) && span_take(text, ".") &&
                 span_take_index(text, &place->thread);
    place->node = unranked ? -1 : (int32_t)node;
    return sound;
}

static bool is_named_for(const char *name, const char *prefix, struct tau_place *place)
{
    struct span rest = span_of(name);
    return span_take(&rest, prefix) && span_take(&rest, ".") && tau_take_place(&rest, place) &&
           span_size(rest) == 0;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool holds_files(const char *folder, const char *prefix)
{
    DIR *entries = opendir(folder);
    bool found = false;
    struct tau_place place;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));)
        found = is_named_for(entry->d_name, prefix, &place);
    if (entries)
        closedir(entries);
    return found;
}

/* The folders of metrics that hold files of the set. */
static struct listing metric_folders(const char *folder, const char *prefix, struct pool *pool)
{
    struct listing all;
    folder_list(folder, METRIC_FOLDER, "", pool, &all);
    size_t kept = 0;
    for (size_t i = 0; i < all.paths.count; i++)
        if (holds_files(all.paths.items[i], prefix))
            all.paths.items[kept++] = all.paths.items[i];
    all.paths.count = kept;
    return all;
}

static bool has_metric_folders(const struct file_set *set, struct pool *pool)
{
    struct listing folders = metric_folders(set->folder, set->prefix, pool);
    free(folders.paths.items);
    return folders.paths.count > 0;
}

static bool set_exists(const struct file_set *set, struct pool *pool)
{
    if (set->is_merged)
        return is_file(folder_join(set->folder, set->prefix, pool));
    return holds_files(set->folder, set->prefix) || has_metric_folders(set, pool);
}

static struct file_set usual_set(const char *folder, size_t index)
{
    const char *prefix = usual_prefixes[index];
    return (struct file_set){folder, prefix, has_suffix(prefix, ".xml")};
}

static bool choose_set(const char *path, struct file_set *set, struct pool *pool)
{
    if (is_folder(path)) {
        for (size_t i = 0; i < COUNT_OF(usual_prefixes); i++) {
            *set = usual_set(path, i);
            if (set_exists(set, pool))
                return true;
        }
        return false;
    }
    const char *name = base_name(path);
    struct span prefix = span_of(name);
    struct tau_place place;
    if (is_file(path))
        for (const char *dot = name; (dot = strchr(dot, '.')) && !*prefix.end; dot++)
            if (is_named_for(dot, "", &place))
                prefix.end = dot;
    span_take_suffix(&prefix, ".");
    *set =
        (struct file_set){folder_part_of(path, pool), pool_copy(pool, prefix.at, span_size(prefix)),
                          has_suffix(name, ".xml")};
    return set_exists(set, pool);
}

bool tau_is_at(const char *path)
{
    struct pool pool = {0};
    struct file_set set;
    bool found = choose_set(path, &set, &pool);
    pool_free(&pool);
    return found;
}

/* From the first of these parts that has a header, or else from their folder's name. */
static struct span metric_name(struct tau_source *source, size_t first, const char *folder)
{
    struct tau_storage storage = {0};
    struct span name = span_of(base_name(folder)), text, stated;
    if (!span_take(&name, METRIC_FOLDER))
        name = span_of("TIME");
    uint64_t rows;
    for (size_t i = first; i < source->parts.count; i++)
        if (!tau_load(&source->parts.items[i], HEADER_BYTES, &storage, &text) &&
            tau_text_take_header(&text, &rows, &stated)) {
            name = span_of(pool_copy(&source->pool, stated.at, span_size(stated)));
            break;
        }
    free(storage.bytes);
    return name;
}

static bool add_folder(struct tau_source *source, const char *folder, const char *prefix,
                       struct messages *messages)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return FAIL(messages, "cannot read %s: %s", folder, strerror(errno));
    size_t first = source->parts.count;
    struct tau_part part = {.kind = TAU_TEXT, .metric = (uint32_t)source->metrics.count};
    bool is_xml = strcmp(prefix, SNAPSHOT_PREFIX) == 0, readable = true;
    for (const struct dirent *entry; readable && (entry = readdir(entries));) {
        if (!is_named_for(entry->d_name, prefix, &part.place))
            continue;
        part.path = folder_join(folder, entry->d_name, &source->pool);
        if (is_xml)
            readable = tau_xml_index(source, part.path, &part.place, messages);
        else
            LIST_APPEND(source->parts, part);
    }
    closedir(entries);
    if (!is_xml &&
        !tau_add_metric(source, metric_name(source, first, folder), part.metric, messages))
        source->parts.count = first;
    return readable;
}

static bool add_metric_folders(struct tau_source *source, const char *folder, const char *prefix,
                               struct messages *messages)
{
    struct listing folders = metric_folders(folder, prefix, &source->pool);
    bool readable = true;
    for (size_t i = 0; readable && i < folders.paths.count; i++)
        readable = add_folder(source, folders.paths.items[i], prefix, messages);
    free(folders.paths.items);
    return readable;
}

/* A counter's folder has no times, which its siblings can give. */
static const char *folder_with_times(struct tau_source *source, const char *folder)
{
    if (source->metrics.count != 1 || source->metrics.items[0].is_time)
        return NULL;
    char *absolute = realpath(folder, NULL);
    struct span name = span_of(absolute ? base_name(absolute) : "");
    const char *above =
        span_take(&name, METRIC_FOLDER) ? folder_part_of(absolute, &source->pool) : NULL;
    free(absolute);
    return above;
}

/* TAU does not clear a folder, so it may hold what runs with other settings wrote. */
static void mention_other_sets(const struct file_set *chosen, struct pool *pool,
                               struct messages *messages)
{
    for (size_t i = 0; i < COUNT_OF(usual_prefixes); i++) {
        struct file_set other = usual_set(chosen->folder, i);
        if (strcmp(other.prefix, chosen->prefix) != 0 && set_exists(&other, pool))
            messages_add(messages, SEVERITY_HINT,
                         "this is TAU's '%s'; `-f %s` reads the other profile in that folder",
                         chosen->prefix, folder_join(other.folder, other.prefix, pool));
    }
}

bool tau_find_files(struct tau_source *source, const char *path, struct messages *messages)
{
    struct pool *pool = &source->pool;
    struct file_set set;
    if (!choose_set(path, &set, pool))
        return FAIL(messages, "%s holds no TAU profile", path);
    if (is_folder(path))
        mention_other_sets(&set, pool, messages);
    if (set.is_merged)
        return tau_xml_index(source, folder_join(set.folder, set.prefix, pool), NULL, messages);
    if (!holds_files(set.folder, set.prefix))
        return add_metric_folders(source, set.folder, set.prefix, messages);

    if (has_metric_folders(&set, pool))
        messages_add(messages, SEVERITY_HINT,
                     "the " METRIC_FOLDER
                     " folders in %s are from another run; name one to read it",
                     set.folder);
    if (!add_folder(source, set.folder, set.prefix, messages))
        return false;
    const char *above = folder_with_times(source, set.folder);
    if (!above)
        return true;
    source->parts.count = source->metrics.count = 0;
    return add_metric_folders(source, above, set.prefix, messages);
}
