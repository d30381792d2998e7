/* Writing a run in other formats. */
#include "pprof/cmd/command.h"
#include "pprof/cmd/view_reports.h"
#include "pprof/convert/exports.h"
#include "pprof/export/exports.h"
#include "pprof/heap/pictures.h"

#define FORMATS "tau|folded|callgrind|gnuplot|silo|otf2|paraver|perfetto|native|html"

static const struct format {
    const char *name;
    bool (*write)(struct study *study);
    bool (*write_trace)(struct excerpt *excerpt); /* instead */
    bool has_one_value;                           /* and so takes --by and --counter */
} formats[] = {
    {.name = "tau", .write = export_tau},
    {.name = "folded", .write = export_folded, .has_one_value = true},
    {.name = "callgrind", .write = export_callgrind},
    {.name = "gnuplot", .write = export_heap_gnuplot},
    {.name = "silo", .write = export_heap_silo},
    {.name = "otf2", .write_trace = export_otf2},
    {.name = "paraver", .write_trace = export_paraver},
    {.name = "perfetto", .write_trace = export_perfetto},
    {.name = "native", .write_trace = export_native},
    {.name = "html", .write = export_html},
};

static bool report_export(struct study *study)
{
    const struct query *query = study->query;
    const struct format *format = NULL;
    for (size_t i = 0; query->export.to && i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, query->export.to) == 0)
            format = &formats[i];
    if (!format)
        return FAIL(study->messages, "export needs a format: --to " FORMATS);
    if (query->export.output && !*query->export.output)
        return FAIL(study->messages, "-o needs a path, and was given an empty one");
    if (!format->has_one_value && (query->by || query->export.counter))
        return FAIL(study->messages, "--to %s does not take %s; --to folded does", format->name,
                    query->by ? "--by" : "--counter");
    if (query->sources && format->write != export_html)
        return FAIL(study->messages, "--to %s does not take --sources; --to html does",
                    format->name);
    if (format->write)
        return format->write(study);
    struct excerpt excerpt;
    bool written = excerpt_open(&excerpt, study) && format->write_trace(&excerpt);
    excerpt_close(&excerpt);
    return written;
}

static const struct report family_reports[] = {
    {.name = "export",
     .is_action = true,
     .make = report_export,
     .takes_one_run = true,
     .by = "rank|thread",
     .help = "files for TAU, Vampir, Paraver, Perfetto, flame graphs and more",
     .options = "to,output,force,counter,by,names,symbols,skip,sources"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "to", CHOICE, query.export.to, FORMATS, "the format to write"),
    OPTION('o', "output", TEXT, query.export.output, "PATH",
           "the file or folder; - is the standard output"),
    OPTION(0, "force", SWITCH, query.export.force, NULL, "replace an earlier export"),
    OPTION(0, "counter", TEXT, query.export.counter, "NAME",
           "folded: this counter instead of time"),
    {0},
};

const struct family export_family = {family_reports, family_options};
