#include "bin/profcc/hooks.h"

#include <stdlib.h>

#include "bin/profcc/dependencies.h"

/* gcc leaves out each file whose name holds one of these texts anywhere. */
static void exclude(struct job *job, const char *text)
{
    struct buffer escaped = {0};
    for (; *text; text++)
        buffer_printf(&escaped, "%s%c", *text == ',' ? "\\" : "", *text);
    words_add(&job->added, TEXT(HOOKS_OPTION "-exclude-file-list=%s", buffer_text(&escaped)));
    buffer_free(&escaped);
}

/* Which is why a short relative name will not do: "ext/" is also in "context/solver.c". */
static void make_system_folders_absolute(struct line *line)
{
    char real[PATH_MAX];
    for (size_t i = 0; i < line->arguments.count; i++) {
        struct argument *argument = &line->arguments.items[i];
        if (!argument_is(argument, "-isystem -idirafter") || argument->value[0] == '/' ||
            !realpath(argument->value, real))
            continue;
        argument->value = TEXT("%s", real);
        if (same(argument->word, argument->name))
            argument[1].word = argument->value;
        else
            argument->word = TEXT("%s%s", argument->name, real);
    }
}

static bool has_rules_for_files(const struct function_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].subject == RULE_FILE)
            return true;
    return false;
}

static bool is_foreign(const char *path, const struct word_list *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        if (strstr(path, folders->items[i]))
            return true;
    return false;
}

static void exclude_unselected_files(struct job *job, const struct word_list *foreign)
{
    struct word_list files = {0}, selected = {0}, unselected = {0};
    for (size_t i = 0; i < job->line.arguments.count; i++) {
        const struct argument *argument = &job->line.arguments.items[i];
        if (argument->role == ROLE_SOURCE &&
            (!is_c_or_cxx(argument) || !dependencies_list(job, argument, &files)))
            words_add(&files, argument->word);
    }
    for (size_t i = 0; i < files.count; i++)
        if (!is_foreign(files.items[i], foreign))
            words_add(job_selects_file(job, files.items[i]) ? &selected : &unselected,
                      files.items[i]);
    for (size_t i = 0; i < unselected.count; i++) {
        bool is_ambiguous = false;
        for (size_t j = 0; j < selected.count; j++)
            is_ambiguous |= strstr(selected.items[j], unselected.items[i]) != NULL;
        if (!is_ambiguous)
            exclude(job, unselected.items[i]);
    }
    /* The running program judges the rest, and learns a function's file from this. */
    if (!line_has_debug_information(&job->line))
        words_add(&job->added, "-g1");
    free(files.items);
    free(selected.items);
    free(unselected.items);
}

bool hooks_prepare(struct job *job)
{
    struct line *line = &job->line;
    const struct argument *source = NULL;
    for (size_t i = 0; i < line->arguments.count; i++)
        if (is_c_or_cxx(&line->arguments.items[i]) && (!source || source->language != LANGUAGE_CXX))
            source = &line->arguments.items[i];
    enum language language = source ? source->language : job->request.language;
    words_add(&job->added, HOOKS_OPTION);

    struct word_list foreign = {0};
    if (source || (!line->has_input && language != LANGUAGE_FORTRAN)) {
        const struct dialect *dialect = toolchain_dialect(&job->toolchain, line, language);
        if (dialect->is_clang || !dialect->is_known)
            return dialect->is_clang;
        make_system_folders_absolute(line);
        job_foreign_folders(job, language, &foreign);
    }
    for (size_t i = 0; i < foreign.count; i++)
        exclude(job, foreign.items[i]);
    if (has_rules_for_files(&job->rules))
        exclude_unselected_files(job, &foreign);
    free(foreign.items);
    return false;
}
