#include "bin/profcc/source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bin/profcc/child.h"
#include "bin/profcc/dependencies.h"
#include "bin/rewrite/contract.h"
#include "config.h"
#include "lib/base/files.h"

/* The options that change what the text means, and that libclang knows as gcc does. */
#define PARSING_OPTIONS                                                                            \
    "-O* -pthread -march=* -mavx* -mno-avx* -msse* -mssse3 -mfma -mbmi* -maes -mpclmul -mpopcnt "  \
    "-mf16c -mlzcnt -m32 -m64 -fpic -fPIC -ffast-math -fexceptions -fno-exceptions -fno-rtti "     \
    "-fsigned-char -funsigned-char -fshort-wchar -fshort-enums -fms-extensions -fgnu89-inline "    \
    "-ffreestanding -fno-builtin -fchar8_t -fno-char8_t -fno-operator-names -fno-access-control "  \
    "-ftemplate-depth* -fconstexpr-depth=* -trigraphs -target --target=* -Wp,-D* -Wp,-U*"

struct rewriting {
    struct job *job;
    struct replacement *replacements;
    struct word_list copies;   /* pairs of a copy and its original */
    struct word_list options;  /* that the copies need */
    struct word_list warnings; /* pointless if the compiler rejects the file too */
    size_t count;              /* of the sources that have a replacement */
};

static void add_pair(struct word_list *list, const char *first, const char *second)
{
    words_add(list, first);
    words_add(list, second);
}

/* gcc's headers of intrinsics use builtins that clang lacks, so clang's own go before them. */
static void add_system_folders(const char *prefix, const struct dialect *dialect,
                               struct word_list *out)
{
#ifdef LIBCLANG_HEADERS
    bool has_own = false;
    for (size_t i = 0; i <= dialect->system_folders.count; i++) {
        const char *folder =
            i < dialect->system_folders.count ? dialect->system_folders.items[i] : NULL;
        bool is_compilers = folder && access(TEXT("%s/stdarg.h", folder), F_OK) == 0;
        if (!has_own && (is_compilers || !folder)) {
            add_pair(out, "-isystem", TEXT("%s/" PARSING_HEADERS, prefix));
            add_pair(out, "-isystem", LIBCLANG_HEADERS);
        }
        has_own |= is_compilers;
        /* clang's headers go on to the next of their name, which must be the C library's. */
        if (folder)
            add_pair(out, is_compilers ? "-idirafter" : "-isystem", folder);
    }
    if (dialect->system_folders.count)
        words_add(out, "-nostdinc");
#else
    (void)prefix, (void)dialect, (void)out;
#endif
}

static void add_clang_options(const struct job *job, const struct argument *source,
                              struct word_list *out)
{
    const struct line *line = &job->line;
    const struct dialect *dialect = toolchain_dialect(&job->toolchain, line, source->language);
    bool is_cxx = source->language == LANGUAGE_CXX;
    words_split(out, is_cxx ? "-xc++ -fsized-deallocation -fconstexpr-steps=100000000" : "-xc");
    words_split(out, "-Wno-everything -fbracket-depth=2048");
    /* gcc's omp.h gives this attribute an argument, and libclang may have no omp.h of its own. */
    words_add(out, "-D__malloc__(...)=__malloc__");
    if (dialect->standard)
        words_add(out, TEXT("-std=%s", dialect->standard));
    /* With -fopenmp, libclang would hide all that stands under a pragma. */
    if (dialect->openmp)
        words_add(out, TEXT("-D_OPENMP=%s", dialect->openmp));
    line_pick(line, PARSING_OPTIONS, out);
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        if (argument_is(argument, "-D -U -I -iquote -isystem -idirafter -imacros"))
            add_pair(out, argument->name, argument->value);
        /* Its driver would take a header that gcc has precompiled for its own. */
        if (argument_is(argument, "-include")) {
            add_pair(out, "-Xclang", "-include");
            add_pair(out, "-Xclang", argument->value);
        }
    }
    add_pair(out, "-I", TEXT("%s/include", job->toolchain.prefix));
    add_system_folders(job->toolchain.prefix, dialect, out);
}

