/* Finds the runs, makes the report, and says what the reader should know about it. */
#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/cmd/command.h"
#include "pprof/model/locate.h"
#include "pprof/pack/pack.h"

const char *command_locate(struct command *command, size_t run, struct messages *messages)
{
    if (command->prefix)
        return locate_run_by_prefix(command->prefix, &command->pool, messages);
    return locate_run(command->runs.list.count ? command->runs.list.items[run] : ".",
                      &command->pool, messages);
}

struct study command_study(const struct command *command, struct renderer *renderer)
{
    return (struct study){
        .query = &command->query,
        .sink = &renderer->sink,
        .messages = renderer->messages,
        .is_of_command = true,
        .remake = command->report->shares_rows ? command->report->make : NULL,
    };
}

enum exit_status command_status(const struct command *command, bool made,
                                const struct messages *messages)
{
    if (!made)
        return EXIT_NO_REPORT;
    return command->strict && messages_tell_of_damage(messages) ? EXIT_CHECK_FAILED : EXIT_REPORTED;
}

bool report_make(const struct report *report, struct study *study, struct renderer *renderer)
{
    if (!report->make(study) || !renderer_flush(renderer))
        return false;
    warn_about_run(study);
    if (report->times_timers)
        warn_about_timers(study);
    return true;
}

static enum exit_status report_on(const struct command *command, const char *folder,
                                  struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    struct study study = command_study(command, renderer);
    bool opened = study_open(&study, folder);
    if (opened && command->runs.list.count > 1)
        renderer_start_section(renderer, pool_printf(&study.pool, "== %s ==", folder));
    bool made = opened && report_make(command->report, &study, renderer);
    enum exit_status status = command_status(command, made, messages);
    print_messages(messages);
    if (opened)
        pack_quietly(&study);
    messages_clear(messages);
    study_close(&study);
    return status;
}

static enum exit_status report_on_each(struct command *command, struct renderer *renderer)
{
    enum exit_status worst = EXIT_REPORTED;
    for (size_t run = 0; run == 0 || run < command->runs.list.count; run++) {
        const char *folder = command_locate(command, run, renderer->messages);
        enum exit_status status = folder ? report_on(command, folder, renderer) : EXIT_NO_REPORT;
        worst = status > worst ? status : worst;
        print_messages(renderer->messages);
    }
    return worst;
}

static enum exit_status report_together(struct command *command, struct renderer *renderer)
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
    made = made && command->report->make_together(studies, count);
    made = renderer_flush(renderer) && made;
    for (size_t i = 0; made && i < count; i++)
        warn_about_run(&studies[i]);
    enum exit_status status = command_status(command, made, messages);
    print_messages(messages);
    for (size_t i = 0; i < opened; i++) {
        if (made)
            pack_quietly(&studies[i]);
        study_close(&studies[i]);
    }
    messages_clear(messages);
    free(studies);
    return status;
}

bool command_takes_runs_singly(const struct command *command)
{
    const struct report *report = command->report;
    return !report->run && !(report->make_together && command->runs.list.count > 1);
}

enum exit_status command_make_reports(struct command *command, struct renderer *renderer)
{
    if (command_takes_runs_singly(command))
        return report_on_each(command, renderer);
    return command->report->run ? command->report->run(command, renderer)
                                : report_together(command, renderer);
}
