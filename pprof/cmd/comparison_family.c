/* The reports that set runs beside each other. */
#include <errno.h>
#include <stdlib.h>

#include "pprof/cmd/command.h"
#include "pprof/compare/diff.h"
#include "pprof/render/unicode.h"

#define FAILURES_SHOWN 10

/* -f is one more way to name a run. */
static bool take_prefix(struct command *command, struct messages *messages)
{
    const char *folder = command->prefix ? command_locate(command, 0, messages) : NULL;
    if (folder)
        LIST_APPEND(command->words.list, folder);
    return folder || !command->prefix;
}

static enum exit_status conclude(const struct command *command, struct renderer *renderer,
                                 bool made)
{
    const struct map *texts = renderer->messages->texts;
    if (!renderer_flush(renderer) || !made)
        return EXIT_NO_REPORT;
    bool damaged = texts[SEVERITY_DAMAGE].count || texts[SEVERITY_LOSS].count;
    return command->strict && damaged ? EXIT_CHECK_FAILED : EXIT_REPORTED;
}

static void print_failures(const struct map *failures, double percent)
{
    struct buffer safe = {0};
    for (size_t i = 0; i < failures->count && i < FAILURES_SHOWN; i++) {
        buffer_clear(&safe);
        unicode_append_safe(&safe, map_key(failures, i));
        fprintf(stderr, "pprof: --fail-above %g failed: %s\n", percent, buffer_text(&safe));
    }
    if (failures->count > FAILURES_SHOWN)
        fprintf(stderr, "pprof: and %zu more, marked in the column `gate`\n",
                failures->count - FAILURES_SHOWN);
    buffer_free(&safe);
}

static enum exit_status run_diff(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages, failures = {0};
    const struct query *query = &command->query;
    struct side sides[2] = {0};
    bool made = take_prefix(command, messages) &&
                sides_parse(sides, &command->words, query, &command->pool, messages) &&
                diff_report(sides, query, &renderer->sink, messages, &failures);
    enum exit_status status = conclude(command, renderer, made);
    print_messages(messages);
    if (status != EXIT_NO_REPORT && failures.texts[SEVERITY_WARNING].count) {
        print_failures(&failures.texts[SEVERITY_WARNING], query->comparison.fail_above.value);
        status = EXIT_CHECK_FAILED;
    }
    messages_clear(&failures);
    sides_free(sides);
    return status;
}

static const struct report family_reports[] = {
    {.name = "diff",
     .run = run_diff,
     .reads_own_words = true,
     .by = "routine|path|site",
     .help = "what changed between two runs or two ranks; a gate for CI",
     .usage = "Usage: pprof diff A B              two runs\n"
              "       pprof diff [FOLDER]         its two newest runs\n"
              "       pprof diff [RUN] 0 1        two ranks\n"
              "       pprof diff A... vs B...     repeated runs, to tell change from noise\n",
     .options = ORDER "symbols,names,group,by,metric,inclusive,statistic,all,fail-above,gate,"
                      "ignore-below"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "metric", TEXT, query.comparison.metric, "NAME",
           "time, calls, bytes, io, heap or a counter"),
    OPTION(0, "inclusive", SWITCH, query.comparison.inclusive, NULL,
           "count what a timer calls as its own"),
    OPTION(0, "statistic", CHOICE, query.comparison.statistic, "mean|max|sum",
           "what to take over the ranks"),
    OPTION(0, "all", SWITCH, query.comparison.all_runs, NULL,
           "every run in a folder, not just the newest"),
    OPTION(0, "fail-above", NUMBER, query.comparison.fail_above, "PERCENT",
           "exit with 1 if the total or a row grew by more"),
    OPTION(0, "gate", CHOICE, query.comparison.gate, "all|total", "what --fail-above judges"),
    OPTION(0, "ignore-below", NUMBER, query.comparison.ignore_below, "AMOUNT",
           "growth that never fails: seconds, bytes or a count"),
    {0},
};

const struct family comparison_family = {family_reports, family_options};
