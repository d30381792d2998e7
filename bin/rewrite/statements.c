#include "bin/rewrite/statements.h"

#include "bin/rewrite/bodies.h"
#include "bin/rewrite/macros.h"

/* Pragmas of OpenMP that take any block, or none, unless one of the second words follows. */
#define BLOCK_PRAGMAS                                                                              \
    "parallel single master masked critical task taskgroup section ordered barrier taskwait flush"
#define LOOP_WORDS "for loop simd taskloop distribute"

bool is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

static bool is_code(const struct file *file, size_t token)
{
    return !file->tokens.items[token].in_directive && !file->tokens.items[token].is_skipped;
}

static size_t code_before(const struct file *file, size_t token)
{
    while (token > 0 && !is_code(file, --token))
        continue;
    return token;
}

bool is_in_statement_position(struct unit *unit, CXCursor cursor, CXCursor parent)
{
    if (parent.kind == CXCursor_CompoundStmt)
        return true;
    struct place start = expanded_place(unit, start_of(cursor));
    if (!clang_isStatement(parent.kind) || !start.file || parent.kind == CXCursor_DeclStmt)
        return false;
    size_t before = code_before(start.file, token_from(start.file, start.offset));
    if (parent.kind == CXCursor_CXXForRangeStmt)
        return token_is(start.file, before, ")");
    return is_among(token_text(start.file, before), ") else do :");
}

struct jumps {
    struct unit *unit;
    struct place start, end;
    const char *hazard;
};

static bool is_within(const struct jumps *jumps, CXCursor cursor)
{
    struct place place = expanded_place(jumps->unit, clang_getCursorLocation(cursor));
    return place.file == jumps->start.file && place.offset >= jumps->start.offset &&
           place.offset < jumps->end.offset;
}

