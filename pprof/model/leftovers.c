#include "pprof/model/leftovers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/settings.h"
#include "lib/format/run_folder.h"
#include "pprof/model/chunk_index.h"
#include "pprof/util/folder.h"

static const char *folder_in_environment(void)
{
    const char *folder = getenv(VARIABLE_PREFIX "LIVE_DIR");
    return folder ? folder : "";
}

struct search {
    char name[NAME_MAX + 1];
    void (*visit)(struct image *image, void *context);
    void *context;
};

static void visit_if_of_run(struct image *image, void *context)
{
    struct search *search = context;
    if (image_is_of_run(image, search->name))
        search->visit(image, search->context);
}

void leftovers_visit(const char *folder, void (*visit)(struct image *image, void *context),
                     void *context)
{
    struct search search = {.visit = visit, .context = context};
    run_original_name(search.name, folder);
    struct messages ignored = {0};
    struct chunk_index index = {.messages = &ignored};
    chunk_index_add_file(&index, folder_join(folder, RUN_FILE, &index.pool));
    const char *chosen = attributes_find(&index.facts, "setting.live-dir");
    images_visit(chosen ? chosen : folder_in_environment(), visit_if_of_run, &search);
    chunk_index_free(&index);
    messages_clear(&ignored);
}

struct gathering {
    const char *folder;
    struct messages *messages;
    int unsaved;
};

static void keep_in_memory(struct gathering *gathering, struct image *image)
{
    struct buffer chunks = {0};
    if (!image_snapshot(&chunks, image)) {
        if (image->view.has_ended)
            messages_add(
                gathering->messages, SEVERITY_DAMAGE,
                "%s is damaged, so what its rank measured after its last checkpoint is lost",
                image->path);
    } else {
        if (gathering->unsaved < 0)
            gathering->unsaved = memfd_create("unsaved", MFD_CLOEXEC);
        if (chunks.failed || !write_all(gathering->unsaved, chunks.bytes, chunks.size))
            messages_add(gathering->messages, SEVERITY_LOSS, "cannot read %s: %s", image->path,
                         strerror(errno));
    }
    buffer_free(&chunks);
}

static void gather(struct image *image, void *context)
{
    struct gathering *gathering = context;
    /* If the claim fails, another reader has recovered it. */
    if (image->view.has_ended &&
        (!image_claim(image, true) || image_recover(image, gathering->folder)))
        return;
    if (image->view.has_ended && !image->view.missed)
        messages_add(
            gathering->messages, SEVERITY_WARNING,
            "the job's last moments are only in this host's own storage, as they cannot be "
            "saved in the run (%s); read it again where it can be written",
            strerror(errno));
    keep_in_memory(gathering, image);
}

int leftovers_gather(const char *folder, struct messages *messages)
{
    struct gathering gathering = {folder, messages, -1};
    leftovers_make_runs("");
    leftovers_visit(folder, gather, &gathering);
    return gathering.unsaved;
}

/* A process that died before it had a folder belongs with the other ranks of its job. */
struct orphanage {
    struct stat place;
    struct map folders; /* a job, to the path of its run */
    struct pool pool;
};

static const char **folder_of_job(struct orphanage *orphanage, const struct process_record *process)
{
    uint64_t job =
        process->job && process->ranks > 1 ? process->job : hash_mix(process->pid, process->birth);
    return map_get(&orphanage->folders, &job, sizeof job);
}

/* Finishes the folder that the process was making when it died, if there is one. */
static const char *half_made_folder(struct image *image)
{
    char file[PATH_MAX];
    struct view *view = &image->view;
    const char *folder = view_text(view, view->root->folder_to_come);
    const struct blob *rows = view_blob(view, view->root->process.description);
    bool is_whole = view->has_ended && *folder && rows && join_path(file, folder, RUN_FILE) &&
                    (access(file, F_OK) == 0 || run_rewrite(folder, rows->bytes, rows->size));
    return is_whole ? folder : "";
}

static void note_folder(struct image *image, void *context)
{
    struct orphanage *orphanage = context;
    const struct database *root = image->view.root;
    if (!root || (root->process.folder && root->process.ranks <= 1))
        return;
    const char *folder = root->process.folder ? view_text(&image->view, root->process.folder)
                                              : half_made_folder(image);
    if (*folder)
        *folder_of_job(orphanage, &root->process) = pool_printf(&orphanage->pool, "%s", folder);
}

static const char *make_run_for(struct image *image, struct pool *pool)
{
    char path[PATH_MAX];
    struct view *view = &image->view;
    const struct process_record *process = &view->root->process;
    const struct blob *rows = view_blob(view, process->description);
    bool made =
        rows &&
        run_path(path, view_text(view, process->place), view_text(view, process->program),
                 view->root->clock.started_ns, (uint32_t)hash_mix(process->pid, process->birth)) &&
        (run_make(path, rows->bytes, rows->size) || errno == EEXIST);
    return made ? pool_printf(pool, "%s", path) : NULL;
}

static void adopt(struct image *image, void *context)
{
    struct orphanage *orphanage = context;
    const struct database *root = image->view.root;
    if (!image->view.has_ended || (root && root->process.folder))
        return;
    image_tidy(image, NULL);
    root = image->view.root;
    if (!root || !image->view.has_ended || !image_claim(image, true))
        return;
    struct stat place;
    const char **folder = folder_of_job(orphanage, &root->process);
    if (!*folder && stat(view_text(&image->view, root->process.place), &place) == 0 &&
        place.st_dev == orphanage->place.st_dev && place.st_ino == orphanage->place.st_ino)
        *folder = make_run_for(image, &orphanage->pool);
    if (*folder)
        image_recover(image, *folder);
}

void leftovers_make_runs(const char *place)
{
    struct orphanage orphanage = {.folders.value_size = sizeof(const char *)};
    stat(place, &orphanage.place);
    images_visit(folder_in_environment(), note_folder, &orphanage);
    images_visit(folder_in_environment(), adopt, &orphanage);
    map_clear(&orphanage.folders);
    pool_free(&orphanage.pool);
}
