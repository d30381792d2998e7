#include "bin/rewrite/records.h"

#include <inttypes.h>

#include "bin/rewrite/macros.h"
#include "bin/rewrite/statements.h"
#include "lib/base/hash.h"
#include "lib/base/message.h"
#include "pprof/source/format.h"
#include "pprof/symbols/spellings.h"

#define BYTES_IN_A_LINE 256
#define LONGEST_NAME 4000

static const char *field(const char *text)
{
    char *copy = pool_copy(&texts, text, text ? strnlen(text, LONGEST_NAME) : 0);
    make_printable(copy);
    return copy;
}

static void add_once(struct records *records, const char *record)
{
    size_t known = records->written.count;
    if (map_index(&records->written, record, strlen(record)) == known)
        buffer_append_text(&records->others, record);
}

/* The file's number, the line and the column. */
static const char *place_fields(struct records *records, struct place place)
{
    struct file *file = place.file;
    if (!file || !file->is_own)
        return "0\t0\t0";
    if (!file->number) {
        file->number = ++records->file_count;
        buffer_printf(&records->files, "%c\t%s\t%" PRIx64 "\n", RECORD_FILE, field(file->path),
                      hash_bytes(file->text, file->size));
    }
    return TEXT("%u\t%u\t%u", file->number, place.line, place.column);
}

static struct place place_of(struct records *records, CXCursor cursor)
{
    return file_place(records->unit, clang_getCursorLocation(cursor));
}

static bool is_of_user(struct records *records, CXCursor cursor)
{
    const struct file *file = place_of(records, cursor).file;
    return file && file->is_own;
}

static uint64_t key_of_place(struct place place)
{
    return hash_mix(hash_text(place.file ? place.file->path : ""), place.offset);
}

static bool is_closure(struct records *records, CXCursor cursor)
{
    struct place place = file_place(records->unit, start_of(cursor));
    return is_class(cursor) && place.file &&
           token_is(place.file, token_from(place.file, place.offset), "[");
}

/* The same in every unit. libclang's own name of a static function has no folder in it. */
static uint64_t key_of(struct records *records, CXCursor cursor)
{
    if (cursor.kind == CXCursor_LambdaExpr)
        return key_of_place(place_of(records, cursor));
    CXCursor parent = clang_getCursorSemanticParent(cursor);
    if (is_function(cursor) && is_closure(records, parent))
        return key_of_place(place_of(records, parent));
    uint64_t key = hash_text(take_text(clang_getCursorUSR(cursor)));
    struct file *file = place_of(records, clang_getCanonicalCursor(cursor)).file;
    if (clang_getCursorLinkage(cursor) != CXLinkage_External && file)
        key = hash_mix(key, hash_text(file->path));
    return key;
}

/* What the user wrote, for something that the compiler made from a template. */
static CXCursor pattern_of(CXCursor cursor)
{
    for (;;) {
        CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
        if (clang_Cursor_isNull(pattern) || clang_equalCursors(pattern, cursor))
            return cursor;
        /* Unlike a specialisation, an instance stands where its template does. */
        CXCursor definition = clang_getCursorDefinition(pattern);
        CXSourceLocation location = clang_getCursorLocation(cursor);
        if (!clang_equalLocations(location, clang_getCursorLocation(pattern)) &&
            !clang_equalLocations(location, clang_getCursorLocation(definition)) &&
            !clang_equalLocations(location,
                                  clang_getCursorLocation(clang_getCanonicalCursor(pattern))))
            return cursor;
        cursor = pattern;
    }
}

static const char *kind_of_routine(CXCursor cursor)
{
    switch (function_kind(cursor)) {
    case CXCursor_LambdaExpr:
        return "lambda";
    case CXCursor_Constructor:
        return "constructor";
    case CXCursor_Destructor:
        return "destructor";
    case CXCursor_CXXMethod:
    case CXCursor_ConversionFunction:
        return "method";
    default:
        return "function";
    }
}

