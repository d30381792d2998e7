#include "bin/profcc/dependencies.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bin/profcc/child.h"
#include "bin/rewrite/contract.h"
#include "lib/base/files.h"

#define RULES_LIMIT ((size_t)256 << 20)

static const char *for_make(const char *path)
{
    while (after(path, "./"))
        path += 1 + strspn(path + 1, "/");
    char *text = pool_allocate(&texts, strlen(path) + 1, 2), *end = text;
    for (; *path; *end++ = *path++)
        if (strchr(" \t#$", *path))
            *end++ = *path == '$' ? '$' : '\\';
    return text;
}

static const char *with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(base_name(path), '.');
    return TEXT("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

static bool replace_all(struct buffer *text, const char *old, const char *new)
{
    struct buffer result = {0};
    const char *rest = buffer_text(text);
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        buffer_printf(&result, "%.*s%s", (int)(found - rest), rest, new);
    if (rest == buffer_text(text))
        return false;
    buffer_append_text(&result, rest);
    buffer_free(text);
    *text = result;
    return true;
}

/* As a prerequisite, and as the target that -MP adds. */
static void drop(struct buffer *text, const char *path)
{
    replace_all(text, TEXT("\n%s:\n", for_make(path)), "\n");
    replace_all(text, TEXT(" %s", for_make(path)), "");
}

static void mend(const struct job *job, const char *path, const struct word_list *copies)
{
    static const char *const ours[] = {TIMERS_HEADER, "lib/profmpi/../../include/prof_auto.h",
                                       "include/prof_auto.h"};
    struct buffer text = {0};
    struct stat status;
    bool changed = false;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        buffer_append_file(&text, path, RULES_LIMIT))
        for (size_t i = 0; i < copies->count; i += 2)
            changed |=
                replace_all(&text, for_make(copies->items[i]), for_make(copies->items[i + 1]));
    for (size_t i = 0; changed && i < COUNT_OF(ours); i++)
        drop(&text, TEXT("%s/%s", job->toolchain.prefix, ours[i]));
    if (changed && (text.failed || !write_file_at(path, O_TRUNC, 0, text.bytes, text.size)))
        give_up("cannot write %s: %s", path, strerror(errno));
    buffer_free(&text);
}

void dependencies_mend(const struct job *job, const struct word_list *copies)
{
    const struct line *line = &job->line;
    static const char *const variables[] = {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value)
            mend(job, pool_copy(&texts, value, strcspn(value, " ")), copies);
    }
    if (!line_find(line, DEPENDENCY_OPTIONS))
        return;
    /* Compilers differ in the usual name. Only a file that names a copy is changed. */
    if (line->output)
        mend(job, with_suffix(line->output, ".d"), copies);
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        if (argument_is(argument, "-MF")) {
            mend(job, argument->value, copies);
        } else if (argument_is(argument, "-Wp,-M*")) {
            for (char *rest = TEXT("%s", argument->word), *part; (part = strsep(&rest, ","));)
                mend(job, part, copies);
        } else if (argument->role == ROLE_SOURCE) {
            const char *name = with_suffix(base_name(argument->word), ".d");
            mend(job, name, copies);
            mend(job, TEXT("%s-%s", line->output ? line->output : "a", name), copies);
        }
    }
}

void dependencies_options(const struct line *line, const char *source, struct word_list *out)
{
    line_pick(line, DEPENDENCY_OPTIONS, out);
    if (!line_find(line, "-MD -MMD -Wp,-M*"))
        return;
    const char *target = line->output ? line->output : with_suffix(base_name(source), ".o");
    if (!line_find(line, "-MF -Wp,-M*")) {
        words_add(out, "-MF");
        words_add(out, with_suffix(target, ".d"));
    }
    if (!line_find(line, "-MT -MQ")) {
        words_add(out, "-MQ");
        words_add(out, target);
    }
}

bool dependencies_list(const struct job *job, const struct argument *source, struct word_list *out)
{
    struct word_list command = {0};
    job_command_for_one(job, source, &command);
    words_split(&command, "-w -M");
    words_add(&command, source->word);
    struct buffer rule = {0};
    bool is_known = !same(source->word, "-") && child_run(&command, CAPTURE_BOTH, &rule) == 0;
    replace_all(&rule, "\\\n", " ");
    replace_all(&rule, "$$", "$");
    replace_all(&rule, "'", "\\'");
    const char *colon = strchr(buffer_text(&rule), ':');
    if (is_known && colon)
        words_split(out, colon + 1);
    buffer_free(&rule);
    free(command.items);
    return is_known;
}
