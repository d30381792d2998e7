/* A function, method or lambda that has a body in one of the user's files. */
#ifndef REWRITE_ROUTINE_H
#define REWRITE_ROUTINE_H

#include "bin/rewrite/unit.h"

struct routine {
    CXCursor cursor, body;
    struct routine *outer; /* that it is written in, or NULL */
    struct place start, name_place, end;
    const char *name;   /* for people, and for the selection */
    const char *symbol; /* NULL if only the compiler can tell, as for a template */
    bool is_dependent;  /* on the parameters of a template */
    const char *hazard; /* why a timer would break it or its callers, or NULL */
    bool is_selected;
    const char *untimed; /* why it has no timer in the end, or NULL */
    unsigned number;     /* in the database */
};

static inline bool is_lambda(const struct routine *routine)
{
    return routine->cursor.kind == CXCursor_LambdaExpr;
}

bool is_function(CXCursor cursor);
bool is_class(CXCursor cursor);

/* For a function template, that of the functions that it makes. */
static inline enum CXCursorKind function_kind(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionTemplate ? clang_getTemplateCursorKind(cursor)
                                                    : cursor.kind;
}

/* Whether it is a template or part of one. */
bool is_templated(CXCursor cursor);

/* With its namespaces and classes, and for C++ functions with its parameters. */
const char *full_name(const struct unit *unit, CXCursor cursor);

/* NULL for a declaration. `in_template` says that it is written inside one. */
struct routine *routine_describe(struct unit *unit, CXCursor cursor, struct routine *outer,
                                 bool in_template);

/* The last of a cursor's children; a null cursor if it has none. */
CXCursor last_child(CXCursor cursor);

#endif