static uint64_t class_key_of(struct records *records, CXCursor member)
{
    CXCursor parent = clang_getCursorSemanticParent(member);
    return member.kind != CXCursor_LambdaExpr && is_class(parent) ? key_of(records, parent) : 0;
}

#define ROUTINE_FORMAT "%c\t%" PRIx64 "\t%s\t%s\t%s\t%u\t%" PRIx64 "\t%s\t%s\n"

void record_routine(struct records *records, const struct routine *routine)
{
    CXCursor cursor = routine->cursor;
    bool is_local = !is_lambda(routine) && clang_getCursorLinkage(cursor) != CXLinkage_External;
    const char *flags =
        TEXT("%s%s%s%s", routine->symbol ? "" : "o", routine->is_dependent ? "t" : "",
             is_local ? "s" : "", clang_CXXMethod_isVirtual(cursor) ? "v" : "");
    unsigned end = routine->end.file == routine->name_place.file ? routine->end.line : 0;
    buffer_printf(&records->routines, ROUTINE_FORMAT, RECORD_ROUTINE, key_of(records, cursor),
                  kind_of_routine(cursor), flags, place_fields(records, routine->name_place), end,
                  class_key_of(records, cursor), field(routine->name), field(routine->untimed));
}

void record_overrides(struct records *records, CXCursor method)
{
    CXCursor *overridden;
    unsigned count;
    clang_getOverriddenCursors(method, &overridden, &count);
    for (unsigned i = 0; i < count; i++)
        add_once(records,
                 TEXT("%c\t%" PRIx64 "\t%" PRIx64 "\n", RECORD_OVERRIDE, key_of(records, method),
                      key_of(records, pattern_of(overridden[i]))));
    clang_disposeOverriddenCursors(overridden);
}

void record_block(struct records *records, CXCursor statement, const char *name,
                  const char *untimed)
{
    struct place start = expanded_place(records->unit, start_of(statement));
    add_once(records,
             TEXT(ROUTINE_FORMAT, RECORD_ROUTINE, key_of_place(start) + 1,
                  is_loop(statement) ? "loop" : "statement", "", place_fields(records, start),
                  expanded_place(records->unit, end_of(statement)).line, (uint64_t)0, field(name),
                  field(untimed)));
}

static const char *kind_of_class(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getTemplateCursorKind(cursor);
    kind = kind == CXCursor_NoDeclFound ? cursor.kind : kind;
    return kind == CXCursor_StructDecl ? "struct" : kind == CXCursor_UnionDecl ? "union" : "class";
}

#define CLASS_FORMAT "%c\t%" PRIx64 "\t%s\t%s\t%s\t%u\t%s\n"

void record_class(struct records *records, CXCursor cursor)
{
    const char *name = full_name(records->unit, cursor);
    if (!clang_isCursorDefinition(cursor) || strstr(name, "(unnamed)"))
        return;
    add_once(records,
             TEXT(CLASS_FORMAT, RECORD_CLASS, key_of(records, cursor), kind_of_class(cursor),
                  is_templated(cursor) ? "t" : "", place_fields(records, place_of(records, cursor)),
                  file_place(records->unit, end_of(cursor)).line, field(name)));
}

static enum CXChildVisitResult find_template(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    if (cursor.kind != CXCursor_TemplateRef)
        return CXChildVisit_Continue;
    *(CXCursor *)data = clang_getCursorReferenced(cursor);
    return CXChildVisit_Break;
}

void record_base(struct records *records, CXCursor base, CXCursor derived)
{
    static const char *const accesses[] = {"", "public", "protected", "private"};
    CXType type = clang_getCursorType(base);
    CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(type));
    if (!is_class(declaration))
        clang_visitChildren(base, find_template, &declaration);
    uint64_t key = is_class(declaration) ? key_of(records, pattern_of(declaration)) : 0;
    add_once(records,
             TEXT("%c\t%" PRIx64 "\t%" PRIx64 "\t%s%s\t%s\n", RECORD_BASE, key_of(records, derived),
                  key, clang_isVirtualBase(base) ? "virtual " : "",
                  accesses[clang_getCXXAccessSpecifier(base) % COUNT_OF(accesses)],
                  field(take_text(clang_getTypeSpelling(type)))));
    if (!is_templated(derived))
        record_type(records, type);
}

