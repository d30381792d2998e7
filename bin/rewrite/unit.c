#include "bin/rewrite/unit.h"

#include <limits.h>
#include <stdlib.h>

const char *take_text(CXString string)
{
    const char *bytes = clang_getCString(string);
    const char *text = pool_copy(&texts, bytes, bytes ? strlen(bytes) : 0);
    clang_disposeString(string);
    return text;
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* Whether white space holds the end of a line that no backslash continues. */
static bool ends_line(const char *text, unsigned start, unsigned end)
{
    bool continued = false;
    for (unsigned at = start; at < end; at++) {
        if (text[at] == '\n' && !continued)
            return true;
        continued = text[at] == '\\' || (continued && text[at] != '\n');
    }
    return false;
}

static void mark_skipped_tokens(struct unit *unit, struct file *file)
{
    CXSourceRangeList *skipped = clang_getSkippedRanges(unit->parsed, file->handle);
    for (unsigned i = 0; i < skipped->count; i++) {
        size_t end = token_from(file, offset_of(clang_getRangeEnd(skipped->ranges[i])));
        size_t at = token_from(file, offset_of(clang_getRangeStart(skipped->ranges[i])));
        for (; at < end; at++)
            file->tokens.items[at].is_skipped = true;
    }
    clang_disposeSourceRangeList(skipped);
}

static void read_tokens(struct unit *unit, struct file *file)
{
    CXTranslationUnit parsed = unit->parsed;
    CXToken *tokens;
    unsigned count, previous_end = 0;
    clang_tokenize(
        parsed,
        clang_getRange(clang_getLocationForOffset(parsed, file->handle, 0),
                       clang_getLocationForOffset(parsed, file->handle, (unsigned)file->size)),
        &tokens, &count);
    bool starts_line = true, in_directive = false;
    for (unsigned i = 0; i < count; i++) {
        CXSourceRange extent = clang_getTokenExtent(parsed, tokens[i]);
        struct token token = {.start = offset_of(clang_getRangeStart(extent)),
                              .end = offset_of(clang_getRangeEnd(extent))};
        starts_line |= ends_line(file->text, previous_end, token.start);
        previous_end = token.end;
        if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
            continue;
        /* A token that follows a continued line at once is taken to start at the backslash. */
        while (token.start + 1 < token.end && strchr("\\\r\n", file->text[token.start]))
            token.start++;
        if (starts_line)
            token.starts_directive = in_directive = file->text[token.start] == '#';
        token.in_directive = in_directive;
        starts_line = false;
        LIST_APPEND(file->tokens, token);
    }
    clang_disposeTokens(parsed, tokens, count);
    mark_skipped_tokens(unit, file);
    for (size_t at = 0; at < file->tokens.count; at++)
        file->has_device_code |= file->tokens.items[at].in_directive &&
                                 (token_is(file, at, "target") || token_is(file, at, "routine"));
}

static bool is_of_library(const struct unit *unit, const struct file *file)
{
    const struct word_list *folders = &unit->wishes->foreign;
    for (size_t i = 0; i < folders->count; i++)
        if (after(file->path, folders->items[i]))
            return true;
    return !file->text || clang_Location_isInSystemHeader(clang_getLocationForOffset(
                              unit->parsed, file->handle, (unsigned)file->size));
}

struct file *unit_file(struct unit *unit, CXFile handle)
{
    if (!handle)
        return NULL;
    unit->files_by_handle.value_size = sizeof(struct file *);
    CXFileUniqueID identity = {0};
    clang_getFileUniqueID(handle, &identity);
    struct file **known = map_get(&unit->files_by_handle, &identity, sizeof identity);
    if (*known)
        return *known;
    struct file *file = *known = pool_allocate(&texts, 1, sizeof *file);
    char real[PATH_MAX];
    const char *name = take_text(clang_getFileName(handle));
    file->handle = handle;
    file->spelling = name;
    file->path = realpath(name, real) ? TEXT("%s", real) : name;
    file->text = clang_getFileContents(unit->parsed, handle, &file->size);
    file->expansions.value_size = sizeof(unsigned);
    file->is_own = unit->files.count == 0 || !is_of_library(unit, file);
    if (file->is_own)
        read_tokens(unit, file);
    else
        file->obstacle = "it is a library's";
    LIST_APPEND(unit->files, file);
    return file;
}

struct place expanded_place(struct unit *unit, CXSourceLocation location)
{
    struct place place;
    CXFile handle;
    clang_getExpansionLocation(location, &handle, &place.line, &place.column, &place.offset);
    place.file = unit_file(unit, handle);
    return place;
}

struct place file_place(struct unit *unit, CXSourceLocation location)
{
    struct place place;
    CXFile handle;
    clang_getFileLocation(location, &handle, &place.line, &place.column, &place.offset);
    place.file = unit_file(unit, handle);
    return place;
}

/* Before version 19, clang_getSpellingLocation() does not look into macros. The lexer does. */
struct place spelt_place(struct unit *unit, CXSourceLocation location)
{
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit->parsed, clang_getRange(location, location), &tokens, &count);
    struct place place = {0};
    if (count)
        place = file_place(unit, clang_getTokenLocation(unit->parsed, tokens[0]));
    clang_disposeTokens(unit->parsed, tokens, count);
    return place;
}

size_t token_from(const struct file *file, unsigned offset)
{
    size_t low = 0, high = file->tokens.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->tokens.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *token_text(const struct file *file, size_t index)
{
    if (index >= file->tokens.count)
        return "";
    const struct token *token = &file->tokens.items[index];
    return pool_copy(&texts, file->text + token->start, token->end - token->start);
}

bool token_is(const struct file *file, size_t index, const char *text)
{
    if (index >= file->tokens.count)
        return false;
    const struct token *token = &file->tokens.items[index];
    return token->end - token->start == strlen(text) &&
           memcmp(file->text + token->start, text, strlen(text)) == 0;
}

size_t directive_end(const struct file *file, size_t index)
{
    do
        index++;
    while (index < file->tokens.count && file->tokens.items[index].in_directive &&
           !file->tokens.items[index].starts_directive);
    return index;
}

void file_replace(struct file *file, unsigned start, unsigned end, const char *text)
{
    struct edit edit = {start, end, text, EDIT_OPENING, file->edits.count};
    LIST_APPEND(file->edits, edit);
}

void file_insert(struct file *file, unsigned offset, enum edit_rank rank, const char *text)
{
    struct edit edit = {offset, offset, text, rank, file->edits.count};
    LIST_APPEND(file->edits, edit);
}

const char *string_literal(const char *text)
{
    struct buffer escaped = {0};
    append_escaped(&escaped, text, strlen(text));
    const char *literal = TEXT("\"%s\"", buffer_text(&escaped));
    buffer_free(&escaped);
    return literal;
}
