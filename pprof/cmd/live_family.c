/* The commands for a running job. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "lib/core/root.h"
#include "lib/format/monitor.h"
#include "pprof/cmd/command.h"
#include "pprof/cmd/keyboard.h"
#include "pprof/live/screen.h"
#include "pprof/live/steering.h"
#include "pprof/util/rank_map.h"

#define USUAL_INTERVAL_S 2
#define CLEAR_SCREEN "\033[H\033[2J"

static const char *locate_one(struct command *command, struct messages *messages)
{
    if (command->runs.list.count <= 1)
        return command_locate(command, 0, messages);
    messages_add(messages, SEVERITY_ERROR, "`pprof %s` takes one run", command->report->name);
    return NULL;
}

struct watch {
    const struct query *query;
    struct renderer *renderer;
    const char *folder;
    /* `base` is what rates are measured from. It stays while only old checkpoints are to be had. */
    struct frame base, latest;
    size_t shown;
    bool lost_output;
};

static void advance(struct watch *watch, struct study *study)
{
    struct frame frame;
    frame_take(&frame, study, &watch->latest);
    if (frame_follows(&frame, &watch->latest)) {
        frame_free(&watch->base);
        watch->base = watch->latest;
    } else {
        frame_free(&watch->latest);
        if (!frame_follows(&frame, &watch->base))
            frame_free(&watch->base);
    }
    watch->latest = frame;
}

static void draw(struct watch *watch, struct study *study)
{
    struct renderer *renderer = watch->renderer;
    struct winsize window = {0};
    if (renderer->terminal.is_tty && !watch->query->live.once) {
        ioctl(fileno(renderer->stream), TIOCGWINSZ, &window);
        fputs(CLEAR_SCREEN, renderer->stream);
        renderer->has_output = false;
    }
    screen_show(study, &watch->latest, &watch->base, window.ws_row);
    watch->shown++;
}

static bool refresh(struct watch *watch, bool is_first)
{
    struct renderer *renderer = watch->renderer;
    struct study study = {
        .query = watch->query, .sink = &renderer->sink, .messages = renderer->messages};
    bool opened = study_open(&study, watch->folder);
    if (opened)
        advance(watch, &study);
    /* A single table waits for the second look, which brings the rates. */
    bool is_single = !renderer->sink.for_people || watch->query->live.once;
    if (opened && is_single && is_first && watch->latest.running) {
        messages_clear(renderer->messages);
    } else if (opened && renderer->sink.for_people) {
        draw(watch, &study);
    } else if (opened) {
        screen_list_ranks(&study, &watch->latest, &watch->base);
        watch->shown++;
    }
    study_close(&study);
    watch->lost_output = !renderer_flush(renderer);
    print_messages(renderer->messages);
    return opened && !renderer->error;
}

static enum exit_status run_watch(struct command *command, struct renderer *renderer)
{
    const struct live_query *asked = &command->query.live;
    struct watch watch = {.query = &command->query,
                          .renderer = renderer,
                          .folder = locate_one(command, renderer->messages),
                          .base = NO_FRAME,
                          .latest = NO_FRAME};
    size_t count = asked->once || !renderer->sink.for_people ? 1 : asked->count;
    double interval_s = asked->interval.given ? asked->interval.value
                        : count == 1          ? 1
                                              : USUAL_INTERVAL_S;
    for (bool is_first = true; watch.folder && refresh(&watch, is_first); is_first = false)
        if (!watch.latest.running || (count && watch.shown >= count) ||
            !keyboard_wait(interval_s, renderer->terminal.is_tty))
            break;
    frame_free(&watch.base);
    frame_free(&watch.latest);
    return watch.shown && !watch.lost_output ? EXIT_REPORTED : EXIT_NO_REPORT;
}

static const struct column outcome_columns[] = {
    COLUMN("command", "Command", UNIT_TEXT),
    COLUMN("ranks", "Ranks", UNIT_TEXT),
    COLUMN("outcome", "Outcome", UNIT_PROSE, .label = true),
};

