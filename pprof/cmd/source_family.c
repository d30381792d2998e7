/* The program database that `profcc --source` leaves in a program. */
#include <stdlib.h>
#include <unistd.h>

#include "lib/format/format.h"
#include "pprof/analysis/caveats.h"
#include "pprof/cmd/command.h"
#include "pprof/source/pages.h"
#include "pprof/source/tables.h"
#include "pprof/source/times.h"
#include "pprof/util/folder.h"

#define TREE "depth,subtree,invert,limit"

static const struct source_view {
    const char *name;
    bool (*show)(const struct source_subject *subject);
    const char *options; /* beside --symbols and the common ones */
} views[] = {
    {"", source_show_overview, TREE},          {"calls", source_show_calls, TREE},
    {"classes", source_show_classes, TREE},    {"templates", source_show_templates, ORDER},
    {"routines", source_show_routines, ORDER}, {"sites", source_show_sites, ORDER},
    {"files", source_show_files, ORDER},       {"html", source_write_pages, "output,force"},
};

struct source_request {
    const struct source_view *view;
    struct words files;
};

static const struct source_view *find_view(const char *word, struct suggestion *suggestion)
{
    for (size_t i = 1; i < COUNT_OF(views); i++) {
        if (strcmp(views[i].name, word) == 0)
            return &views[i];
        suggestion_consider(suggestion, views[i].name);
    }
    return NULL;
}

static bool take_word(struct command *command, struct source_request *request, const char *word,
                      struct messages *messages)
{
    struct suggestion suggestion = {.word = word};
    const struct source_view *view = find_view(word, &suggestion);
    if (view && request->view)
        return FAIL(messages,
                    "source shows one thing at a time, not both %s and %s; write ./%s "
                    "for a file or folder",
                    request->view->name, word, word);
    if (view)
        request->view = view;
    else if (*word && !word[strspn(word, "0123456789")])
        return rank_set_parse(&command->query.ranks, word) ||
               FAIL(messages, "there is no rank %s", word);
    else if (is_folder(word) || has_suffix(word, CONTAINER_SUFFIX))
        LIST_APPEND(command->runs.list, word);
    else if (suggestion.best && *word && access(word, F_OK) != 0)
        return FAIL(messages, "no file or folder is called '%s'; did you mean `pprof source %s`?",
                    word, suggestion.best);
    else
        LIST_APPEND(request->files.list, word);
    return true;
}

static bool fits_view(const struct command *command, const struct source_view *view,
                      struct messages *messages)
{
    for (size_t i = 0; i < command->given.count; i++) {
        const struct option *option = &options[command->given.items[i]];
        const struct source_view *taker = &views[1];
        while (taker < views + COUNT_OF(views) && !list_has(taker->options, option->name))
            taker++;
        if (taker < views + COUNT_OF(views) && !list_has(view->options, option->name))
            return FAIL(messages, "`pprof source%s%s` does not take --%s; `pprof source %s` does",
                        *view->name ? " " : "", view->name, option->name, taker->name);
    }
    return true;
}

static bool read_request(struct command *command, struct source_request *request,
                         struct messages *messages)
{
    for (size_t i = 0; i < command->words.list.count; i++)
        if (!take_word(command, request, command->words.list.items[i], messages))
            return false;
    if (!request->view)
        request->view = command->query.export.output ? &views[COUNT_OF(views) - 1] : &views[0];
    if (command->runs.list.count + (command->prefix != NULL) > 1)
        return FAIL(messages, "source takes one run at a time");
    return fits_view(command, request->view, messages);
}

static bool open_run(struct command *command, const struct source_request *request,
                     struct source_subject *subject)
{
    struct study *study = subject->study;
    const struct query *query = &command->query;
    subject->has_run = command->runs.list.count || command->prefix || !request->files.list.count ||
                       query->ranks.ranges.count || query_has_window(&query->trace);
    const char *folder = subject->has_run ? command_locate(command, 0, study->messages) : NULL;
    if (folder)
        return study_open(study, folder);
    run_init(&study->run, "", study->messages);
    if (subject->has_run && !request->files.list.count)
        messages_add(study->messages, SEVERITY_HINT,
                     "without a run, name the program: pprof source ./app");
    return !subject->has_run;
}

static bool show(const struct source_request *request, struct source_subject *subject)
{
    if (!source_subject_open(subject, &request->files))
        return false;
    if (subject->has_run) {
        source_times_compute(subject, request->view->show == source_write_pages);
        warn_about_run(subject->study);
        warn_about_timers(subject->study);
    }
    return request->view->show(subject);
}

static enum exit_status run_source(struct command *command, struct renderer *renderer)
{
    struct source_request request = {0};
    struct study study = command_study(command, renderer);
    struct source_subject subject = {.study = &study};
    bool made = read_request(command, &request, renderer->messages);
    if (made) {
        study.is_of_command = false;
        made = open_run(command, &request, &subject) && show(&request, &subject) &&
               renderer_flush(renderer);
        source_subject_close(&subject);
        study_close(&study);
    }
    free(request.files.list.items);
    return command_status(command, made, renderer->messages);
}

static const struct report family_reports[] = {
    {.name = "source",
     .run = run_source,
     .reads_own_words = true,
     .help = "call and class trees from `profcc --source`; annotated pages",
     .usage = "Usage: pprof source [VIEW] [PROGRAM...] [RUN] [RANK...]\n"
              "       pprof source html -o FOLDER [PROGRAM...] [RUN] [RANK...]\n"
              "\n"
              "VIEW is calls, classes, templates, routines, sites or files; the default is the\n"
              "first three. PROGRAM is an executable, library, object or archive, and RUN adds\n"
              "times. With neither, it takes the newest run here and that run's program.\n",
     .options = ORDER "depth,subtree,invert,symbols,output,force"},
    {0},
};

static const struct option family_options[] = {
    OPTION('o', "output", TEXT, query.export.output, "FOLDER", "where the pages go"),
    OPTION(0, "force", SWITCH, query.export.force, NULL, "replace earlier pages"),
    {0},
};

const struct family source_family = {family_reports, family_options};