static void add_each(struct word_list *out, const char *option, const struct word_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        words_add(out, TEXT("%s=%s", option, values->items[i]));
}

static void make_command(const struct job *job, const struct argument *source, const char *folder,
                         struct word_list *out)
{
    const struct request *request = &job->request;
    struct word_list foreign = {0};
    job_foreign_folders(job, source->language, &foreign);
    words_add(out, TEXT("%s/" REWRITER, job->toolchain.prefix));
    words_add(out, TEXT("--name=%s", program_invocation_short_name));
    words_add(out, TEXT("--source=%s", source->word));
    words_add(out, TEXT("--into=%s", folder));
    words_add(out, TEXT("--header=%s/" TIMERS_HEADER, job->toolchain.prefix));
    add_each(out, "--foreign", &foreign);
    add_each(out, "--loops", &request->loops);
    add_each(out, "--statement", &request->statements);
    if (request->selection)
        words_add(out, TEXT("--select=%s", request->selection));
    if (toolchain_dialect(&job->toolchain, &job->line, source->language)->is_clang)
        words_add(out, "--clang");
    if (request->explain)
        words_add(out, "--explain");
    if (request->without_database)
        words_add(out, "--no-database");
    words_add(out, "--");
    add_clang_options(job, source, out);
    free(foreign.items);
}

/* #line does not reach the name of the unit in debug information, or __BASE_FILE__. */
static void map_folder(struct rewriting *rewriting, const char *copy, const char *original)
{
    const struct line *line = &rewriting->job->line;
    const char *folder = pool_copy(&texts, original, (size_t)(base_name(original) - original));
    const char *mapped = folder;
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        if (!argument_is(argument, "-ffile-prefix-map=* -fdebug-prefix-map=*"))
            continue;
        const char *old = strchr(argument->word, '=') + 1, *new = strrchr(old, '=');
        if (new &&strncmp(folder, old, (size_t)(new - old)) == 0)
            mapped = TEXT("%s%s", new + 1, folder + (new - old));
    }
    if (!strchr(mapped, '='))
        words_add(&rewriting->options,
                  TEXT("-ffile-prefix-map=%.*s=%s", (int)(base_name(copy) - copy), copy, mapped));
}

static void take_copies(struct rewriting *rewriting, size_t index, const struct buffer *answer)
{
    for (const char *at = answer->bytes; at < answer->bytes + answer->size;) {
        const char *copy = TEXT("%s", at), *original = TEXT("%s", at + strlen(at) + 1);
        at += strlen(copy) + strlen(original) + 2;
        add_pair(*copy ? &rewriting->copies : &rewriting->options, *copy ? copy : "-iquote",
                 original);
        if (rewriting->replacements[index].path)
            continue;
        rewriting->replacements[index].path = copy;
        map_folder(rewriting, copy, original);
        rewriting->count++;
    }
}

/* Returns NULL, or why the source must be compiled as it is. */
static const char *rewrite(struct rewriting *rewriting, size_t index)
{
    const struct job *job = rewriting->job;
    const struct argument *source = &job->line.arguments.items[index];
    struct stat status;
    if (same(source->word, "-") || stat(source->word, &status) != 0 || !S_ISREG(status.st_mode))
        return "it can be read only once; compile a file, or use --functions";
    const char *folder = scratch_folder(job->request.keep);
    if (!folder)
        return TEXT("there is no folder for its copy (%s); set TMPDIR", strerror(errno));

    struct word_list command = {0};
    struct buffer answer = {0};
    make_command(job, source, folder, &command);
    int result = child_run(&command, CAPTURE_OUTPUT, &answer);
    const char *failure = NULL;
    if (result == 0)
        take_copies(rewriting, index, &answer);
    else if (result == 1 && answer.size)
        failure = TEXT("%s", answer.bytes);
    else
        failure = result == 127 ? "libclang is missing here; install libclang-dev"
                                : TEXT("the rewriter ended with status %d", result);
    if (result == 0 && job->request.keep)
        say("the copy of %s is %s", source->word, rewriting->replacements[index].path);
    buffer_free(&answer);
    free(command.items);
    return failure;
}

