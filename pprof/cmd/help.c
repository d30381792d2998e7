/* --help, drawn from the tables of reports and options. */
#include <ctype.h>

#include "pprof/cmd/command.h"

#define HELP_COLUMN 26

static const char introduction[] =
    "Usage: pprof [REPORT] [options] [RUN...] [RANK...]\n"
    "\n"
    "Reports on a run that profmpi measured. RUN is a run's folder, a folder of runs,\n"
    "of which the newest is read (default: .), a folder of TAU's profiles, or an\n"
    "OTF2 or Paraver trace. A bare number selects a rank.\n"
    "\n"
    "`pprof REPORT --help` lists a report's options, and `pprof --help --verbose`\n"
    "those of all reports.\n";

static const char conclusion[] =
    "\n"
    "Examples:\n"
    "  pprof                               the newest run in this folder\n"
    "  pprof -m -n 10 0 1                  the ten costliest timers of ranks 0 and 1\n"
    "  pprof callpath --threshold 1 0      rank 0's call tree, down to 1% of its time\n"
    "  pprof mpi --sites --total           the job's MPI calls by source line\n"
    "  pprof mpi --skip libscalapack       calls at the lines that use a library\n"
    "  pprof comm --by size                how long the messages were\n"
    "  pprof flat --format csv runs/       a table for a script or spreadsheet\n"
    "\n"
    "Exit status: 0 a report was made; 1 --strict or --fail-above failed; 2 wrong\n"
    "usage, or nothing to read.\n";

static void print_option(FILE *stream, const struct option *option, const struct report *report)
{
    int width = option->letter ? fprintf(stream, "  -%c", option->letter) : fprintf(stream, "    ");
    if (option->kind != OPTION_PRESET)
        width += fprintf(stream, "%s --%s", option->letter ? "," : " ", option->name);
    bool is_grouping = report->by && strcmp(option->name, "by") == 0;
    if (option_takes_value(option))
        width += fprintf(stream, " %s", is_grouping ? report->by : option->value);
    if (width >= HELP_COLUMN + 2) {
        fputc('\n', stream);
        width = 0;
    }
    fprintf(stream, "%*s%s\n", HELP_COLUMN + 3 - width, "", option->help);
}

static void print_options(FILE *stream, const struct report *report, bool common, const char *title)
{
    for (const struct option *option = options; option->name; option++) {
        /* TAU's sort flags work wherever --sort does, but belong to the default report. */
        if (option->common != common || !report_takes(report, option) ||
            (option->kind == OPTION_PRESET && report != reports))
            continue;
        if (title)
            fprintf(stream, "\n%s:\n", title);
        title = NULL;
        print_option(stream, option, report);
    }
}

static void print_overview(FILE *stream, bool with_every_option)
{
    fprintf(stream, "%s\nReports:\n", introduction);
    for (const struct report *report = reports; report->name; report++)
        fprintf(stream, "  %-12s%s\n", *report->name ? report->name : "(none)", report->help);
    print_options(stream, reports, true, "Common options");
    print_options(stream, reports, false, "Options of the default report");
    struct pool pool = {0};
    for (const struct report *report = reports + 1; with_every_option && report->name; report++)
        print_options(stream, report, false, pool_printf(&pool, "Options of %s", report->name));
    pool_free(&pool);
    fputs(conclusion, stream);
}

static void print_report_help(FILE *stream, const struct report *report)
{
    if (report->usage)
        fputs(report->usage, stream);
    else
        fprintf(stream, "Usage: pprof %s%s%s [options] [RUN...] [RANK...]\n", report->name,
                report->takes ? " " : "", report->takes ? report->takes : "");
    fprintf(stream, "\n%c%s.\n", toupper((unsigned char)*report->help), report->help + 1);
    print_options(stream, report, false, "Options");
    print_options(stream, report, true, "Common options");
}

void print_help(FILE *stream, const struct command *command)
{
    if (command->report == reports)
        print_overview(stream, command->verbose);
    else
        print_report_help(stream, command->report);
}