/* A jump into the block would skip the timer's start, and a computed one out of it its stop. */
static enum CXChildVisitResult find_case(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct jumps *jumps = data;
    if (cursor.kind == CXCursor_SwitchStmt && is_within(jumps, cursor))
        return CXChildVisit_Continue;
    if ((cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt) &&
        is_within(jumps, cursor))
        jumps->hazard = "a switch jumps into it";
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_goto(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct jumps *jumps = data;
    if (cursor.kind == CXCursor_IndirectGotoStmt && is_within(jumps, cursor))
        jumps->hazard = "it holds a computed goto";
    if (cursor.kind == CXCursor_LabelRef && is_within(jumps, clang_getCursorReferenced(cursor)) &&
        (parent.kind != CXCursor_GotoStmt || !is_within(jumps, cursor)))
        jumps->hazard = "a goto jumps into it";
    return CXChildVisit_Recurse;
}

/* libclang leaves the semicolon out of most statements. */
static bool lacks_semicolon(CXCursor statement)
{
    for (;; statement = last_child(statement)) {
        switch (statement.kind) {
        case CXCursor_CompoundStmt:
        case CXCursor_NullStmt:
        case CXCursor_DeclStmt:
        case CXCursor_CXXTryStmt:
            return false;
        case CXCursor_ForStmt:
        case CXCursor_CXXForRangeStmt:
        case CXCursor_WhileStmt:
        case CXCursor_IfStmt:
        case CXCursor_SwitchStmt:
        case CXCursor_LabelStmt:
        case CXCursor_CaseStmt:
        case CXCursor_DefaultStmt:
        case CXCursor_UnexposedStmt:
            continue;
        default:
            return true;
        }
    }
}

/* Where the statement's text ends; 0 if that is inside a macro. */
static unsigned find_end(struct unit *unit, CXCursor statement, CXCursor parent,
                         const struct file *file)
{
    struct place end = expanded_place(unit, end_of(statement));
    if (end.file != file)
        return 0;
    /* It ends in a macro's argument, so it takes all of that macro. */
    if (!same_place(end, file_place(unit, end_of(statement))))
        end.offset = expansion_end(file, end.offset);
    size_t next = token_from(file, end.offset);
    /* A macro may hold further statements, which must not come under an `if` with this one. */
    if (parent.kind != CXCursor_CompoundStmt)
        for (size_t i = 0; i < file->expansions.count; i++)
            if (*(const unsigned *)map_value(&file->expansions, i) == end.offset)
                return 0;
    if (!end.offset || !lacks_semicolon(statement))
        return end.offset;
    return token_is(file, next, ";") ? file->tokens.items[next].end : 0;
}

static bool binds_to_statement(const struct file *file, size_t directive)
{
    if (!token_is(file, directive + 1, "pragma"))
        return false;
    if (!token_is(file, directive + 2, "omp") ||
        !is_among(token_text(file, directive + 3), BLOCK_PRAGMAS))
        return true;
    for (size_t at = directive + 4, end = directive_end(file, directive); at < end; at++)
        if (is_among(token_text(file, at), LOOP_WORDS))
            return true;
    return false;
}

/* The start of a macro or _Pragma that ends with this token and stands for no code. */
static size_t pragma_macro_start(const struct file *file, size_t last)
{
    size_t first = last;
    for (int depth = 0; first > 0 && (depth += token_is(file, first, ")")) > 0; first--)
        depth -= token_is(file, first, "(");
    bool is_macro = token_is(file, first, "_Pragma") ||
                    expansion_end(file, file->tokens.items[first].start) != 0;
    return is_macro ? first : last + 1;
}

/* Where the block opens: before any pragma that belongs to the statement. 0 if nowhere. */
static unsigned find_start(const struct file *file, size_t first, CXCursor parent,
                           unsigned previous_end)
{
    size_t before = code_before(file, first);
    for (size_t macro; (macro = pragma_macro_start(file, before)) <= before &&
                       file->tokens.items[macro].start >= previous_end;) {
        if (parent.kind != CXCursor_CompoundStmt)
            return 0;
        first = macro;
        before = code_before(file, first);
    }
    bool is_bound = false, is_fenced = false;
    for (size_t at = before + 1; at < first; at++) {
        if (!file->tokens.items[at].starts_directive)
            continue;
        is_bound |= binds_to_statement(file, at);
        is_fenced |= token_is(file, at + 1, "include") || token_is(file, at + 3, "section");
    }
    if (!is_bound)
        return file->tokens.items[first].start;
    return is_fenced ? 0 : file->tokens.items[before].end;
}

struct sibling_search {
    struct unit *unit;
    unsigned offset, previous_end;
};

static enum CXChildVisitResult find_previous(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct sibling_search *search = data;
    struct place start = expanded_place(search->unit, start_of(cursor));
    unsigned end = expanded_place(search->unit, end_of(cursor)).offset;
    if (start.offset >= search->offset || end > search->offset)
        return CXChildVisit_Break;
    search->previous_end = end + 1;
    return CXChildVisit_Continue;
}

const char *statement_time(struct unit *unit, const struct routine *routine, CXCursor statement,
                           CXCursor parent, const char *name)
{
    CXSourceLocation location = start_of(statement);
    struct place start = expanded_place(unit, location);
    struct file *file = start.file;
    if (routine->hazard)
        return "its function cannot hold a timer";
    if (file->obstacle)
        return not_rewritten(file);
    if (statement.kind == CXCursor_DeclStmt)
        return "it is a declaration, which a block would hide";
    if (is_loop(statement) && !same_place(start, spelt_place(unit, location)))
        return "it comes from a macro";

    struct jumps jumps = {unit, start, {file, find_end(unit, statement, parent, file), 0, 0}, NULL};
    if (!jumps.end.offset)
        return "it ends inside a macro";
    clang_visitChildren(routine->body, find_case, &jumps);
    clang_visitChildren(routine->body, find_goto, &jumps);
    if (jumps.hazard)
        return jumps.hazard;

    struct sibling_search search = {unit, start.offset,
                                    expanded_place(unit, start_of(parent)).offset + 1};
    clang_visitChildren(parent, find_previous, &search);
    unsigned opening =
        find_start(file, token_from(file, start.offset), parent, search.previous_end);
    if (!opening)
        return "the pragma before it leaves no room for a timer";
    /* Each name is new, or -Wshadow would object. */
    static unsigned blocks;
    file_insert(file, opening, EDIT_OPENING,
                TEXT(" { PROFMPI_BLOCK_TIMER_(%u, %s, %s) ", ++blocks, string_literal(name),
                     place_literal(start)));
    file_insert(file, jumps.end.offset, EDIT_CLOSING, " }");
    return NULL;
}
