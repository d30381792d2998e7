#include "lib/output/guard.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "lib/base/perf_file.h"
#include "lib/core/hooks.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/sampling.h"
#include "lib/core/storage.h"
#include "lib/core/threads.h"
#include "lib/image/files.h"
#include "lib/output/description.h"
#include "lib/output/keeper.h"
#include "lib/output/lineage.h"
#include "lib/output/run.h"
#include "lib/output/signals.h"

#define MOST_EXECS 1000

static char image_folder[PATH_MAX];
static int image_error;
static _Atomic bool has_begun;
static bool is_helper;

static bool is_wanted(void)
{
    return process_is_enabled() && process_settings()->recovery;
}

/* On others, a write to a mapping may wait for the network or fail with SIGBUS. */
static bool suits_mappings(const char *folder)
{
    struct statfs disk;
    if (statfs(folder, &disk) != 0)
        return false;
    errno = ENOTSUP;
    return disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC ||
           disk.f_type == EXT4_SUPER_MAGIC || disk.f_type == XFS_SUPER_MAGIC ||
           disk.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool make_image_in(const char *folder)
{
    char path[PATH_MAX];
    if (!suits_mappings(folder) || !image_path(path, folder, (uint64_t)getpid(), 0) ||
        !storage_move_to_file(folder, path))
        return false;
    snprintf(image_folder, sizeof image_folder, "%s", folder);
    return true;
}

void hook_process_starts(void)
{
    is_helper = lineage_is_helper();
    record_identity();
    if (has_begun || !is_wanted() || make_image_in(process_settings()->live_dir))
        return;
    image_error = errno;
    make_image_in(SPARE_IMAGE_FOLDER);
}

/* The name is taken by the program that this process ran before an exec. Returns whether it is
 * free now. */
static bool clear_predecessor(const char *path)
{
    struct image image;
    if (!image_open(&image, path))
        return false;
    if (image.view.root && !view_flag(&image.view.root->process.has_measurements))
        unlink(path);
    else
        image_tidy(&image, NULL);
    image_close(&image);
    return access(path, F_OK) != 0;
}

static void name_image(void)
{
    char path[PATH_MAX];
    for (unsigned number = 0;
         number < MOST_EXECS && image_path(path, image_folder, (uint64_t)getpid(), number);
         number++) {
        if (storage_name_file(path) || errno != EEXIST ||
            (clear_predecessor(path) && storage_name_file(path)))
            return;
    }
}

static void tell_of_missing_image(void)
{
    const char *wanted = process_settings()->live_dir;
    if (image_error && !image_folder[0])
        note("cannot keep the profile in %s (%s), so SIGKILL would lose what follows the last "
             "checkpoint; give --live-dir a local folder with room",
             wanted, strerror(image_error));
    else if (image_error && strcmp(wanted, DEFAULT_IMAGE_FOLDER) != 0)
        note("cannot keep the profile in %s (%s), so it is kept in %s", wanted,
             strerror(image_error), image_folder);
}

static void follow_settings(void)
{
    database()->process.checkpoint_s = is_wanted() ? process_settings()->checkpoint : 0;
    if (!is_wanted())
        storage_remove_file();
    if (process_is_enabled() && process_settings()->sample)
        perf_enlarge_descriptor_table();
    keeper_set_running(is_wanted() || (process_is_enabled() && (process_settings()->monitor ||
                                                                process_settings()->sample)));
    signals_set_watched(is_wanted());
    sampling_follow_settings();
}

/* Once there is something to lose. */
static void guard_begin(void)
{
    if (atomic_exchange(&has_begun, true))
        return;
    run_note_settings();
    if (image_folder[0])
        name_image();
    run_begin();
    tell_of_missing_image();
    follow_settings();
}

void hook_process_started(void)
{
    /* Samples cannot be taken back in time. Of profrun's descendants, most are mere tools. */
    if (database()->process.wants_run ||
        (process_settings()->sample && lineage() == LINEAGE_NO_PROFRUN))
        guard_begin();
}

void guard_forgo(void)
{
    has_begun = true;
}

bool hook_is_helper(void)
{
    return is_helper;
}

void hook_first_measurement(void)
{
    lineage_claim(false);
    if (has_begun) {
        run_note_settings();
        run_begin();
    }
    guard_begin();
}

void hook_settings_changed(void)
{
    run_note_settings();
    guard_begin();
    follow_settings();
}
