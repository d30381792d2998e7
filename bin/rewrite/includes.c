#include "bin/rewrite/includes.h"

#include <limits.h>
#include <stdlib.h>

#include "bin/rewrite/contract.h"
#include "lib/base/files.h"
#include "pprof/util/folder.h"

struct inclusion {
    struct place directive;
    struct file *target;
};

struct graph {
    struct unit *unit;
    LIST(struct inclusion) inclusions;
    struct map targets; /* a file and an offset, to the file that is included there */
};

static struct file **target_at(struct graph *graph, const struct file *file, unsigned offset)
{
    const uintptr_t key[] = {(uintptr_t)file, offset};
    return map_get(&graph->targets, key, sizeof key);
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool is_path_of(const char *path, const struct file *file)
{
    char real[PATH_MAX];
    return path && realpath(path, real) && same(real, file->path);
}

static const char *beside(const struct unit *unit, const struct file *includer, const char *name)
{
    int length = (int)(base_name(includer->spelling) - includer->spelling);
    if (name[0] == '/')
        return name;
    if (!length && unit->wishes->for_clang)
        return TEXT("./%s", name);
    return TEXT("%.*s%s", length, includer->spelling, name);
}

static const char *search_folders(const struct unit *unit, const char *option, const char *name)
{
    const struct word_list *options = &unit->wishes->clang_options;
    for (size_t i = 0; i + 1 < options->count; i++) {
        if (!same(options->items[i], option))
            continue;
        const char *folder = options->items[++i];
        const char *path = TEXT("%s%s%s", folder, has_suffix(folder, "/") ? "" : "/", name);
        if (is_file(path))
            return path;
    }
    return NULL;
}

/* The path that the compiler would make of a name, if it is in the user's folders. */
static const char *search(const struct unit *unit, const struct file *includer, const char *name,
                          bool is_quoted)
{
    const char *path = beside(unit, includer, name);
    if ((is_quoted || name[0] == '/') && is_file(path))
        return path;
    path = is_quoted ? search_folders(unit, "-iquote", name) : NULL;
    return path ? path : search_folders(unit, "-I", name);
}

/* The first #include of a file gives it its name. */
static void spell(struct unit *unit, const struct inclusion *inclusion, const char *name)
{
    struct file *includer = inclusion->directive.file, *target = inclusion->target;
    if (!includer || !target->is_own || target->is_included)
        return;
    target->is_included = true;
    const char *path = search(unit, includer, name, true);
    if (!is_path_of(path, target))
        path = search(unit, includer, name, false);
    if (is_path_of(path, target))
        target->spelling = path;
}

static void obstruct(struct file *file, const char *obstacle)
{
    if (!file->obstacle)
        file->obstacle = obstacle;
}

static enum CXChildVisitResult note_inclusion(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct graph *graph = data;
    if (cursor.kind != CXCursor_InclusionDirective)
        return CXChildVisit_Continue;
    struct inclusion inclusion = {file_place(graph->unit, start_of(cursor)),
                                  unit_file(graph->unit, clang_getIncludedFile(cursor))};
    if (!inclusion.target)
        return CXChildVisit_Continue;
    spell(graph->unit, &inclusion, take_text(clang_getCursorSpelling(cursor)));
    LIST_APPEND(graph->inclusions, inclusion);
    struct file **target = target_at(graph, inclusion.directive.file, inclusion.directive.offset);
    if (*target && *target != inclusion.target) {
        obstruct(*target, "its #include names other files too");
        obstruct(inclusion.target, "its #include names other files too");
    }
    *target = inclusion.target;
    return CXChildVisit_Continue;
}

/* A file that the compiler reaches both as a copy and as the original would be read twice. */
static void spread_obstacles(struct graph *graph)
{
    struct unit *unit = graph->unit;
    for (size_t i = 1; i < unit->files.count; i++) {
        struct file *file = unit->files.items[i];
        for (size_t at = 0; at < file->tokens.count; at++)
            if (token_is(file, at, "include_next") || token_is(file, at, "__has_include_next"))
                obstruct(file, "it uses #include_next");
    }
    for (bool changed = true; changed;) {
        changed = false;
        unit->files.items[0]->obstacle = NULL;
        for (size_t i = 0; i < graph->inclusions.count; i++) {
            struct file *includer = graph->inclusions.items[i].directive.file;
            struct file *target = graph->inclusions.items[i].target;
            if (target->obstacle || target == unit->files.items[0])
                continue;
            if (!includer)
                target->obstacle = "it comes through -include";
            else if (includer->obstacle)
                target->obstacle = TEXT("%s includes it, and is not rewritten", includer->spelling);
            changed |= target->obstacle != NULL;
        }
    }
}

static struct file *file_with_path(const struct unit *unit, const char *path)
{
    char real[PATH_MAX];
    if (!path || !realpath(path, real))
        return NULL;
    for (size_t i = 0; i < unit->files.count; i++)
        if (same(unit->files.items[i]->path, real))
            return unit->files.items[i];
    return NULL;
}

/* A path that leads there from any folder, and through the same links. */
static const char *absolute(const char *path)
{
    char folder[PATH_MAX];
    return path[0] == '/' || !realpath(".", folder) ? path : TEXT("%s/%s", folder, path);
}

/* The tokens from `first` up to `end` name a file: `target`, if libclang read the directive. */
static void redirect(struct unit *unit, struct file *file, size_t first, size_t end,
                     const struct file *target)
{
    unsigned start = file->tokens.items[first].start, stop = file->tokens.items[end - 1].end;
    bool is_quoted = file->text[start] == '"', is_plain = is_quoted || file->text[start] == '<';
    const char *name = NULL, *path = NULL;
    if (is_plain && stop - start > 2)
        name = pool_copy(&texts, file->text + start + 1, stop - start - 2);
    if (!target && name)
        target = file_with_path(unit, search(unit, file, name, is_quoted));

    if (target && target->copy)
        path = target->copy;
    else if (name && is_quoted && is_file(beside(unit, file, name)))
        path = absolute(beside(unit, file, name));
    if (path && !strpbrk(path, "\"\n"))
        file_replace(file, start, stop, TEXT("\"%s\"", path));
    else if (path || (!is_plain && (!target || target->is_own)))
        words_add(&unit->quote_folders, folder_part_of(file->spelling, &texts));
}

static void redirect_all_of(struct graph *graph, struct file *file)
{
    for (size_t at = 0; at < file->tokens.count; at++) {
        const struct token *token = &file->tokens.items[at];
        if (token->starts_directive &&
            (token_is(file, at + 1, "include") || token_is(file, at + 1, "import"))) {
            size_t end = directive_end(file, at);
            if (end > at + 2)
                redirect(graph->unit, file, at + 2, end, *target_at(graph, file, token->start));
        } else if (token_is(file, at, "__has_include") && token_is(file, at + 1, "(") &&
                   token_is(file, at + 3, ")")) {
            redirect(graph->unit, file, at + 2, at + 3, NULL);
        }
    }
}

void includes_redirect(struct unit *unit)
{
    const struct wishes *wishes = unit->wishes;
    struct graph graph = {.unit = unit, .targets.value_size = sizeof(struct file *)};
    struct file *source = unit->files.items[0];
    source->spelling = wishes->source;
    source->is_included = true;
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), note_inclusion, &graph);
    spread_obstacles(&graph);

    /* The compiler names its output after the source. The headers get names that no #include can
     * find by chance. */
    for (size_t i = 0; i < unit->files.count; i++) {
        struct file *file = unit->files.items[i];
        if (!file->obstacle)
            file->copy =
                i ? TEXT("%s/profcc-%zu.h", wishes->into, i)
                  : TEXT("%s/" SOURCE_FOLDER "/%s", wishes->into, base_name(wishes->source));
    }
    for (size_t i = 0; i < unit->files.count; i++)
        if (unit->files.items[i]->copy)
            redirect_all_of(&graph, unit->files.items[i]);
    free(graph.inclusions.items);
    map_clear(&graph.targets);
}
