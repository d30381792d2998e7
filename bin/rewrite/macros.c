#include "bin/rewrite/macros.h"

struct macro {
    CXCursor definition;
    unsigned last_search; /* that came by here */
};

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct unit *unit = data;
    if (cursor.kind == CXCursor_MacroDefinition) {
        const char *name = take_text(clang_getCursorSpelling(cursor));
        ((struct macro *)map_get(&unit->macros, name, strlen(name)))->definition = cursor;
    } else if (cursor.kind == CXCursor_MacroExpansion) {
        struct place start = file_place(unit, start_of(cursor));
        if (start.file && start.file->is_own)
            *(unsigned *)map_get(&start.file->expansions, &start.offset, sizeof start.offset) =
                file_place(unit, end_of(cursor)).offset;
    }
    return CXChildVisit_Continue;
}

void macros_collect(struct unit *unit)
{
    unit->macros.value_size = sizeof(struct macro);
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), note_macro, unit);
}

unsigned expansion_end(const struct file *file, unsigned offset)
{
    uint32_t index = map_find(&file->expansions, &offset, sizeof offset);
    return index == NO_INDEX ? 0 : *(const unsigned *)map_value(&file->expansions, index);
}

static bool may_quote(struct unit *unit, const char *name, unsigned search)
{
    uint32_t index = map_find(&unit->macros, name, strlen(name));
    struct macro *macro = index == NO_INDEX ? NULL : map_value(&unit->macros, index);
    if (!macro || macro->last_search == search)
        return false;
    macro->last_search = search;
    CXToken *tokens;
    unsigned count;
    bool quotes = false;
    clang_tokenize(unit->parsed, clang_getCursorExtent(macro->definition), &tokens, &count);
    for (unsigned i = 1; i < count && !quotes; i++) {
        const char *word = take_text(clang_getTokenSpelling(unit->parsed, tokens[i]));
        word += strspn(word, "\\\r\n");
        quotes = same(word, "#") || may_quote(unit, word, search);
    }
    clang_disposeTokens(unit->parsed, tokens, count);
    return quotes;
}

bool macros_may_quote(struct unit *unit, const struct file *file, size_t first, size_t end)
{
    static unsigned searches;
    searches++;
    for (size_t at = first; at < end; at++)
        if (may_quote(unit, token_text(file, at), searches))
            return true;
    return false;
}
