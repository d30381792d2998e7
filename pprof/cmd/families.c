/* Every report and every option, each declared once in the file of its family. */
#include "pprof/cmd/command.h"

static const struct family *const families[] = {
    &profile_family,  &functions_family,     &heap_family,    &sample_family, &live_family,
    &timeline_family, &communication_family, &predict_family, &fold_family,   &comparison_family,
    &advice_family,   &source_family,        &export_family,  &view_family};

const struct report *reports;
const struct option *options;

void families_join(void)
{
    static LIST(struct report) report_rows;
    static LIST(struct option) option_rows;
    if (reports)
        return;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct report *row = families[i]->reports; row->name; row++) {
            LIST_APPEND(report_rows, *row);
            report_rows.items[report_rows.count - 1].family = families[i];
        }
        for (const struct option *row = families[i]->options; row->name; row++) {
            LIST_APPEND(option_rows, *row);
            option_rows.items[option_rows.count - 1].family = families[i];
        }
    }
    reports = LIST_RESERVE(report_rows, report_rows.count + 1);
    options = LIST_RESERVE(option_rows, option_rows.count + 1);
}

const struct report *report_called(const char *name)
{
    families_join();
    for (const struct report *report = reports + 1; report->name; report++)
        if (strcmp(report->name, name) == 0)
            return report;
    return NULL;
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
    if (option->common && option->kind == OPTION_SECONDS) /* --from and --to */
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
