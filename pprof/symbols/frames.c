#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/frames.h"

#include "pprof/symbols/entry_names.h"
#include "pprof/symbols/spellings.h"

void limit_grade(struct finding *finding, enum grade grade)
{
    if (finding->grade > grade)
        finding->grade = grade;
}

void add_bare_frame(struct finding *finding, const char *function, const char *problem)
{
    if (finding->frames.count == 0)
        finding->problem = problem;
    LIST_APPEND(finding->frames, ((struct source_frame){function, "", 0}));
}

static const char *symbol_name(const struct binary *binary, uint64_t address)
{
    const struct function_symbol *symbol = symbol_at(&binary->symbols, address);
    return symbol ? readable_name(symbol->name, binary->context->pool) : NULL;
}

static const char *scope_name(const struct binary *binary, const struct unit *content,
                              struct scope *scope, uint64_t address)
{
    if (scope->name)
        return scope->name;
    struct declaration declaration = declaration_of((struct entry){content->info, scope->entry});
    const struct function_symbol *symbol =
        scope->caller == NO_SCOPE ? symbol_at(&binary->symbols, address) : NULL;
    const char *from_symbol = NULL;
    if (symbol &&
        (!declaration.symbol || (is_mangled(symbol->name) && !is_mangled(declaration.symbol))))
        from_symbol = readable_name(symbol->name, binary->context->pool);
    /* For a C++ function that is private to its unit, only the symbol has the parameters. But
     * the symbol may be that of an equal function that was folded into this one. */
    if (from_symbol && (!declaration.name || is_signature_of(from_symbol, declaration.name)))
        scope->name = from_symbol;
    else
        scope->name = declaration_full_name(&declaration);
    return scope->name;
}

static void add_frame(struct finding *finding, const struct binary *binary, struct unit *unit,
                      const char *function, struct source_position position)
{
    const char *path = position.line ? line_table_path(unit_lines(unit), position.file) : NULL;
    if (path) {
        LIST_APPEND(finding->frames, ((struct source_frame){function, path, position.line}));
        return;
    }
    const char *problem = binary->info->missing_dwz;
    if (!problem)
        problem = pool_printf(binary->context->pool,
                              "the compiler gave no line to some calls in %s, as when it merges "
                              "equal calls; compile with -g and less optimisation",
                              binary->module->path);
    add_bare_frame(finding, function, problem);
}

static void add_debug_frames(struct finding *finding, const struct binary *binary,
                             struct unit *unit, uint64_t address)
{
    struct unit *content = unit_content(unit);
    if (content->is_skeleton || binary->info->missing_dwz)
        limit_grade(finding, GRADE_PARTIAL_DEBUG);
    struct source_position position = line_table_find(unit_lines(unit), address);
    size_t index = outline_scope_at(&content->outline, address);
    if (index == NO_SCOPE)
        add_frame(finding, binary, unit, symbol_name(binary, address), position);
    while (index != NO_SCOPE) {
        struct scope *scope = &content->outline.scopes.items[index];
        add_frame(finding, binary, unit, scope_name(binary, content, scope, address), position);
        position = scope->call;
        index = scope->caller;
    }
}

void add_frames_at(struct finding *finding, const struct binary *binary, uint64_t address)
{
    struct unit *unit = binary->info ? unit_with_address(binary->info, address) : NULL;
    if (unit) {
        add_debug_frames(finding, binary, unit, address);
        return;
    }
    const char *function = symbol_name(binary, address);
    const char *problem = binary->problem;
    if (binary->info)
        problem = pool_printf(
            binary->context->pool,
            function ? "part of %s has no debug information; compile all of it with -g"
                     : "part of %s has neither names nor lines, as is usual for the linker's stubs",
            binary->module->path);
    add_bare_frame(finding, function, problem);
    limit_grade(finding, function ? GRADE_SYMBOL : GRADE_NO_SYMBOL);
    if (!binary->file && !binary->debug_file)
        limit_grade(finding, GRADE_NOTHING);
}

#endif
