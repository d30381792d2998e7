/* clang hooks all that it compiles, the C++ library's templates too. It marks each function in its
 * intermediate code, so that code is written out, loses some marks, and is compiled on. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "bin/profcc/child.h"
#include "bin/profcc/dependencies.h"
#include "bin/profcc/hooks.h"
#include "lib/base/files.h"
#include "pprof/symbols/spellings.h"
#include "pprof/util/map.h"

#define MARK " \"instrument-function-"
/* These put the output's name into the code, or end it early. */
#define ONE_STEP_OPTIONS "--coverage -ftest-coverage -fprofile-arcs -gsplit-dwarf* -emit-ast"

struct module {
    const struct job *job;
    struct word_list foreign;
    struct word_list lines;
    struct map definitions; /* "!12" to its line */
    struct map paths;       /* the same for a file, to its real path */
    unsigned long groups;   /* of attributes; a group's twin without marks is this much further */
};

static const char *between(const char *line, const char *start, const char *ends)
{
    const char *found = line ? strstr(line, start) : NULL;
    if (!found)
        return NULL;
    found += strlen(start);
    return pool_copy(&texts, found, strcspn(found, ends));
}

static const char *definition_of(const struct module *module, const char *name)
{
    uint32_t index = name ? map_find(&module->definitions, name, strlen(name)) : NO_INDEX;
    return index == NO_INDEX ? NULL : *(const char **)map_value(&module->definitions, index);
}

/* Strings have two hexadecimal digits after a backslash, or another backslash. */
static const char *unescaped(const char *text)
{
    char *result = pool_allocate(&texts, text ? strlen(text) + 1 : 1, 1), *end = result;
    for (; text && *text; text++) {
        if (text[0] != '\\' || !text[1] || *++text == '\\' || !text[1]) {
            *end++ = *text;
        } else {
            *end++ = (char)strtol((char[]){text[0], text[1], 0}, NULL, 16);
            text++;
        }
    }
    return result;
}

static const char *path_of(struct module *module, const char *file)
{
    const char **path = map_get(&module->paths, file, strlen(file));
    if (*path)
        return *path;
    const char *line = definition_of(module, file);
    const char *name = unescaped(between(line, "filename: \"", "\""));
    char joined[PATH_MAX], real[PATH_MAX];
    bool is_found = (join_path(joined, unescaped(between(line, "directory: \"", "\"")), name) &&
                     realpath(joined, real)) ||
                    realpath(name, real);
    return *path = is_found ? TEXT("%s", real) : name;
}

static bool keeps_hooks(struct module *module, const char *line)
{
    const char *function = definition_of(module, between(line, " !dbg ", " "));
    const char *file = between(function, " file: ", ",)");
    if (!file || strstr(function, "DIFlagArtificial"))
        return false;
    const char *path = path_of(module, file), *symbol = between(line, " @", "(");
    for (size_t i = 0; i < module->foreign.count; i++)
        if (after(path, module->foreign.items[i]))
            return false;
    if (!module->job->rules.count || !symbol)
        return true;
    symbol = *symbol == '"' ? between(symbol, "\"", "\"") : symbol;
    const struct function_facts facts = {readable_name(symbol, &texts), symbol, path, NULL};
    return function_rules_judge(&module->job->rules, &facts) != VERDICT_EXCLUDED;
}

static void index_lines(struct module *module, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        words_add(&module->lines, line);
        if (line[0] == '!' && (strstr(line, "!DISubprogram(") || strstr(line, "!DIFile(")))
            *(const char **)map_get(&module->definitions, line, strcspn(line, " ")) = line;
        module->groups += after(line, "attributes #") != NULL;
    }
}

static void append_twin(const struct module *module, const char *line, struct buffer *out)
{
    char *rest;
    unsigned long group = strtoul(strchr(line, '#') + 1, &rest, 10);
    buffer_printf(out, "attributes #%lu", group + module->groups);
    for (char *mark; (mark = strstr(rest, MARK)); rest = mark + 1 + strcspn(mark + 1, " "))
        buffer_append(out, rest, (size_t)(mark - rest));
    buffer_printf(out, "%s\n", rest);
}

static void edit(struct module *module, struct buffer *out)
{
    for (size_t i = 0; i < module->lines.count; i++) {
        const char *line = module->lines.items[i];
        const char *group = after(line, "define ") ? strstr(line, " #") : NULL;
        if (group && !keeps_hooks(module, line)) {
            char *rest;
            unsigned long number = strtoul(group + 2, &rest, 10) + module->groups;
            buffer_printf(out, "%.*s #%lu%s\n", (int)(group - line), line, number, rest);
            continue;
        }
        buffer_append_text(out, line);
        buffer_append_text(out, "\n");
        if (after(line, "attributes #"))
            append_twin(module, line, out);
    }
}

static void remove_marks(const struct job *job, enum language language, const char *path)
{
    struct module module = {.job = job,
                            .definitions.value_size = sizeof(const char *),
                            .paths.value_size = sizeof(const char *)};
    struct buffer text = {0}, edited = {0};
    if (!buffer_append_file(&text, path, SIZE_MAX / 2))
        give_up("cannot read %s: %s", path, strerror(errno));
    job_foreign_folders(job, language, &module.foreign);
    index_lines(&module, text.bytes);
    edit(&module, &edited);
    if (edited.failed || !write_file_at(path, O_TRUNC, 0, edited.bytes, edited.size))
        give_up("cannot write %s: %s; set TMPDIR", path, strerror(errno));
    buffer_free(&text);
    buffer_free(&edited);
    map_clear(&module.definitions);
    map_clear(&module.paths);
    free(module.lines.items);
    free(module.foreign.items);
}

static int write_ir(const struct job *job, const struct argument *source, const char *path)
{
    struct word_list command = {0};
    job_command_for_one(job, source, &command);
    dependencies_options(&job->line, source->word, &command);
    /* Only debug information says which file a function is from. */
    if (!line_has_debug_information(&job->line))
        words_add(&command, "-gline-tables-only");
    words_split(&command, "-Qunused-arguments -S -emit-llvm -Xclang -disable-llvm-passes -o");
    words_add(&command, path);
    words_add(&command, source->word);
    int status = child_run(&command, CAPTURE_NOTHING, NULL);
    free(command.items);
    return status;
}

int hooks_compile_through_ir(struct job *job)
{
    const struct line *line = &job->line;
    struct replacement *replacements =
        pool_allocate(&texts, line->arguments.count, sizeof *replacements);
    const struct argument *obstacle = line_find(line, ONE_STEP_OPTIONS);
    if (obstacle)
        WARN("with %s, clang also hooks the functions of system headers", obstacle->word);
    for (size_t i = 0; i < line->arguments.count && !obstacle; i++) {
        const struct argument *source = &line->arguments.items[i];
        if (!is_c_or_cxx(source))
            continue;
        const char *folder = scratch_folder_or_give_up();
        /* The compiler names its output after this. */
        replacements[i] =
            (struct replacement){TEXT("%s/%s", folder, base_name(source->word)), "ir"};
        int status = write_ir(job, source, replacements[i].path);
        if (status != 0)
            return status;
        remove_marks(job, source->language, replacements[i].path);
    }
    words_add(&job->added, "-Qunused-arguments");
    return job_run(job, replacements);
}