static void record_instance(struct records *records, CXCursor pattern, const char *name)
{
    if (is_of_user(records, pattern))
        add_once(records, TEXT("%c\t%" PRIx64 "\t%s\n", RECORD_INSTANCE, key_of(records, pattern),
                               field(name)));
}

/* Without pointers, references and arrays. */
static CXType innermost_type(CXType type)
{
    CXType inner = clang_getPointeeType(type);
    if (inner.kind == CXType_Invalid)
        inner = clang_getElementType(type);
    /* To libclang, a type that is yet to be deduced points to itself. */
    return inner.kind == CXType_Invalid || clang_equalTypes(inner, type) ? type
                                                                         : innermost_type(inner);
}

void record_type(struct records *records, CXType type)
{
    type = innermost_type(clang_getCanonicalType(type));
    CXCursor declaration = clang_getTypeDeclaration(type), pattern = pattern_of(declaration);
    if (type.kind == CXType_Record && !clang_equalCursors(pattern, declaration))
        record_instance(records, pattern,
                        take_text(clang_getTypeSpelling(clang_getCursorType(declaration))));
}

/* As in qsort(items, count, size, compare). */
static bool is_argument(struct place place)
{
    if (!place.file || expansion_end(place.file, place.offset))
        return false;
    return is_among(token_text(place.file, token_from(place.file, place.offset) + 1), ", ) ; }");
}

struct callee {
    uint64_t key; /* 0 if only its name is known */
    const char *name;
    bool is_of_library;
};

static void add_call(struct records *records, const struct routine *caller, struct callee callee,
                     const char *kind, struct place place)
{
    /* The name in a call comes by once more, as if its address were taken. */
    const char *pair = TEXT("%u calls %" PRIx64, caller->number, callee.key);
    size_t known = records->written.count;
    bool is_called = map_index(&records->written, pair, strlen(pair)) != known;
    if (is_called && same(kind, "address") &&
        (!is_argument(place) || strstr(callee.name, "operator")))
        return;
    add_once(records, TEXT("%c\t%u\t%" PRIx64 "\t%s\t%s\t%s\t%s\n", RECORD_CALL, caller->number,
                           callee.key, kind, callee.is_of_library ? "l" : "",
                           place_fields(records, place), field(callee.name)));
}

static void add_known_call(struct records *records, const struct routine *caller, CXCursor cursor,
                           const char *kind, struct place place)
{
    CXCursor pattern = pattern_of(cursor);
    struct callee callee = {key_of(records, pattern), full_name(records->unit, pattern),
                            !is_of_user(records, pattern)};
    if (is_closure(records, clang_getCursorSemanticParent(pattern)))
        callee.name = "operator()";
    else if (!caller->is_dependent && !callee.is_of_library && !clang_equalCursors(pattern, cursor))
        record_instance(records, pattern,
                        readable_name(take_text(clang_Cursor_getMangling(cursor)), &texts));
    else if (records->unit->wishes->is_cxx && !caller->is_dependent && !callee.is_of_library &&
             cursor.kind == CXCursor_FunctionDecl && !is_templated(cursor))
        /* As its timer is called, in case it is compiled some other way. */
        callee.name = readable_name(take_text(clang_Cursor_getMangling(cursor)), &texts);
    if (!caller->is_dependent && is_class(clang_getCursorSemanticParent(cursor)))
        record_type(records, clang_getCursorType(clang_getCursorSemanticParent(cursor)));
    /* The parameters of a library's routine would be most of the database. */
    if (callee.is_of_library && !strstr(callee.name, "operator"))
        callee.name = pool_copy(&texts, callee.name, strcspn(callee.name, "("));
    add_call(records, caller, callee, kind, place);
}

