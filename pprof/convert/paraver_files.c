#include "pprof/convert/paraver_files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "pprof/convert/paraver_types.h"
#include "pprof/export/labels.h"
#include "pprof/util/folder.h"

/* The path without a suffix, or NULL with an error. */
static const char *stem_of_output(struct study *study)
{
    const char *path = study->query->export.output;
    if (!path || strcmp(path, "-") == 0 || has_suffix(path, ".gz")) {
        messages_add(study->messages, SEVERITY_ERROR,
                     "--to paraver writes three plain files; name them with -o NAME.prv");
        return NULL;
    }
    if (has_suffix(path, "/") || is_folder(path))
        return folder_join(path, "trace", &study->pool);
    return pool_copy(&study->pool, path, strlen(path) - (has_suffix(path, ".prv") ? 4 : 0));
}

bool paraver_files_open(struct paraver_files *files, struct study *study)
{
    static const char *const suffixes[PARAVER_FILES] = {".prv", ".pcf", ".row"};
    const char *stem = stem_of_output(study);
    files->opened = 0;
    while (stem && files->opened < PARAVER_FILES &&
           output_file_open_at(&files->each[files->opened], study,
                               pool_printf(&study->pool, "%s%s", stem, suffixes[files->opened])))
        files->opened++;
    return files->opened == PARAVER_FILES;
}

bool paraver_files_close(struct paraver_files *files, bool is_whole)
{
    for (size_t i = 0; i < files->opened; i++) {
        if (!is_whole)
            files->each[i].error = ECANCELED;
        is_whole &= output_file_close(&files->each[i]);
    }
    return is_whole;
}

void paraver_begin_header(struct buffer *out, const struct run *run, int64_t length)
{
    time_t started = (time_t)(chunk_index_number(&run->index, "started_ns") / 1000000000);
    struct tm parts = {0};
    char date[64] = "";
    gmtime_r(&started, &parts);
    strftime(date, sizeof date, "%d/%m/%Y at %H:%M", &parts);
    buffer_printf(out, "#Paraver (%s):%" PRId64 "_ns", date, length);
}

void paraver_put_label(struct output_file *output, const char *text)
{
    label_append(&output->text, text);
    buffer_append_text(&output->text, "\n");
    output_file_drain(output);
}

void pcf_put_value(struct output_file *output, int64_t value, const char *text)
{
    buffer_printf(&output->text, "%" PRId64 "    ", value);
    paraver_put_label(output, text);
}

void pcf_put_type(struct output_file *output, int gradient, int64_t type, const char *text)
{
    buffer_printf(&output->text, "\n\nEVENT_TYPE\n%d    ", gradient);
    pcf_put_value(output, type, text);
}

void pcf_put_listed_type(struct output_file *output, int64_t type, const char *text,
                         const char *none)
{
    pcf_put_type(output, 9, type, text);
    buffer_append_text(&output->text, "VALUES\n");
    pcf_put_value(output, 0, none);
}

void pcf_put_start(struct output_file *output)
{
    buffer_append_text(&output->text, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\n\n"
                                      "DEFAULT_SEMANTIC\n\nTHREAD_FUNC State As Is\n\n\nSTATES\n");
    for (int state = 0; state < STATE_COUNT; state++)
        pcf_put_value(output, state, paraver_state_names[state]);
}
