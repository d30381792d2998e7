#include "pprof/cmd/together.h"

#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/pack/pack.h"

enum exit_status report_together(struct command *command, struct renderer *renderer,
                                 bool (*make)(struct study *studies, size_t count))
{
    static const struct report nothing_more = {.name = ""};
    if (command->runs.list.count < 2)
        return EXIT_REPORTED;
    command->report = &nothing_more;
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
    made = made && make(studies, count);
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
