#include "pprof/export/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/util/folder.h"
#include "pprof/util/progress.h"

#define DRAIN_SIZE 65536

static bool fail_to_write(const struct output_file *output, int error)
{
    return FAIL(output->study->messages, "cannot write %s: %s", output->path, strerror(error));
}

static bool is_standard_output(const struct stat *status)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == status->st_dev &&
           standard.st_ino == status->st_ino;
}

static int open_draft(struct output_file *output)
{
    struct pool *pool = &output->study->pool;
    /* A link keeps pointing at the file that it named. */
    char *target = realpath(output->path, NULL);
    if (target)
        output->path = pool_printf(pool, "%s", target);
    free(target);
    size_t folder_length = (size_t)(base_name(output->path) - output->path);
    const char *folder = pool_copy(pool, output->path, folder_length);
    if (*folder && !make_folders(folder))
        return -1;
    static unsigned drafts;
    output->draft = pool_printf(pool, "%s.pprof-export.%ld.%u", folder, (long)getpid(), drafts++);
    return open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

bool output_file_open(struct output_file *output, struct study *study)
{
    return output_file_open_at(output, study, study->query->export.output);
}

bool output_file_open_at(struct output_file *output, struct study *study, const char *path)
{
    const struct export_query *query = &study->query->export;
    *output = (struct output_file){.study = study, .path = path};
    struct stat status;
    bool named = output->path && strcmp(output->path, "-") != 0;
    bool exists = named && stat(output->path, &status) == 0;
    if (named && (has_suffix(output->path, "/") || (exists && S_ISDIR(status.st_mode))))
        return FAIL(study->messages, "%s is a folder; --to %s writes one file, so name that",
                    output->path, query->to);
    if (!named || (exists && is_standard_output(&status))) {
        output->path = "the standard output";
        output->file = dup(STDOUT_FILENO);
    } else if (exists && !S_ISREG(status.st_mode)) {
        output->file = open(output->path, O_WRONLY | O_CLOEXEC);
    } else if (exists && status.st_size > 0 && !query->force) {
        return FAIL(study->messages, "%s exists; choose another name, or replace it with --force",
                    output->path);
    } else {
        output->file = open_draft(output);
    }
    return output->file >= 0 || fail_to_write(output, errno);
}

static void write_text(struct output_file *output)
{
    if (output->text.failed)
        out_of_memory();
    if (!output->draft)
        progress_give_way();
    if (!output->error && !write_all(output->file, output->text.bytes, output->text.size))
        output->error = errno;
    buffer_clear(&output->text);
}

void output_file_drain(struct output_file *output)
{
    if (output->text.size >= DRAIN_SIZE)
        write_text(output);
}

bool output_file_close(struct output_file *output)
{
    write_text(output);
    buffer_free(&output->text);
    if (close(output->file) != 0 && !output->error)
        output->error = errno;
    if (output->draft && !output->error && rename(output->draft, output->path) != 0)
        output->error = errno;
    if (output->draft && output->error)
        unlink(output->draft);
    /* A reader that has seen enough, as `head` does, is no failure. */
    return !output->error || output->error == EPIPE || fail_to_write(output, output->error);
}