/* The name in a call is under its first child, behind any conversions. */
static enum CXChildVisitResult find_callee(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    if (cursor.kind == CXCursor_NamespaceRef || cursor.kind == CXCursor_TypeRef)
        return CXChildVisit_Continue;
    *(CXCursor *)data = cursor;
    if (cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr)
        clang_visitChildren(cursor, find_callee, data);
    return CXChildVisit_Break;
}

/* In a template, the callee may be open until the arguments are known. */
static void add_open_call(struct records *records, const struct routine *caller, CXCursor named,
                          struct place place)
{
    CXCursor overloads = clang_getCursorReferenced(named);
    unsigned count = clang_getNumOverloadedDecls(overloads);
    CXCursor only = clang_getOverloadedDecl(overloads, 0);
    if (count == 1 && is_function(only)) {
        add_known_call(records, caller, only, "direct", place);
        return;
    }
    const char *name = take_text(clang_getCursorSpelling(count ? overloads : named));
    struct place end = file_place(records->unit, end_of(named));
    size_t last = end.file ? token_from(end.file, end.offset) - 1 : 0;
    if (named.kind == CXCursor_MemberRefExpr && end.file && token_is(end.file, last + 1, "(") &&
        !token_is(end.file, last, ">"))
        name = token_text(end.file, last);
    if (*name)
        add_call(records, caller, (struct callee){.name = name},
                 caller->is_dependent ? "dependent" : "indirect", place);
}

void record_call(struct records *records, const struct routine *caller, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call), named = call;
    clang_visitChildren(call, find_callee, &named);
    struct place place = place_of(records, named);
    if (!is_function(callee)) {
        if (named.kind != CXCursor_CallExpr)
            add_open_call(records, caller, named, place);
        return;
    }
    if (!clang_equalCursors(clang_getCursorReferenced(named), callee))
        place = place_of(records, call);
    if (!place.file)
        place = file_place(records->unit, start_of(call));
    /* The compiler's own members have no text to lead to. */
    if (!clang_CXXMethod_isDefaulted(callee))
        add_known_call(records, caller, callee,
                       clang_Cursor_isDynamicCall(call) ? "virtual" : "direct", place);
}

void record_mention(struct records *records, const struct routine *caller, CXCursor cursor)
{
    struct place place = place_of(records, cursor);
    if (cursor.kind == CXCursor_LambdaExpr)
        add_call(records, caller, (struct callee){key_of(records, cursor), "lambda", false},
                 "lambda", place);
    else if (is_function(clang_getCursorReferenced(cursor)))
        add_known_call(records, caller, clang_getCursorReferenced(cursor), "address", place);
}

static void append_directive(struct buffer *out, const char *bytes, size_t size)
{
    struct buffer operand = {0};
    append_escaped(&operand, bytes, size);
    buffer_append_text(out, "\".ascii \\\"");
    append_escaped(out, operand.bytes, operand.size);
    buffer_append_text(out, "\\\"\\n\"\n");
    buffer_free(&operand);
}

void records_embed(const struct records *records, struct buffer *out)
{
    const char *body = TEXT("%s%s%s", buffer_text(&records->files), buffer_text(&records->routines),
                            buffer_text(&records->others));
    if (records->files.failed || records->routines.failed || records->others.failed)
        out_of_memory();
    if (!*body)
        return;
    const char *block = TEXT(SOURCE_MAGIC SOURCE_HEAD_FORMAT "%s", SOURCE_VERSION, strlen(body),
                             hash_text(body), body);
    /* One statement, which link-time optimisation cannot split. */
    buffer_append_text(out, "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                            "__asm__(\".pushsection " SOURCE_SECTION ",\\\"\\\",%progbits\\n\"\n");
    for (size_t at = 0, size = strlen(block); at < size; at += BYTES_IN_A_LINE)
        append_directive(out, block + at,
                         size - at < BYTES_IN_A_LINE ? size - at : BYTES_IN_A_LINE);
    buffer_append_text(out, "\".popsection\");\n");
}
