/* One translation unit as libclang parsed it: its files, their tokens, and our edits to them. */
#ifndef REWRITE_UNIT_H
#define REWRITE_UNIT_H

#include <clang-c/Index.h>
#include <sys/stat.h>

#include "bin/words.h"
#include "pprof/util/map.h"

/* Comments are left out. */
struct token {
    unsigned start, end;
    bool starts_directive, in_directive;
    bool is_skipped; /* by #if */
};

/* The order of edits at one place, as in `{for (;;) ;}`. */
enum edit_rank {
    EDIT_ROUTINE,
    EDIT_CLOSING,
    EDIT_OPENING
};

/* No edit adds or removes a line, so every line keeps its number. */
struct edit {
    unsigned start, end;
    const char *text;
    enum edit_rank rank;
    size_t order;
};

struct file {
    CXFile handle;
    const char *text;
    size_t size;
    const char *path;     /* the real one */
    const char *spelling; /* as the compiler would name it */
    bool is_own;          /* the user's, rather than a library's */
    bool is_included;
    bool has_device_code; /* perhaps */
    const char *obstacle; /* why the compiler must read the original, or NULL */
    const char *copy;
    unsigned number; /* in the database, from 1; or 0 */
    LIST(struct token) tokens;
    LIST(struct edit) edits;
    struct map expansions; /* where the use of a macro starts, to where it ends */
};

struct place {
    struct file *file; /* NULL for none */
    unsigned offset, line, column;
};

struct wishes {
    const char *source, *into, *header, *selection;
    struct word_list foreign; /* folders of libraries' headers */
    struct word_list loops, statements;
    bool for_clang, explain, without_database;
    bool is_cxx, is_cxx11;
    struct word_list clang_options;
};

struct unit {
    const struct wishes *wishes;
    CXTranslationUnit parsed;
    LIST(struct file *) files; /* the source comes first */
    struct map files_by_handle;
    struct map macros;              /* by name; see macros.c */
    struct buffer declarations;     /* calls that name the source's static functions at start-up */
    struct word_list quote_folders; /* for includes that we could not redirect */
};

/* Frees the string. */
const char *take_text(CXString string);

struct file *unit_file(struct unit *unit, CXFile handle);

/* For a location that comes from a macro: where the outermost macro is used; where its argument
 * or else its name stands; and where the very token is written. */
struct place expanded_place(struct unit *unit, CXSourceLocation location);
struct place file_place(struct unit *unit, CXSourceLocation location);
struct place spelt_place(struct unit *unit, CXSourceLocation location);

static inline bool same_place(struct place first, struct place second)
{
    return first.file == second.file && first.offset == second.offset;
}

static inline CXSourceLocation start_of(CXCursor cursor)
{
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

static inline CXSourceLocation end_of(CXCursor cursor)
{
    return clang_getRangeEnd(clang_getCursorExtent(cursor));
}

/* Why nothing in a file with an obstacle is timed. */
static inline const char *not_rewritten(const struct file *file)
{
    return TEXT("%s is not rewritten, since %s", file->spelling, file->obstacle);
}

/* Only the user's own files have tokens. Past either end, a token is empty. */
size_t token_from(const struct file *file, unsigned offset);
const char *token_text(const struct file *file, size_t index);
bool token_is(const struct file *file, size_t index, const char *text);

/* The token after the last of the directive that `index` is in. */
size_t directive_end(const struct file *file, size_t index);

void file_replace(struct file *file, unsigned start, unsigned end, const char *text);
void file_insert(struct file *file, unsigned offset, enum edit_rank rank, const char *text);

/* In double quotes. */
const char *string_literal(const char *text);

#endif
