#include "bin/rewrite/walk.h"

#include <stdlib.h>

#include "bin/rewrite/bodies.h"
#include "bin/rewrite/choice.h"
#include "bin/rewrite/statements.h"
#include "lib/base/files.h"

struct walk {
    struct unit *unit;
    struct records *records;
    struct bodies bodies;
    LIST(struct routine *) routines;
    struct map seen; /* statements, and their lines and names */
};

/* What the cursors being visited are inside of. */
struct context {
    struct walk *walk;
    struct routine *routine;
    bool in_template, in_loop;
};

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static const char *line_key(const struct file *file, unsigned line)
{
    return TEXT("line %u of %s", line, file->path);
}

static bool is_new(struct walk *walk, const char *key)
{
    size_t known = walk->seen.count;
    return map_index(&walk->seen, key, strlen(key)) == known;
}

static void visit_routine(struct context context, CXCursor cursor)
{
    struct walk *walk = context.walk;
    struct routine *routine =
        routine_describe(walk->unit, cursor, context.routine, context.in_template);
    if (routine) {
        if (context.routine && is_lambda(routine))
            record_mention(walk->records, context.routine, cursor);
        routine->number = (unsigned)walk->routines.count;
        routine->is_selected = wants_routine(routine);
        LIST_APPEND(walk->routines, routine);
        bodies_add(&walk->bodies, walk->unit, routine);
        context.routine = routine;
        context.in_loop = false;
    }
    if (cursor.kind != CXCursor_LambdaExpr && clang_CXXMethod_isVirtual(cursor))
        record_overrides(walk->records, cursor);
    context.in_template |= is_templated(cursor);
    clang_visitChildren(cursor, visit, &context);
}

static void consider_statement(const struct context *context, CXCursor cursor, CXCursor parent)
{
    struct walk *walk = context->walk;
    const struct wishes *wishes = walk->unit->wishes;
    bool is_outer_loop =
        is_loop(cursor) && !context->in_loop && wants_loops_of(wishes, context->routine);
    if (!is_outer_loop && !wishes->statements.count)
        return;
    struct place start = expanded_place(walk->unit, start_of(cursor));
    bool is_chosen = wants_statement_at(wishes, start) && cursor.kind != CXCursor_LabelStmt &&
                     cursor.kind != CXCursor_CaseStmt && cursor.kind != CXCursor_DefaultStmt &&
                     !clang_isDeclaration(cursor.kind) &&
                     is_in_statement_position(walk->unit, cursor, parent) &&
                     is_new(walk, line_key(start.file, start.line));
    if ((!is_chosen && !is_outer_loop) || !start.file || !start.file->is_own ||
        !is_new(walk, TEXT("block %u of %s", start.offset, start.file->path)))
        return;

    const char *name = TEXT("%s at %s:%u", is_loop(cursor) ? "loop" : "statement",
                            base_name(start.file->spelling), start.line);
    if (!is_new(walk, TEXT("%s of %s", name, start.file->path)))
        name = TEXT("%s:%u", name, start.column);
    const char *untimed = statement_time(walk->unit, context->routine, cursor, parent, name);
    record_block(walk->records, cursor, name, untimed);
    if (untimed && (is_chosen || wishes->explain))
        say("%s%s:%u: the %s is not timed: %s", is_chosen ? "warning: " : "", start.file->spelling,
            start.line, is_loop(cursor) ? "loop" : "statement", untimed);
}

static bool is_body(const struct context *context, CXCursor cursor, CXCursor parent)
{
    const struct routine *routine = context->routine;
    if (!routine || cursor.kind != CXCursor_CompoundStmt)
        return false;
    CXSourceLocation body = clang_getCursorLocation(routine->body);
    return clang_equalLocations(clang_getCursorLocation(cursor), body) ||
           (parent.kind == CXCursor_CXXTryStmt &&
            clang_equalLocations(clang_getCursorLocation(parent), body));
}

/* Of the inner lambda in `[f = [] {}] {}`, libclang visits only the children. */
static void visit_capture(struct context context, CXCursor capture)
{
    CXCursor variable = clang_getCursorReferenced(capture), value = last_child(variable);
    /* It belongs to the function around both. */
    context.routine = context.routine ? context.routine->outer : NULL;
    if (value.kind == CXCursor_LambdaExpr &&
        clang_equalLocations(clang_getCursorLocation(variable), clang_getCursorLocation(capture)))
        visit_routine(context, value);
}

