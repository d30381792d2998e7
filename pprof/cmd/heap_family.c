/* The reports on the heap. */
#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/analysis/reports.h"
#include "pprof/cmd/command.h"
#include "pprof/heap/reports.h"

static enum exit_status compare_runs(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    size_t count = command->runs.list.count, opened = 0;
    struct study *studies = allocate(count, sizeof *studies);
    bool made = true;
    for (const char *folder; made && opened < count; opened++) {
        if (!(made = (folder = command_locate(command, opened, messages)) != NULL))
            break;
        studies[opened] =
            (struct study){.query = &command->query, .sink = &renderer->sink, .messages = messages};
        made = study_open(&studies[opened], folder);
    }
    made = made && report_heaps_side_by_side(studies, count);
    fflush(renderer->stream);
    for (size_t i = 0; made && i < count; i++)
        warn_about_run(&studies[i]);
    bool damaged = messages->texts[SEVERITY_DAMAGE].count || messages->texts[SEVERITY_LOSS].count;
    print_messages(messages);
    for (size_t i = 0; i < opened; i++) {
        if (made)
            pack_quietly(&studies[i]);
        study_close(&studies[i]);
    }
    messages_clear(messages);
    free(studies);
    if (!made)
        return EXIT_NO_REPORT;
    return command->strict && damaged ? EXIT_CHECK_FAILED : EXIT_REPORTED;
}

/* One run takes the usual way after this. Several are reported here, together. */
static enum exit_status prepare(struct command *command, struct renderer *renderer)
{
    static const struct report nothing_more = {.name = "heap"};
    command->query.heap.terminal_width = renderer->terminal.width;
    command->query.heap.unicode = renderer->terminal.unicode;
    if (command->runs.list.count < 2)
        return EXIT_REPORTED;
    command->report = &nothing_more;
    return compare_runs(command, renderer);
}

static const struct report family_reports[] = {
    {.name = "heap",
     .run = prepare,
     .make = report_heap,
     .by = "rank|host|routine|site|stack|path",
     .help = "who holds the memory and when, from `profrun --heap`",
     .options = ORDER SYMBOLS "by,total,summary,over-time,points,at,leaks,churn"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "over-time", SWITCH, query.heap.over_time, NULL, "each rank's heap over time"),
    OPTION(0, "points", COUNT, query.heap.points, "N",
           "list at most N points in time, keeping the peaks"),
    OPTION(0, "at", SECONDS, query.heap.at, "SECONDS", "what was live at this time"),
    OPTION(0, "leaks", SWITCH, query.heap.leaks, NULL, "what was never freed"),
    OPTION(0, "churn", SWITCH, query.heap.churn, NULL, "where short-lived blocks come from"),
    {0},
};

const struct family heap_family = {family_reports, family_options};
