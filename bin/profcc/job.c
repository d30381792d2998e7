#include "bin/profcc/job.h"

#include <stdlib.h>

#include "bin/profcc/child.h"
#include "pprof/util/folder.h"

#define SYSTEM_FOLDERS "/usr/include/* /usr/local/include/* /usr/lib/* /usr/lib64/*"

void job_compile_flags(const struct job *job, struct word_list *out)
{
    words_add(out, TEXT("-I%s/include", job->toolchain.prefix));
    words_add_all(out, &job->added);
}

void job_link_flags(const struct job *job, struct word_list *out)
{
    const char *folder = TEXT("%s/lib", job->toolchain.prefix);
    words_add(out, TEXT("-L%s", folder));
    if (strchr(folder, ':') && !job->line.is_static) {
        WARN("the loader cannot find libraries in %s, for its colon; move the tree", folder);
    } else if (strchr(folder, ',') && !job->line.is_static) {
        words_split(out, "-Xlinker -rpath -Xlinker");
        words_add(out, folder);
    } else if (!job->line.is_static) {
        words_add(out, TEXT("-Wl,-rpath,%s", folder));
    }
    words_add(out, TEXT("-l%s", toolchain_library(&job->toolchain, &job->line)));
}

static void add_input(struct word_list *out, const char *path, const char *language,
                      const char *forced)
{
    if (language)
        words_add(out, TEXT("-x%s", language));
    words_add(out, path);
    if (language)
        words_add(out, TEXT("-x%s", forced ? forced : "none"));
}

void job_command(const struct job *job, const struct replacement *replacements,
                 struct word_list *out)
{
    const struct line *line = &job->line;
    /* Ours follows the objects, as an archive must, and precedes MPI's, whose names it takes. */
    size_t library = line_first_mpi_library(line);
    words_add_all(out, &job->toolchain.command);
    if (line->takes_libraries)
        words_add_all(out, &job->linked);
    for (size_t i = 0; i <= line->arguments.count; i++) {
        if (line->takes_libraries && i == library)
            job_link_flags(job, out);
        if (i == line->arguments.count)
            break;
        const struct argument *argument = &line->arguments.items[i];
        if (replacements && replacements[i].path)
            add_input(out, replacements[i].path, replacements[i].language, argument->forced);
        else
            words_add(out, argument->word);
    }
    if (line->has_source)
        job_compile_flags(job, out);
}

int job_run(const struct job *job, const struct replacement *replacements)
{
    struct word_list command = {0};
    job_command(job, replacements, &command);
    int status = child_run(&command, CAPTURE_NOTHING, NULL);
    free(command.items);
    return status;
}

void job_command_for_one(const struct job *job, const struct argument *source,
                         struct word_list *out)
{
    words_add_all(out, &job->toolchain.command);
    line_pick_others(&job->line,
                     DEPENDENCY_OPTIONS
                     " -o -c -S -x -l -L -Wl,* -Xlinker -shared -static -rdynamic -pie -no-pie",
                     out);
    job_compile_flags(job, out);
    words_add(out, source->language == LANGUAGE_CXX ? "-xc++" : "-xc");
}

static const char *real_folder(const char *folder)
{
    char real[PATH_MAX];
    return realpath(folder, real) ? TEXT("%s%s", real, same(real, "/") ? "" : "/") : NULL;
}

static bool holds_source(const struct line *line, const char *folder)
{
    char real[PATH_MAX];
    for (size_t i = 0; i < line->arguments.count; i++)
        if (line->arguments.items[i].role == ROLE_SOURCE &&
            realpath(line->arguments.items[i].word, real) && after(real, folder))
            return true;
    return false;
}

static void add_foreign(const struct line *line, const char *folder, struct word_list *out)
{
    const char *real = real_folder(folder);
    if (!real || holds_source(line, real))
        return;
    const char *spellings[] = {real, TEXT("%s%s", folder, has_suffix(folder, "/") ? "" : "/")};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        bool is_covered = spellings[i][0] != '/';
        for (size_t j = 0; j < out->count; j++)
            is_covered |= after(spellings[i], out->items[j]) != NULL;
        if (!is_covered)
            words_add(out, spellings[i]);
    }
}

void job_foreign_folders(const struct job *job, enum language language, struct word_list *out)
{
    const struct line *line = &job->line;
    const struct dialect *dialect = toolchain_dialect(&job->toolchain, line, language);
    words_add(out, "/usr/include/");
    for (size_t i = 0; i < dialect->system_folders.count; i++)
        add_foreign(line, dialect->system_folders.items[i], out);
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        const char *real = argument_is(argument, "-I") ? real_folder(argument->value) : NULL;
        if (argument_is(argument, "-isystem -idirafter") ||
            (real && is_among(real, SYSTEM_FOLDERS)))
            add_foreign(line, argument->value, out);
    }
    words_add(out, TEXT("%s/include/prof.h", job->toolchain.prefix));
}

bool job_selects_file(const struct job *job, const char *path)
{
    char real[PATH_MAX];
    const struct function_facts spelt = {.file = path}, whole = {.file = realpath(path, real)};
    bool is_included = !function_rules_narrow(&job->rules);
    for (size_t i = 0; i < job->rules.count; i++) {
        const struct function_rule *rule = &job->rules.items[i];
        bool matches = function_rule_matches(rule, &spelt) || function_rule_matches(rule, &whole);
        if (matches && !rule->includes)
            return false;
        is_included |= rule->includes && (matches || rule->subject == RULE_NAME);
    }
    return is_included;
}
