/* pprof: finds the run, makes the report, and says what the reader should know about it. */
#include <signal.h>

#include "lib/base/version.h"
#include "pprof/analysis/caveats.h"
#include "pprof/analysis/reports.h"
#include "pprof/cmd/processes.h"
#include "pprof/model/locate.h"
#include "pprof/pack/pack.h"
#include "pprof/render/render.h"
#include "pprof/render/unicode.h"
#include "pprof/util/progress.h"

static const struct {
    const char *label;
    size_t most_shown;
} severities[SEVERITY_COUNT] = {
    [SEVERITY_ERROR] = {"", 1},          [SEVERITY_DAMAGE] = {"warning: ", 20},
    [SEVERITY_LOSS] = {"warning: ", 20}, [SEVERITY_WARNING] = {"warning: ", 100},
    [SEVERITY_NOTE] = {"note: ", 20},    [SEVERITY_HINT] = {"hint: ", 20},
};

static void print_texts(const struct map *texts, enum severity severity)
{
    const char *label = severities[severity].label;
    size_t most = severities[severity].most_shown;
    struct buffer safe = {0};
    for (size_t i = 0; i < texts->count && i < most; i++) {
        buffer_clear(&safe);
        unicode_append_safe(&safe, map_key(texts, i));
        fprintf(stderr, "pprof: %s%s\n", label, buffer_text(&safe));
    }
    if (texts->count > most)
        fprintf(stderr, "pprof: %sand %zu more\n", label, texts->count - most);
    buffer_free(&safe);
}

static struct messages *diversion;

void divert_messages(struct messages *to)
{
    diversion = to;
}

/* They follow the report, where a terminal leaves them in view. */
REPLACEABLE void print_messages(struct messages *messages)
{
    progress_clear();
    bool failed = messages->texts[SEVERITY_ERROR].count > 0;
    if (diversion)
        messages_join(diversion, messages);
    for (enum severity severity = 0; !diversion && severity < SEVERITY_COUNT; severity++)
        if (!failed || severity == SEVERITY_ERROR || severity == SEVERITY_HINT)
            print_texts(&messages->texts[severity], severity);
    messages_clear(messages);
}

static enum exit_status report_on(const struct command *command, const char *folder,
                                  struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    struct study study = command_study(command, renderer);
    bool opened = study_open(&study, folder);
    if (opened && command->runs.list.count > 1)
        renderer_start_section(renderer, pool_printf(&study.pool, "== %s ==", folder));
    enum exit_status status = EXIT_NO_REPORT;
    if (opened && command->report->make(&study) && renderer_flush(renderer)) {
        warn_about_run(&study);
        if (command->report->times_timers)
            warn_about_timers(&study);
        bool damaged =
            messages->texts[SEVERITY_DAMAGE].count || messages->texts[SEVERITY_LOSS].count;
        status = command->strict && damaged ? EXIT_CHECK_FAILED : EXIT_REPORTED;
    }
    print_messages(messages);
    if (opened)
        pack_quietly(&study);
    messages_clear(messages);
    study_close(&study);
    return status;
}

const char *command_locate(struct command *command, size_t run, struct messages *messages)
{
    if (command->prefix)
        return locate_run_by_prefix(command->prefix, &command->pool, messages);
    return locate_run(command->runs.list.count ? command->runs.list.items[run] : ".",
                      &command->pool, messages);
}

static struct renderer renderer_for(const struct command *command, struct messages *messages)
{
    struct renderer renderer = {
        .stream = stdout,
        .terminal = command->output_is_relayed ? no_terminal() : terminal_of(stdout),
        .raw = command->raw,
        .messages = messages,
    };
    const char *format = command->format ? command->format : "text";
    if (strcmp(format, "csv") == 0)
        render_as_csv(&renderer);
    else if (strcmp(format, "json") == 0)
        render_as_json(&renderer);
    else
        render_as_text(&renderer);
    return renderer;
}

enum exit_status command_make_reports(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    enum exit_status worst = EXIT_REPORTED;
    if (command->report->run)
        worst = command->report->run(command, renderer);
    for (size_t run = 0; command->report->make && (run == 0 || run < command->runs.list.count);
         run++) {
        const char *folder = command_locate(command, run, messages);
        enum exit_status status = folder ? report_on(command, folder, renderer) : EXIT_NO_REPORT;
        worst = status > worst ? status : worst;
        print_messages(messages);
    }
    return worst;
}

static enum exit_status make_reports(struct command *command, struct messages *messages)
{
    struct renderer renderer = renderer_for(command, messages);
    enum exit_status status = command_make_reports(command, &renderer);
    buffer_free(&renderer.line);
    return status;
}

static enum exit_status lead(struct command *command, struct messages *messages)
{
    enum exit_status status = EXIT_REPORTED;
    if (command->help)
        print_help(stdout, command->report);
    else if (command->version)
        puts("pprof (profmpi) " PROFMPI_VERSION);
    else
        status = make_reports(command, messages);
    command_describe_team(command, messages);
    return status;
}

int main(int argc, char **argv)
{
    /* Warnings and packing are still due after the reader has gone. */
    signal(SIGPIPE, SIG_IGN);
    struct messages messages = {0}, team_notes = {0};
    struct command command = {0};
    bool valid = command_parse(&command, argc - 1, argv + 1, &messages);
    enum team_role role = command_join_team(&command, argc, argv, &team_notes);
    /* Only the lead fails, since a launcher may end it as soon as another process does. */
    enum exit_status status = EXIT_REPORTED;
    if (role == ROLE_LEAD) {
        status = valid ? lead(&command, &messages) : EXIT_NO_REPORT;
        print_messages(&messages);
    } else if (role == ROLE_SERVE) {
        struct renderer renderer = renderer_for(&command, &messages);
        command_serve(&command, &renderer);
    }
    print_messages(&team_notes);
    messages_clear(&messages);
    team_disband();
    command_free(&command);
    return (int)status;
}
