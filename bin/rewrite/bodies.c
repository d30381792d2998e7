#include "bin/rewrite/bodies.h"

#include <stdlib.h>

#include "bin/rewrite/macros.h"

struct brace {
    struct place place;
    LIST(struct routine *) routines;
    const char *hazard;
    struct place wrapped_end; /* if the body goes into a block of its own, after the timer */
    bool is_try;              /* rather than a brace */
};

const char *place_literal(struct place place)
{
    return string_literal(TEXT("%s:%u", place.file->spelling, place.line));
}

static struct brace *brace_at(struct bodies *bodies, struct place place)
{
    const uintptr_t key[] = {(uintptr_t)place.file, place.offset};
    bodies->braces.value_size = sizeof(struct brace);
    struct brace *brace = map_get(&bodies->braces, key, sizeof key);
    brace->place = place;
    return brace;
}

static enum CXChildVisitResult keep_first(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    *(CXCursor *)data = cursor;
    return CXChildVisit_Break;
}

/* A macro that is only a brace, as in `#define BEGIN {`, may also open what we never see. */
static bool is_whole_macro(const struct file *file, size_t token)
{
    return token_is(file, token - 2, "define") && directive_end(file, token) == token + 1;
}

/* Local labels and the pragmas on floating point must come first in their block. */
static bool must_start_block(const struct file *file, size_t token)
{
    for (; token < file->tokens.count && file->tokens.items[token].starts_directive;
         token = directive_end(file, token))
        if (token_is(file, token + 1, "pragma") &&
            is_among(token_text(file, token + 2), "STDC clang float_control fp_contract"))
            return true;
    return token_is(file, token, "__label__") || token_is(file, token, "_Pragma");
}

static const char *hazard_at(struct unit *unit, CXSourceLocation location, struct place spelt)
{
    const struct file *file = spelt.file;
    if (file->obstacle)
        return not_rewritten(file);
    size_t token = token_from(file, spelt.offset);
    if (!token_is(file, token, "{") && !token_is(file, token, "try"))
        return "its body does not start with a brace";
    if (file->tokens.items[token].in_directive && is_whole_macro(file, token))
        return "a macro stands for its brace";
    struct place use = expanded_place(unit, location), written = file_place(unit, location);
    if (use.file == written.file && use.offset != written.offset &&
        macros_may_quote(unit, use.file, token_from(use.file, use.offset),
                         token_from(use.file, written.offset)))
        return "a macro may turn it into a string";
    return NULL;
}

/* The end of a body, if its closing brace is written there. */
static struct place written_end(struct unit *unit, CXCursor body, const struct file *file)
{
    struct place end = file_place(unit, end_of(body));
    bool is_written = end.file == file && token_is(file, token_from(file, end.offset) - 1, "}");
    return is_written ? end : (struct place){0};
}

void bodies_add(struct bodies *bodies, struct unit *unit, struct routine *routine)
{
    CXCursor body = routine->body;
    enum CXCursorKind kind = function_kind(routine->cursor);
    /* These handlers also catch what members and bases throw, so they must stay where they are. */
    if (body.kind == CXCursor_CXXTryStmt &&
        (kind == CXCursor_Constructor || kind == CXCursor_Destructor))
        clang_visitChildren(routine->body, keep_first, &body);

    CXSourceLocation location = clang_getCursorLocation(body);
    struct place place = spelt_place(unit, location);
    if (!place.file) {
        routine->untimed = "its body comes from the command line";
        return;
    }
    struct brace *brace = brace_at(bodies, place);
    LIST_APPEND(brace->routines, routine);
    if (!brace->hazard)
        brace->hazard = routine->hazard ? routine->hazard : hazard_at(unit, location, place);
    if (brace->hazard)
        return;
    size_t token = token_from(place.file, place.offset);
    brace->is_try = body.kind == CXCursor_CXXTryStmt;
    if (!brace->is_try && !must_start_block(place.file, token + 1))
        return;
    brace->wrapped_end = written_end(unit, body, place.file);
    if (!brace->wrapped_end.file || place.file->tokens.items[token].in_directive)
        brace->hazard = "a macro hides the end of its body";
    else if (brace->is_try && !token_is(place.file, token + 1, "{"))
        brace->hazard = "its try block does not start with a brace";
}

void bodies_forbid(struct bodies *bodies, struct unit *unit, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    struct place place = spelt_place(unit, location);
    if (place.file && !same_place(place, expanded_place(unit, location)))
        brace_at(bodies, place)->hazard = "its macro is also used for other blocks";
}

/* gcc lets no type be defined there, not even inside a lambda. */
static bool is_in_unevaluated_operand(const struct file *file, size_t token)
{
    for (int depth = 0; token-- > 1;) {
        depth += token_is(file, token, ")");
        if (!token_is(file, token, "("))
            continue;
        if (depth > 0)
            depth--;
        else if (is_among(token_text(file, token - 1), "decltype sizeof noexcept typeid"))
            return true;
    }
    return false;
}

static const char *timer_for(const struct brace *brace)
{
    const struct routine *first = brace->routines.items[0];
    bool one_name = first->symbol, one_place = true;
    for (size_t i = 1; i < brace->routines.count; i++) {
        const struct routine *other = brace->routines.items[i];
        one_name = one_name && other->symbol && same(other->symbol, first->symbol);
        one_place &= same_place(other->name_place, first->name_place);
    }
    /* Other files, and branches that libclang skipped, may use a macro for other functions. */
    const struct file *file = brace->place.file;
    size_t token = token_from(file, brace->place.offset);
    bool in_macro = file->tokens.items[token].in_directive;
    const char *place = one_place && !in_macro ? place_literal(first->name_place) : "PROFMPI_HERE_";
    if (one_name && !in_macro)
        return TEXT("PROFMPI_TIMER_(%s, %s)", string_literal(first->symbol), place);
    if (is_lambda(first) && is_in_unevaluated_operand(file, token))
        return TEXT("PROFMPI_TIMER_(__PRETTY_FUNCTION__, %s)", place);
    return TEXT("PROFMPI_OWN_TIMER_(%s)", place);
}

static void edit(const struct brace *brace)
{
    struct file *file = brace->place.file;
    const struct token *token = &file->tokens.items[token_from(file, brace->place.offset)];
    if (!brace->wrapped_end.file) {
        file_insert(file, token->end, EDIT_ROUTINE, TEXT(" %s ", timer_for(brace)));
        return;
    }
    file_insert(file, token->start, EDIT_ROUTINE, TEXT("{ %s ", timer_for(brace)));
    file_insert(file, brace->wrapped_end.offset, EDIT_CLOSING, " }");
}

void bodies_edit(struct bodies *bodies)
{
    for (size_t i = 0; i < bodies->braces.count; i++) {
        struct brace *brace = map_value(&bodies->braces, i);
        bool is_wanted = false;
        for (size_t j = 0; j < brace->routines.count; j++)
            is_wanted |= brace->routines.items[j]->is_selected;
        if (is_wanted && !brace->hazard)
            edit(brace);
        for (size_t j = 0; j < brace->routines.count; j++)
            brace->routines.items[j]->untimed = is_wanted ? brace->hazard : NOT_SELECTED;
        free(brace->routines.items);
    }
    map_clear(&bodies->braces);
}