static bool list_commands(struct words *commands, struct command *command,
                          struct messages *messages)
{
    const struct words *groups = &command->query.live.groups;
    const char *list = NULL;
    for (size_t i = 0; i < groups->list.count; i++)
        list = pool_printf(&command->pool, "%s%s",
                           list ? pool_printf(&command->pool, "%s,", list) : COMMAND_GROUPS " ",
                           groups->list.items[i]);
    if (list && (strlen(list) >= COMMAND_SIZE || strchr(list, '\n')))
        return FAIL(messages, "--groups takes one line of fewer than %zu bytes",
                    COMMAND_SIZE - sizeof COMMAND_GROUPS);
    if (list)
        LIST_APPEND(commands->list, list);
    for (size_t i = 0; i < command->words.list.count; i++)
        LIST_APPEND(commands->list, command->words.list.items[i]);
    const char *mark = command->query.live.mark;
    if (mark && (strlen(mark) >= LONGEST_OUTSIDE_MARK || strchr(mark, '\n')))
        return FAIL(messages, "--mark takes one line of fewer than %d bytes", LONGEST_OUTSIDE_MARK);
    if (mark)
        LIST_APPEND(commands->list, pool_printf(&command->pool, COMMAND_MARK " %s", mark));
    return commands->list.count > 0 ||
           FAIL(messages,
                "say what to do: `pprof control pause`, `resume`, `dump`, or `--groups MPI,-IO`");
}

static enum exit_status steer(struct study *study, const struct words *commands)
{
    bool some_done = false, all_done = true;
    struct table table = study_table(study, outcome_columns, COUNT_OF(outcome_columns));
    for (size_t i = 0; i < commands->list.count; i++) {
        struct map outcomes = EMPTY_RANK_MAP;
        steer_ranks(study, commands->list.items[i], &outcomes);
        for (size_t row = 0; row < outcomes.count; row++) {
            const char *outcome =
                pool_printf(&table.pool, "%s", (const char *)map_key(&outcomes, row));
            some_done |= strcmp(outcome, OUTCOME_DONE) == 0;
            all_done &= strcmp(outcome, OUTCOME_DONE) == 0;
            TABLE_PUT(&table, text_cell(commands->list.items[i]),
                      text_cell(rank_set_text(map_value(&outcomes, row), SIZE_MAX, &table.pool)),
                      text_cell(outcome));
        }
        rank_map_free(&outcomes);
    }
    table_finish(&table);
    if (!study->query->ranks.ranges.count && study->run.members.count < study->run.size) {
        messages_add(study->messages, SEVERITY_WARNING,
                     "%zu ranks have written no checkpoint yet, and were not asked",
                     study->run.size - study->run.members.count);
        all_done = false;
    }
    return !some_done ? EXIT_NO_REPORT : all_done ? EXIT_REPORTED : EXIT_CHECK_FAILED;
}

static enum exit_status run_control(struct command *command, struct renderer *renderer)
{
    struct words commands = {0};
    enum exit_status status = EXIT_NO_REPORT;
    const char *folder = list_commands(&commands, command, renderer->messages)
                             ? locate_one(command, renderer->messages)
                             : NULL;
    if (folder) {
        struct study study = {
            .query = &command->query, .sink = &renderer->sink, .messages = renderer->messages};
        if (study_open(&study, folder))
            status = steer(&study, &commands);
        study_close(&study);
    }
    free(commands.list.items);
    fflush(renderer->stream);
    return status;
}

static const struct report family_reports[] = {
    {.name = "watch",
     .is_action = true,
     .takes_no_window = true,
     .run = run_watch,
     .help = "a running job: where each rank is, and its rates",
     .options = SYMBOLS "names,limit,interval,count,once"},
    {.name = "control",
     .is_action = true,
     .takes_no_window = true,
     .run = run_control,
     .takes = COMMAND_PAUSE "|" COMMAND_RESUME "|" COMMAND_DUMP "|" COMMAND_TRACE_ON
                            "|" COMMAND_TRACE_OFF,
     .help = "a running job: pause, resume, dump, switch groups or the trace",
     .options = "groups,mark"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "interval", SECONDS, query.live.interval, "SECONDS", "between two refreshes"),
    OPTION(0, "count", COUNT, query.live.count, "N", "stop after N refreshes"),
    OPTION(0, "once", SWITCH, query.live.once, NULL,
           "print one view, with the rates of one interval"),
    OPTION(0, "groups", WORDS, query.live.groups, "LIST",
           "switch these groups on; -NAME switches one off"),
    OPTION(0, "mark", TEXT, query.live.mark, "TEXT", "mark this moment in the trace"),
    {0},
};

const struct family live_family = {family_reports, family_options};
