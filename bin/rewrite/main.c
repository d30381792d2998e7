/* Writes copies of a source and of the user's headers, with timers. See contract.h. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bin/rewrite/choice.h"
#include "bin/rewrite/contract.h"
#include "bin/rewrite/includes.h"
#include "bin/rewrite/macros.h"
#include "bin/rewrite/walk.h"
#include "lib/base/files.h"
#include "pprof/util/folder.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_CPU_SECONDS 300

static _Noreturn void fail(const char *reason)
{
    fputs(reason, stdout);
    exit(1);
}

static void fail_for_time(int signal)
{
    static const char reason[] = "rewriting it takes too long";
    (void)signal;
    _exit(write(STDOUT_FILENO, reason, sizeof reason - 1) > 0 ? 1 : 2);
}

/* A file on which libclang never ends must not stop the build. */
static void limit_time(void)
{
    struct rlimit limit;
    signal(SIGXCPU, fail_for_time);
    if (getrlimit(RLIMIT_CPU, &limit) == 0 && limit.rlim_cur > MOST_CPU_SECONDS) {
        limit.rlim_cur = MOST_CPU_SECONDS;
        setrlimit(RLIMIT_CPU, &limit);
    }
}

static void take_option(struct wishes *wishes, const char *word)
{
    const char *value;
    if ((value = after(word, "--name=")))
        program_invocation_short_name = (char *)value;
    else if ((value = after(word, "--source=")))
        wishes->source = value;
    else if ((value = after(word, "--into=")))
        wishes->into = value;
    else if ((value = after(word, "--header=")))
        wishes->header = value;
    else if ((value = after(word, "--select=")))
        wishes->selection = value;
    else if ((value = after(word, "--foreign=")))
        words_add(&wishes->foreign, value);
    else if ((value = after(word, "--loops=")))
        words_add(&wishes->loops, value);
    else if ((value = after(word, "--statement=")))
        words_add(&wishes->statements, value);
    wishes->for_clang |= same(word, "--clang");
    wishes->explain |= same(word, "--explain");
    wishes->without_database |= same(word, "--no-database");
}

static void read_wishes(struct wishes *wishes, int count, char **words)
{
    struct word_list all = {0};
    for (int i = 0; i < count; i++)
        words_expand(&all, words[i]);
    size_t at = 0;
    for (; at < all.count && !same(all.items[at], "--"); at++)
        take_option(wishes, all.items[at]);
    while (++at < all.count) {
        words_add(&wishes->clang_options, all.items[at]);
        wishes->is_cxx |= same(all.items[at], "-xc++");
        wishes->is_cxx11 |= is_among(all.items[at], "-std=c++11 -std=gnu++11");
    }
    free(all.items);
    if (!wishes->source || !wishes->into || !wishes->header)
        fail("this program is a part of `profcc --source`\n");
}

static void parse(struct unit *unit)
{
    const struct wishes *wishes = unit->wishes;
    enum CXErrorCode error = clang_parseTranslationUnit2(
        clang_createIndex(0, 0), wishes->source, wishes->clang_options.items,
        (int)wishes->clang_options.count, NULL, 0, CXTranslationUnit_DetailedPreprocessingRecord,
        &unit->parsed);
    if (error != CXError_Success)
        fail(error == CXError_Crashed ? "libclang crashed" : "libclang rejects the options");
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit->parsed); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->parsed, i);
        /* Options that only the real compiler knows are no reason to stop. */
        bool has_place =
            !clang_equalLocations(clang_getDiagnosticLocation(diagnostic), clang_getNullLocation());
        if (clang_getDiagnosticSeverity(diagnostic) >=
            (has_place ? CXDiagnostic_Error : CXDiagnostic_Fatal))
            fail(TEXT(
                "libclang cannot parse it (%s)",
                take_text(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation))));
        clang_disposeDiagnostic(diagnostic);
    }
    if (!unit_file(unit, clang_getFile(unit->parsed, wishes->source)))
        fail("libclang did not read it");
}

static int by_place(const void *first, const void *second)
{
    const struct edit *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void append_edited(struct file *file, struct buffer *out)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t at = file->size >= mark && memcmp(file->text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    buffer_printf(out, "#line 1 %s\n", string_literal(file->spelling));
    if (file->edits.count)
        qsort(file->edits.items, file->edits.count, sizeof(struct edit), by_place);
    for (size_t i = 0; i < file->edits.count; i++) {
        const struct edit *edit = &file->edits.items[i];
        if (edit->start < at)
            fail("two of its timers overlap");
        buffer_append(out, file->text + at, edit->start - at);
        buffer_append_text(out, edit->text);
        for (at = edit->start; at < edit->end; at++)
            if (file->text[at] == '\n')
                buffer_append_text(out, "\\\n");
    }
    buffer_append(out, file->text + at, file->size - at);
    buffer_append_text(out, "\n\n");
}

static void write_copy(const struct unit *unit, struct file *file, const struct records *records)
{
    const struct wishes *wishes = unit->wishes;
    bool is_source = file == unit->files.items[0];
    struct buffer text = {0};
    if (is_source)
        buffer_printf(&text, "#line 1 %s\n#include \"%s\"\n", string_literal(file->spelling),
                      wishes->header);
    append_edited(file, &text);
    if (is_source)
        buffer_append_text(&text, "#line 1 \"<built-in>\"\n");
    if (is_source && wishes->is_cxx)
        buffer_printf(&text, "#include \"%s\"\n", wishes->header);
    if (is_source && unit->declarations.size)
        buffer_printf(&text, "PROFMPI_AT_START_\n{\n%s}\n", unit->declarations.bytes);
    if (is_source && !wishes->without_database)
        records_embed(records, &text);
    if (text.failed)
        out_of_memory();
    if ((is_source && !make_folders(folder_part_of(file->copy, &texts))) ||
        !write_file_at(file->copy, O_EXCL, 0, text.bytes, text.size))
        fail(TEXT("%s cannot be written: %s", file->copy, strerror(errno)));
    /* For __TIMESTAMP__. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                {.tv_sec = clang_getFileTime(file->handle)}};
    utimensat(AT_FDCWD, file->copy, times, 0);
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    static struct wishes wishes;
    static struct unit unit = {.wishes = &wishes};
    static struct records records = {.unit = &unit};
    read_wishes(&wishes, argc - 1, argv + 1);
    limit_time();
    choice_load(wishes.selection);
    parse(&unit);
    includes_redirect(&unit);
    macros_collect(&unit);
    walk_unit(&unit, &records);

    for (size_t i = 0; i < unit.files.count; i++)
        if (unit.files.items[i]->copy)
            write_copy(&unit, unit.files.items[i], &records);
    for (size_t i = 0; i < unit.files.count; i++)
        if (unit.files.items[i]->copy)
            printf("%s%c%s%c", unit.files.items[i]->copy, 0, unit.files.items[i]->spelling, 0);
    for (size_t i = 0; i < unit.quote_folders.count; i++)
        printf("%c%s%c", 0, unit.quote_folders.items[i], 0);
    return fflush(stdout) == 0 ? 0 : 1;
}
