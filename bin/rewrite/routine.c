#include "bin/rewrite/routine.h"

#include "pprof/symbols/spellings.h"

bool is_function(CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction:
    case CXCursor_FunctionTemplate:
        return true;
    default:
        return false;
    }
}

bool is_class(CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
    case CXCursor_ClassDecl:
    case CXCursor_ClassTemplate:
    case CXCursor_ClassTemplatePartialSpecialization:
        return true;
    default:
        return false;
    }
}

bool is_templated(CXCursor cursor)
{
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
            cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}

static const char *own_name(const struct unit *unit, CXCursor cursor)
{
    if (!unit->wishes->is_cxx && is_function(cursor))
        return take_text(clang_getCursorSpelling(cursor));
    const char *name = take_text(clang_getCursorDisplayName(cursor));
    /* libclang has "Ring<T>(int)". */
    if ((cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor) &&
        name[strcspn(name, "<(")] == '<' && strstr(name, ">("))
        return TEXT("%.*s%s", (int)strcspn(name, "<"), name, strstr(name, ">(") + 1);
    if (is_function(cursor))
        return clang_CXXMethod_isConst(cursor) ? TEXT("%s const", name) : name;
    if (cursor.kind == CXCursor_Namespace && !*name)
        return "(anonymous namespace)";
    if (*name && !strstr(name, "(unnamed"))
        return name;
    /* As in `typedef struct { ... } point`. */
    name = take_text(clang_getTypeSpelling(clang_getCursorType(cursor)));
    const char *last = strrchr(name, ':');
    return strchr(name, '(') ? "(unnamed)" : last ? last + 1 : name;
}

const char *full_name(const struct unit *unit, CXCursor cursor)
{
    const char *name = own_name(unit, cursor);
    while (unit->wishes->is_cxx &&
           clang_isDeclaration((cursor = clang_getCursorSemanticParent(cursor)).kind))
        if (is_class(cursor) || is_function(cursor) || cursor.kind == CXCursor_Namespace)
            name = TEXT("%s::%s", own_name(unit, cursor), name);
    return name;
}

static enum CXChildVisitResult keep_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    *(CXCursor *)data = cursor;
    return CXChildVisit_Continue;
}

CXCursor last_child(CXCursor cursor)
{
    CXCursor child = clang_getNullCursor();
    clang_visitChildren(cursor, keep_child, &child);
    return child;
}

/* The declaration without its body, with macros expanded and the attributes that it inherits. */
static const char *printed_head(CXCursor cursor)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    const char *head = take_text(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    CXCursor first = clang_getCanonicalCursor(cursor);
    return clang_equalCursors(first, cursor) ? head : TEXT("%s %s", head, printed_head(first));
}

static bool has_word(const char *text, const char *word)
{
    static const char edges[] = " \n()[]:>,";
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || strchr(edges, at[-1])) && strchr(edges, at[strlen(word)]))
            return true;
    return false;
}

static const char *hazard_in_head(const struct unit *unit, const struct routine *routine)
{
    if (is_lambda(routine))
        return NULL;
    const char *head = printed_head(routine->cursor);
    if (strstr(head, "((naked))") || strstr(head, "::naked]]"))
        return "it is naked";
    if (has_word(head, "no_instrument_function"))
        return "it is marked no_instrument_function";
    if (has_word(head, "consteval"))
        return "it is consteval";
    if (unit->wishes->is_cxx11 && has_word(head, "constexpr"))
        return "it is constexpr, and C++11 allows only a return there";
    return NULL;
}

/* Whether the directives before a token leave it in code for an accelerator. */
static bool is_for_device(const struct file *file, size_t token)
{
    int depth = 0;
    for (size_t at = 0; at < token; at++) {
        if (!file->tokens.items[at].starts_directive || !token_is(file, at + 1, "pragma"))
            continue;
        size_t end = directive_end(file, at);
        if (token_is(file, at + 2, "acc") && token_is(file, at + 3, "routine") && end == token)
            return true;
        if (token_is(file, at + 2, "omp") && token_is(file, end - 2, "declare") &&
            token_is(file, end - 1, "target"))
            depth += token_is(file, at + 3, "end") ? -1 : 1;
    }
    return depth > 0;
}

static const char *hazard_in_text(const struct routine *routine)
{
    const struct file *file = routine->start.file;
    size_t first = token_from(file, routine->start.offset);
    size_t end = routine->end.file == file ? token_from(file, routine->end.offset) : first;
    bool in_body = false;
    for (size_t at = first; at < end; at++) {
        in_body |= token_is(file, at, "{");
        if (!in_body && token_is(file, at, "consteval"))
            return "it is consteval";
        if (token_is(file, at, "musttail") && !file->tokens.items[at].is_skipped)
            return "it must end in a tail call";
    }
    return file->has_device_code && is_for_device(file, first) ? "it is for an accelerator" : NULL;
}

/* Compilers mangle these in different ways. */
static bool has_local_name(CXCursor cursor, const char *symbol)
{
    return after(symbol, "_ZZ") || strchr(symbol, '$') || strstr(symbol, "Ut_") ||
           cursor.kind == CXCursor_LambdaExpr;
}

static void name_routine(struct unit *unit, struct routine *routine)
{
    if (is_lambda(routine)) {
        routine->name =
            TEXT("%s%s{lambda at %u:%u}", routine->outer ? routine->outer->name : "",
                 routine->outer ? "::" : "", routine->name_place.line, routine->name_place.column);
        return;
    }
    routine->name = full_name(unit, routine->cursor);
    if (routine->is_dependent)
        return;
    const char *symbol = routine->name;
    if (unit->wishes->is_cxx)
        symbol = take_text(clang_Cursor_getMangling(routine->cursor));
    if (!*symbol || has_local_name(routine->cursor, symbol))
        return;
    routine->symbol = symbol;
    if (!is_mangled(readable_name(symbol, &texts)))
        routine->name = readable_name(symbol, &texts);
}

struct routine *routine_describe(struct unit *unit, CXCursor cursor, struct routine *outer,
                                 bool in_template)
{
    CXCursor body = last_child(cursor);
    bool is_coroutine = body.kind == CXCursor_UnexposedStmt;
    if (body.kind != CXCursor_CompoundStmt && body.kind != CXCursor_CXXTryStmt && !is_coroutine)
        return NULL;
    struct routine *routine = pool_allocate(&texts, 1, sizeof *routine);
    *routine = (struct routine){
        .cursor = cursor,
        .body = body,
        .outer = outer,
        .start = file_place(unit, start_of(cursor)),
        .name_place = file_place(unit, clang_getCursorLocation(cursor)),
        .end = file_place(unit, end_of(cursor)),
        .is_dependent = in_template || (outer && outer->is_dependent) || is_templated(cursor),
    };
    /* In `auto twice(auto n)`, a template starts at a keyword that is not there. */
    if (!routine->start.file) {
        routine->start = routine->name_place;
        routine->end = file_place(unit, end_of(body));
    }
    if (!routine->name_place.file || clang_CXXMethod_isDefaulted(cursor))
        return NULL;
    name_routine(unit, routine);
    routine->hazard = is_coroutine ? "it is a coroutine" : hazard_in_head(unit, routine);
    if (!routine->hazard)
        routine->hazard = hazard_in_text(routine);
    return routine;
}
