/* The viewer: served, or as one file. */
#include <stdlib.h>

#include "pprof/cmd/view_reports.h"
#include "pprof/convert/foreign.h"
#include "pprof/view/browser.h"
#include "pprof/view/page.h"
#include "pprof/view/server.h"
#include "pprof/view/snapshot.h"
#include "pprof/view/workers.h"

#define LAST_PORT 65535

static bool add_run(struct served *served, const char *folder, struct messages *messages)
{
    if (!folder)
        return false;
    struct served_run *run = &served->runs[served->run_count++];
    bool opened = served_run_open(run, folder, served->command);
    if (!opened)
        messages_join(messages, &run->messages);
    return opened;
}

static void close_runs(struct served *served)
{
    while (served->run_count)
        served_run_close(&served->runs[--served->run_count]);
}

/* Says what any report would of a window or of ranks that the run lacks. */
static bool has_selection(const struct query *query, const char *folder, struct messages *messages)
{
    if (!query_has_window(&query->trace) && !query->ranks.ranges.count)
        return true;
    struct study study = {.query = query, .messages = messages};
    bool opened = study_open(&study, folder);
    study_close(&study);
    return opened;
}

static bool open_runs(struct served *served, struct command *command, struct messages *messages)
{
    for (size_t i = 0; i == 0 || i < command->runs.list.count; i++)
        if (!add_run(served, command_locate(command, i, messages), messages))
            return false;
    return has_selection(&command->query, served->runs[0].folder, messages);
}

static void announce(const struct server *server, const struct command *command)
{
    struct buffer address = {0}, selection = {0};
    append_selection(&selection, &command->query);
    buffer_printf(&address, "http://127.0.0.1:%u/?token=%s", server->port, server->token);
    if (selection.size)
        buffer_printf(&address, "#%s", selection.bytes + 1);
    puts(buffer_text(&address));
    fflush(stdout);
    fprintf(stderr,
            "pprof: serving until Ctrl-C. From another machine, first run: ssh -L "
            "%u:127.0.0.1:%u THIS-HOST\n",
            server->port, server->port);
    if (!command->view.no_browser)
        browser_open(buffer_text(&address));
    buffer_free(&address);
    buffer_free(&selection);
}

static bool choose_port(const char *text, unsigned *port, struct messages *messages)
{
    unsigned long number = text ? strtoul(text, NULL, 10) : 0;
    *port = (unsigned)number;
    return !text || (*text && !text[strspn(text, "0123456789")] && number <= LAST_PORT) ||
           FAIL(messages, "--port takes a number up to %d, not '%s'", LAST_PORT, text);
}

static enum exit_status run_view(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    struct server server;
    unsigned port;
    if (command->runs.list.count > MOST_SERVED_RUNS)
        messages_add(messages, SEVERITY_ERROR, "`pprof view` takes one run, or two to compare");
    if (command->runs.list.count > MOST_SERVED_RUNS ||
        !choose_port(command->view.port, &port, messages) ||
        !server_listen(&server, port, messages))
        return EXIT_NO_REPORT;
    struct served served = {.report = view_report, .command = &command->query};
    foreign_keep_conversions();
    bool is_serving = open_runs(&served, command, messages);
    if (is_serving) {
        workers_prepare();
        announce(&server, command);
        print_messages(messages);
        is_serving = server_start(&server, &served, messages);
    }
    if (is_serving)
        workers_run_until_stopped();
    server_stop(&server);
    close_runs(&served);
    return is_serving ? EXIT_REPORTED : EXIT_NO_REPORT;
}

bool export_html(struct study *study)
{
    struct served served = {.report = view_report, .command = study->query};
    foreign_keep_conversions();
    bool written = page_is_built_in(study->messages) &&
                   add_run(&served, study->run.folder, study->messages) &&
                   snapshot_write(&served, study);
    close_runs(&served);
    return written;
}

static const struct report family_reports[] = {
    {.name = "view",
     .is_action = true,
     .run = run_view,
     .help = "charts and timelines in a browser; with two runs, their comparison",
     .options = SYMBOLS "names,port,no-browser"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "port", TEXT, view.port, "N", "listen on this port (default: any free one)"),
    OPTION(0, "no-browser", SWITCH, view.no_browser, NULL, "only print the address"),
    {0},
};

const struct family view_family = {family_reports, family_options};
