/* --help, drawn from the tables of reports and options. */
#include <ctype.h>

#include "pprof/cmd/command.h"

#define HELP_COLUMN 26

static const char introduction[] =
    "Usage: pprof [REPORT] [options] [RUN...] [RANK...]\n"
    "\n"
    "Reports on a run that profmpi measured. RUN is a run's folder, a folder of runs,\n"
    "of which the newest is read (default: .), a folder of TAU's profiles, or an\n"
    "OTF2 or Paraver trace. A bare number selects a rank.\n";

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

static size_t count_takers(const struct option *option)
{
    size_t count = 0;
    for (const struct report *report = reports; report->name; report++)
        count += report_takes(report, option);
    return count;
}

/* Options of one or two reports are listed under those. */
static bool is_shared(const struct option *option)
{
    return count_takers(option) > 2;
}

static void print_own_options(FILE *stream, const struct report *report)
{
    bool any = false;
    for (const struct option *option = options; option->name; option++) {
        if (is_shared(option) || !report_takes(report, option))
            continue;
        if (!any)
            fprintf(stream, "\nOptions of %s:\n",
                    *report->name ? report->name : "the default report");
        any = true;
        print_option(stream, option, report);
    }
}

static void print_general_help(FILE *stream)
{
    fprintf(stream, "%s\nReports:\n", introduction);
    for (const struct report *report = reports; report->name; report++)
        fprintf(stream, "  %-12s%s\n", *report->name ? report->name : "(none)", report->help);
    fputs("\nOptions:\n", stream);
    for (const struct option *option = options; option->name; option++)
        if (is_shared(option))
            print_option(stream, option, reports);
    for (const struct report *report = reports; report->name; report++)
        print_own_options(stream, report);
    fputs(conclusion, stream);
}

void print_help(FILE *stream, const struct report *report)
{
    if (report == reports) {
        print_general_help(stream);
        return;
    }
    if (report->usage)
        fputs(report->usage, stream);
    else
        fprintf(stream, "Usage: pprof %s%s%s [options] [RUN...] [RANK...]\n", report->name,
                report->takes ? " " : "", report->takes ? report->takes : "");
    fprintf(stream, "\n%c%s.\n\nOptions:\n", toupper((unsigned char)*report->help),
            report->help + 1);
    for (const struct option *option = options; option->name; option++)
        if (report_takes(report, option) && option->kind != OPTION_PRESET)
            print_option(stream, option, report);
}
