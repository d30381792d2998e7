/* Paraver's three files. */
#include <inttypes.h>
#include <stdlib.h>

#include "pprof/convert/digits.h"
#include "pprof/convert/exports.h"
#include "pprof/convert/paraver_body.h"
#include "pprof/convert/paraver_files.h"
#include "pprof/util/scratch.h"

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
    paraver_begin_header(out, run, excerpt->to - excerpt->from);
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
    put_header(&legend, &census, &files[PARAVER_PRV].text);
    put_communicators(&census, &files[PARAVER_PRV]);
    int error = paraver_write_body(&legend, &census, &files[PARAVER_PRV]);
    legend_write_pcf(&legend, &files[PARAVER_PCF]);
    legend_write_rows(&legend, &files[PARAVER_ROW]);
    census_free(&census);
    legend_free(&legend);
    return !error || scratch_fail(excerpt->study->messages, error);
}

bool export_paraver(struct excerpt *excerpt)
{
    struct paraver_files files;
    bool is_whole = paraver_files_open(&files, excerpt->study) && write_files(excerpt, files.each);
    return paraver_files_close(&files, is_whole);
}
