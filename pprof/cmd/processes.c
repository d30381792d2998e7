#include "pprof/cmd/processes.h"

#include "lib/base/hash.h"
#include "lib/base/version.h"
#include "pprof/analysis/part.h"
#include "pprof/cmd/view_reports.h"
#include "pprof/replay/job.h"
#include "pprof/util/units.h"

enum team_role command_join_team(struct command *command, int argc, char **argv,
                                 struct messages *messages)
{
    struct team_request request = {.launch = launch_inspect(argc, argv),
                                   .command = hash_text(PROFMPI_VERSION),
                                   .threads = command->threads};
    for (int i = 1; i < argc; i++)
        request.command = hash_mix(request.command, hash_text(argv[i]));
    command->output_is_relayed = request.launch.fakes_terminal;
    if (command->alone)
        request.launch = (struct launch){.processes = 1};
    return team_form(&request, messages);
}

struct buffer command_follow(const struct command *command, struct renderer *renderer)
{
    static const struct job *const jobs[] = {&part_job, &trace_job, NULL};
    struct study model = command_study(command, renderer);
    struct workplace workplace = {.model = &model, .is_remote = true};
    struct buffer orders = team_serve(jobs, &workplace);
    workplace_close(&workplace);
    return orders;
}

void command_serve(const struct command *command, struct renderer *renderer)
{
    struct buffer orders = command_follow(command, renderer);
    view_serve(&command->query, &orders, renderer->messages);
    trace_job_close();
}

void command_describe_team(const struct command *command, struct messages *messages)
{
    size_t count;
    const struct teammate *members = team_members(&count);
    for (size_t i = 0; command->verbose && i < count; i++)
        messages_add(messages, SEVERITY_NOTE, "process %zu did %zu block%s on %zu thread%s", i,
                     members[i].done, plural(members[i].done), members[i].threads,
                     plural(members[i].threads));
}
