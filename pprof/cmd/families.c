/* Every report and every option, each declared once in the file of its family. */
#include "pprof/cmd/command.h"

static const struct family *const families[] = {
    &profile_family,  &functions_family,     &heap_family,    &sample_family, &live_family,
    &timeline_family, &communication_family, &predict_family, &fold_family,   &comparison_family,
    &advice_family,   &source_family,        &export_family,  &view_family};

const struct report *reports;
const struct option *options;

void families_join(struct pool *pool)
{
    struct buffer report_rows = {0}, option_rows = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct report *row = families[i]->reports; row->name; row++) {
            struct report report = *row;
            report.family = families[i];
            buffer_append(&report_rows, &report, sizeof report);
        }
        for (const struct option *row = families[i]->options; row->name; row++) {
            struct option option = *row;
            option.family = families[i];
            buffer_append(&option_rows, &option, sizeof option);
        }
    }
    if (report_rows.failed || option_rows.failed)
        out_of_memory();
    reports = memcpy(pool_allocate(pool, 1, report_rows.size + sizeof *reports),
                     buffer_text(&report_rows), report_rows.size);
    options = memcpy(pool_allocate(pool, 1, option_rows.size + sizeof *options),
                     buffer_text(&option_rows), option_rows.size);
    buffer_free(&report_rows);
    buffer_free(&option_rows);
}

bool option_takes_value(const struct option *option)
{
    return option->kind != OPTION_SWITCH && option->kind != OPTION_PRESET;
}

static const struct family *family_that_defines(const char *name, const struct report *report)
{
    const struct family *first = NULL;
    for (const struct option *option = options; option->name; option++)
        if (strcmp(option->name, name) == 0 && (!first || option->family == report->family))
            first = option->family;
    return first;
}

bool report_takes(const struct report *report, const struct option *option)
{
    if (option->common && option->kind == OPTION_SECONDS)
        return !report->takes_no_window;
    return option->common || (list_has(report->options, option->name) &&
                              option->family == family_that_defines(option->name, report));
}

bool list_has(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, ",|");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}
