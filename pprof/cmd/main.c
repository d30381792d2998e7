/* pprof: reads the command, and then leads the team or serves it. */
#include <signal.h>

#include "lib/base/version.h"
#include "pprof/cmd/processes.h"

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

static enum exit_status make_reports(struct command *command, struct messages *messages)
{
    struct renderer renderer = renderer_for(command, messages);
    enum exit_status status = command_make_reports(command, &renderer);
    buffer_free(&renderer.line);
    command_describe_team(command, messages);
    return status;
}

static enum exit_status lead(struct command *command, struct messages *messages)
{
    if (command->help)
        print_help(stdout, command);
    else if (command->version)
        puts("pprof (profmpi) " PROFMPI_VERSION);
    else
        return make_reports(command, messages);
    return EXIT_REPORTED;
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
