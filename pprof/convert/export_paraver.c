/* Paraver's three files. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "pprof/convert/digits.h"
#include "pprof/convert/exports.h"
#include "pprof/convert/paraver_body.h"
#include "pprof/convert/scratch.h"
#include "pprof/util/folder.h"

enum file {
    PRV,
    PCF,
    ROW,
    FILE_COUNT
};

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

static void put_machine(struct legend *legend, const uint32_t *threads, struct buffer *out)
{
    LIST(int64_t) processors = {0};
    for (uint32_t rank = 0; rank < legend->excerpt->study->run.size; rank++) {
        uint32_t host = legend_host(legend, rank);
        LIST_RESERVE(processors, host)[host - 1] += threads[rank];
    }
    append_number(out, ':', (int64_t)legend->hosts.count);
    for (size_t i = 0; processors.items && i < legend->hosts.count; i++)
        append_number(out, i ? ',' : '(', processors.items[i]);
    buffer_append_text(out, ")");
    free(processors.items);
}

static void put_header(struct legend *legend, const struct census *census, struct buffer *out)
{
    const struct excerpt *excerpt = legend->excerpt;
    const struct run *run = &excerpt->study->run;
    time_t started = (time_t)(chunk_index_number(&run->index, "started_ns") / 1000000000);
    struct tm parts = {0};
    char date[64] = "";
    gmtime_r(&started, &parts);
    strftime(date, sizeof date, "%d/%m/%Y at %H:%M", &parts);
    buffer_printf(out, "#Paraver (%s):%" PRId64 "_ns", date, excerpt->to - excerpt->from);
    uint32_t *threads = threads_of_ranks(excerpt);
    put_machine(legend, threads, out);
    buffer_printf(out, ":1:%u", run->size);
    for (uint32_t rank = 0; rank < run->size; rank++)
        buffer_printf(out, "%c%u:%u", rank ? ',' : '(', threads[rank], legend_host(legend, rank));
    buffer_printf(out, "),%zu\n", census->communicator_count);
    free(threads);
}

static void put_communicators(const struct census *census, struct output_file *output)
{
    for (size_t i = 0; i < census->communicator_count; i++) {
        const struct rank_set *members = &census->members[i];
        uint64_t size = 0;
        for (size_t at = 0; at < members->ranges.count; at++)
            size += 1ULL + members->ranges.items[at].last - members->ranges.items[at].first;
        buffer_printf(&output->text, "c:1:%zu:%" PRIu64, i + 1, size);
        for (size_t at = 0; at < members->ranges.count; at++)
            for (int64_t rank = members->ranges.items[at].first;
                 rank <= members->ranges.items[at].last; rank++)
                append_number(&output->text, ':', rank + 1);
        buffer_append_text(&output->text, "\n");
        output_file_drain(output);
    }
}

static bool write_files(struct excerpt *excerpt, struct output_file *files)
{
    struct legend legend = {.excerpt = excerpt};
    struct census census = census_take(excerpt);
    put_header(&legend, &census, &files[PRV].text);
    put_communicators(&census, &files[PRV]);
    int error = paraver_write_body(&legend, &census, &files[PRV]);
    legend_write_pcf(&legend, &files[PCF]);
    legend_write_rows(&legend, &files[ROW]);
    census_free(&census);
    legend_free(&legend);
    return !error || scratch_fail(excerpt->study->messages, error);
}

bool export_paraver(struct excerpt *excerpt)
{
    static const char *const suffixes[FILE_COUNT] = {".prv", ".pcf", ".row"};
    struct study *study = excerpt->study;
    const char *stem = stem_of_output(study);
    struct output_file files[FILE_COUNT];
    size_t opened = 0;
    while (stem && opened < FILE_COUNT &&
           output_file_open_at(&files[opened], study,
                               pool_printf(&study->pool, "%s%s", stem, suffixes[opened])))
        opened++;
    bool is_whole = opened == FILE_COUNT && write_files(excerpt, files);
    for (size_t i = 0; i < opened; i++) {
        if (!is_whole)
            files[i].error = ECANCELED;
        is_whole &= output_file_close(&files[i]);
    }
    return is_whole;
}