static const char *first_error(const struct buffer *errors)
{
    const char *text = buffer_text(errors), *found = strstr(text, "error");
    const char *start = found ? found : text;
    while (start > text && start[-1] != '\n')
        start--;
    char *line = pool_copy(&texts, start, strcspn(start, "\n")), *end = line;
    /* Without its colours. */
    for (const char *at = line; *at; at++)
        if (*at == '\033')
            at += strcspn(at, "mK") - !strpbrk(at, "mK");
        else
            *end++ = *at;
    *end = '\0';
    return line;
}

static bool wants_colour(const struct line *line)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && !same(terminal, "dumb") &&
           !line_find(line, "-fdiagnostics-* -fno-diagnostics-color -fno-color-diagnostics");
}

static void forgo_copy(struct rewriting *rewriting, size_t index, const struct buffer *errors)
{
    rewriting->replacements[index].path = NULL;
    rewriting->count--;
    words_add(&rewriting->warnings,
              TEXT("%s: compiled without timers, since the compiler rejects the copy that has them "
                   "(%s); --keep=DIR keeps that copy",
                   rewriting->job->line.arguments.items[index].word, first_error(errors)));
}

static void check_copy(struct rewriting *rewriting, size_t index)
{
    const struct job *job = rewriting->job;
    struct word_list command = {0};
    struct buffer errors = {0};
    job_command_for_one(job, &job->line.arguments.items[index], &command);
    words_add_all(&command, &rewriting->options);
    add_pair(&command, "-fsyntax-only", rewriting->replacements[index].path);
    if (child_run(&command, CAPTURE_BOTH, &errors) != 0)
        forgo_copy(rewriting, index, &errors);
    buffer_free(&errors);
    free(command.items);
}

/* Gives up those that are at fault, or all if none can be singled out. */
static void forgo_copies(struct rewriting *rewriting, const struct buffer *errors)
{
    size_t before = rewriting->count, arguments = rewriting->job->line.arguments.count;
    for (size_t i = 0; i < arguments && before > 1; i++)
        if (rewriting->replacements[i].path)
            check_copy(rewriting, i);
    bool is_singled_out = rewriting->count < before;
    for (size_t i = 0; i < arguments && !is_singled_out; i++)
        if (rewriting->replacements[i].path)
            forgo_copy(rewriting, i, errors);
}

/* What the compiler says of a copy is shown only if it accepts that copy. Otherwise the fault may
 * be ours, and the original decides. */
static bool compile_copies(struct rewriting *rewriting)
{
    const struct job *job = rewriting->job;
    struct word_list command = {0};
    struct buffer errors = {0};
    job_command(job, rewriting->replacements, &command);
    words_add_all(&command, &rewriting->options);
    if (wants_colour(&job->line))
        words_add(&command, "-fdiagnostics-color=always");
    bool compiled = child_run(&command, CAPTURE_ERRORS, &errors) == 0;
    dependencies_mend(job, &rewriting->copies);
    if (compiled)
        write_all(STDERR_FILENO, buffer_text(&errors), errors.size);
    else
        forgo_copies(rewriting, &errors);
    buffer_free(&errors);
    free(command.items);
    return compiled;
}

int source_compile(struct job *job)
{
    const struct line *line = &job->line;
    struct rewriting rewriting = {
        .job = job,
        .replacements = pool_allocate(&texts, line->arguments.count, sizeof(struct replacement))};
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        const char *failure = is_c_or_cxx(argument) ? rewrite(&rewriting, i) : NULL;
        if (failure)
            words_add(&rewriting.warnings,
                      TEXT("%s: compiled without timers, since %s", argument->word, failure));
    }

    while (rewriting.count && !compile_copies(&rewriting))
        continue;
    int status = rewriting.count ? 0 : job_run(job, NULL);
    for (size_t i = 0; status == 0 && i < rewriting.warnings.count; i++)
        WARN("%s", rewriting.warnings.items[i]);
    free(rewriting.copies.items);
    free(rewriting.options.items);
    free(rewriting.warnings.items);
    return status;
}