static bool is_own(struct unit *unit, CXCursor cursor)
{
    const struct file *file = expanded_place(unit, clang_getCursorLocation(cursor)).file;
    return file && file->is_own;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct context context = *(const struct context *)data;
    struct walk *walk = context.walk;
    if (clang_isPreprocessing(cursor.kind) ||
        (clang_isDeclaration(cursor.kind) && !is_own(walk->unit, cursor)))
        return CXChildVisit_Continue;
    bool is_routines_body = is_body(&context, cursor, parent);
    if (context.routine && !is_routines_body && clang_isStatement(parent.kind))
        consider_statement(&context, cursor, parent);

    if (is_function(cursor) || cursor.kind == CXCursor_LambdaExpr) {
        visit_routine(context, cursor);
    } else if (is_class(cursor)) {
        record_class(walk->records, cursor);
        context.in_template |= is_templated(cursor);
        clang_visitChildren(cursor, visit, &context);
    } else if (is_loop(cursor)) {
        context.in_loop = true;
        clang_visitChildren(cursor, visit, &context);
    } else {
        switch (cursor.kind) {
        case CXCursor_CXXBaseSpecifier:
            record_base(walk->records, cursor, parent);
            break;
        case CXCursor_VarDecl:
        case CXCursor_FieldDecl:
        case CXCursor_ParmDecl:
        case CXCursor_CXXNewExpr:
        case CXCursor_CXXFunctionalCastExpr:
            if (walk->unit->wishes->is_cxx)
                record_type(walk->records, clang_getCursorType(cursor));
            break;
        case CXCursor_CallExpr:
            if (context.routine)
                record_call(walk->records, context.routine, cursor);
            break;
        case CXCursor_DeclRefExpr:
            if (context.routine)
                record_mention(walk->records, context.routine, cursor);
            break;
        case CXCursor_VariableRef:
            visit_capture(context, cursor);
            break;
        case CXCursor_CompoundStmt:
        case CXCursor_InitListExpr:
            if (!is_routines_body)
                bodies_forbid(&walk->bodies, walk->unit, cursor);
            break;
        default:
            break;
        }
        return CXChildVisit_Recurse;
    }
    return CXChildVisit_Continue;
}

static void warn_of_missing_statements(struct walk *walk)
{
    const struct unit *unit = walk->unit;
    const struct word_list *statements = &unit->wishes->statements;
    for (size_t i = 0; i < statements->count; i++) {
        for (size_t j = 0; j < unit->files.count; j++) {
            const struct file *file = unit->files.items[j];
            unsigned line = file->is_own ? chosen_line(statements->items[i], file) : 0;
            if (line && is_new(walk, line_key(file, line)))
                WARN("no statement starts at %s:%u", file->spelling, line);
        }
    }
}

/* A rank that calls only one of two namesakes must still give it the name that the others do. */
static void declare_if_static(struct unit *unit, const struct routine *routine)
{
    if (routine->symbol && !routine->untimed && routine->name_place.file == unit->files.items[0] &&
        clang_getCursorLinkage(routine->cursor) != CXLinkage_External)
        buffer_printf(&unit->declarations, "    prof_auto_declare(%s, %s);\n",
                      string_literal(routine->symbol), place_literal(routine->name_place));
}

void walk_unit(struct unit *unit, struct records *records)
{
    struct walk walk = {.unit = unit, .records = records};
    struct context context = {.walk = &walk};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), visit, &context);
    bodies_edit(&walk.bodies);
    for (size_t i = 0; i < walk.routines.count; i++) {
        const struct routine *routine = walk.routines.items[i];
        record_routine(records, routine);
        declare_if_static(unit, routine);
        if (routine->untimed && unit->wishes->explain)
            say("%s:%u: %s is not timed: %s", routine->name_place.file->spelling,
                routine->name_place.line, routine->name, routine->untimed);
    }
    warn_of_missing_statements(&walk);
    free(walk.routines.items);
    map_clear(&walk.seen);
}
