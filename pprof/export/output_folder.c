#include "pprof/export/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/util/folder.h"

typedef bool visitor(struct output_folder *output, const char *path, void *context);

/* Stops at the first visit that is false. */
static bool visit_entries(struct output_folder *output, const char *folder, visitor *visit,
                          void *context)
{
    struct pool pool = {0};
    struct listing entries;
    bool fine = folder_list(folder, "", "", &pool, &entries);
    for (size_t i = 0; fine && i < entries.paths.count; i++)
        if (output->is_of_format(base_name(entries.paths.items[i])))
            fine = visit(output, entries.paths.items[i], context);
    int error = errno;
    free(entries.paths.items);
    pool_free(&pool);
    errno = error;
    return fine;
}

static bool refuse_entry(struct output_folder *output, const char *path, void *context)
{
    (void)context;
    output->was_refused = true;
    return FAIL(output->study->messages,
                "%s exists; choose another folder, or replace the earlier files with --force",
                path);
}

/* Follows no link, and leaves a subfolder that has other files too. */
static bool remove_entry(struct output_folder *output, const char *path, void *context)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return unlink(path) == 0;
    return visit_entries(output, path, remove_entry, context) &&
           (rmdir(path) == 0 || errno == ENOTEMPTY || errno == EEXIST);
}

static bool move_entry(struct output_folder *output, const char *path, void *destination)
{
    char target[PATH_MAX];
    if (!join_path(target, destination, base_name(path)))
        return false;
    return rename(path, target) == 0 ||
           (is_folder(path) && visit_entries(output, path, move_entry, target));
}

static bool holds_run(const char *folder, const char *run, struct pool *pool)
{
    char *outer = realpath(folder, NULL), *inner = realpath(run, NULL);
    bool holds = false;
    if (outer && inner) {
        const char *parent = pool_copy(pool, inner, (size_t)(base_name(inner) - inner - 1));
        holds = strcmp(outer, inner) == 0 ||
                (strcmp(outer, parent) == 0 && !has_suffix(inner, RUN_FOLDER_SUFFIX) &&
                 (!is_folder(inner) || strncmp(base_name(inner), "MULTI__", 7) == 0));
    }
    free(outer);
    free(inner);
    return holds;
}

static bool fail_to_write(const struct output_folder *output, int error)
{
    return !output->was_refused &&
           FAIL(output->study->messages, "cannot write in %s: %s", output->path, strerror(error));
}

bool output_folder_open(struct output_folder *output, struct study *study,
                        bool (*is_of_format)(const char *name))
{
    const struct export_query *query = &study->query->export;
    *output =
        (struct output_folder){.study = study, .path = query->output, .is_of_format = is_of_format};
    if (!output->path || strcmp(output->path, "-") == 0)
        return FAIL(study->messages, "--to %s writes many files; name their folder with -o FOLDER",
                    query->to);
    output->is_new = access(output->path, F_OK) != 0;
    if (!output->is_new && !is_folder(output->path))
        return FAIL(study->messages, "%s is a file; --to %s needs a folder", output->path,
                    query->to);
    if (holds_run(output->path, study->run.folder, &study->pool))
        return FAIL(study->messages, "%s holds the run being read; choose another folder",
                    output->path);
    char *draft = pool_printf(&study->pool, "%s/.pprof-export.XXXXXX", output->path);
    bool usable = make_folders(output->path) &&
                  (query->force || visit_entries(output, output->path, refuse_entry, NULL)) &&
                  (output->draft = mkdtemp(draft));
    return usable || fail_to_write(output, errno);
}

void output_folder_write(struct output_folder *output, const char *name, const struct buffer *text)
{
    if (text->failed)
        out_of_memory();
    char path[PATH_MAX];
    if (output->error)
        return;
    bool written = join_path(path, output->draft, name) &&
                   write_file_at(path, O_EXCL, 0, text->bytes, text->size);
    if (!written && errno == ENOENT) {
        char *slash = strrchr(path, '/');
        *slash = '\0';
        bool made = mkdir(path, 0777) == 0;
        *slash = '/';
        written = made && write_file_at(path, O_EXCL, 0, text->bytes, text->size);
    }
    if (!written)
        output->error = errno;
}

bool output_folder_close(struct output_folder *output)
{
    bool force = output->study->query->export.force;
    if (!output->error &&
        !(visit_entries(output, output->path, force ? remove_entry : refuse_entry, NULL) &&
          visit_entries(output, output->draft, move_entry, (void *)output->path)))
        output->error = errno ? errno : EEXIST;
    remove_entry(output, output->draft, NULL);
    if (output->error && output->is_new)
        rmdir(output->path);
    return !output->error || fail_to_write(output, output->error);
}
