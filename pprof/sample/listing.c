#include "pprof/sample/listing.h"

#include <stdlib.h>

/* A line with this share of the time is shown, with so many lines on either side. */
#define SHARE_THAT_MATTERS 0.01
#define SURROUNDINGS 3

static const struct column columns[] = {
    COLUMN(NULL, "Excl.%", UNIT_SHARE),
    COLUMN(NULL, "Incl.%", UNIT_SHARE),
    COLUMN(NULL, "Line", UNIT_NUMBER),
    COLUMN(NULL, "Source", UNIT_TEXT, .label = true),
};

struct annotation {
    double exclusive_s, inclusive_s;
};

struct listed_file {
    const char *path, *module;
    LIST(struct annotation) lines; /* from line 1 */
    double exclusive_s;
};

static void annotate(struct map *files, const struct code_sum *sum, struct sources *sources)
{
    if (!sources_line(sources, sum->file, sum->line, sum->module))
        return;
    struct listed_file *file = map_get(files, sum->file, strlen(sum->file));
    file->path = sum->file;
    file->module = sum->module;
    file->exclusive_s += sum->exclusive.seconds;
    size_t needed = (size_t)sum->line + SURROUNDINGS;
    struct annotation *line = &LIST_RESERVE(file->lines, needed)[sum->line - 1];
    file->lines.count = needed > file->lines.count ? needed : file->lines.count;
    line->exclusive_s += sum->exclusive.seconds;
    line->inclusive_s += sum->inclusive.seconds;
}

static bool is_shown(const struct listed_file *file, size_t index, double total_s)
{
    for (size_t i = index > SURROUNDINGS ? index - SURROUNDINGS : 0;
         i <= index + SURROUNDINGS && i < file->lines.count; i++)
        if (file->lines.items[i].inclusive_s >= SHARE_THAT_MATTERS * total_s)
            return true;
    return false;
}

static struct cell share_cell(double seconds, double total_s)
{
    return seconds > 0 ? ratio_cell(seconds < total_s ? seconds : total_s, total_s) : text_cell("");
}

static void list_file(struct table *table, const struct listed_file *file, double total_s,
                      struct sources *sources)
{
    size_t next = 0;
    for (size_t i = 0; i < file->lines.count; i++) {
        const char *text = sources_line(sources, file->path, (unsigned)i + 1, file->module);
        if (!text || !is_shown(file, i, total_s))
            continue;
        if (next && next != i)
            TABLE_PUT(table, text_cell(""), text_cell(""), text_cell(""), text_cell("..."));
        const struct annotation *line = &file->lines.items[i];
        TABLE_PUT(table, share_cell(line->exclusive_s, total_s),
                  share_cell(line->inclusive_s, total_s), count_cell(i + 1), text_cell(text));
        next = i + 1;
    }
    if (next)
        table_flush(table, file->path);
}

static int costliest_first(const void *first, const void *second)
{
    const struct listed_file *a = first, *b = second;
    if (a->exclusive_s != b->exclusive_s)
        return a->exclusive_s > b->exclusive_s ? -1 : 1;
    return strcmp(a->path, b->path);
}

void list_sources_with_samples(struct study *study, const struct code_sums *sums,
                               struct sources *sources)
{
    struct map files = {.value_size = sizeof(struct listed_file)};
    for (size_t i = 0; sums->total.seconds > 0 && i < sums->rows.count; i++)
        annotate(&files, code_sum_at(sums, i), sources);
    if (files.count)
        qsort(files.values, files.count, files.value_size, costliest_first);
    struct table table = study_table(study, columns, COUNT_OF(columns));
    for (size_t i = 0; i < files.count; i++) {
        struct listed_file *file = map_value(&files, i);
        list_file(&table, file, sums->total.seconds, sources);
        free(file->lines.items);
    }
    table_finish(&table);
    map_clear(&files);
}
