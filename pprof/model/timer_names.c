#include "pprof/model/timer_names.h"

#include <ctype.h>
#include <string.h>

#include "pprof/symbols/spellings.h"

#define TYPE_NAME_LEAD "typeinfo name for "

bool timer_name_may_change(struct cursor text, enum name_style style)
{
    return style != NAMES_FULL || (cursor_left(&text) > 2 && memcmp(text.at, "_Z", 2) == 0);
}

static const char *demangled(const char *name, struct pool *pool)
{
    if (!is_mangled(name))
        return name;
    /* A method may follow, or a piece such as ".part.0", or the file of a static function. */
    size_t length = strcspn(name, ":. ");
    bool method = name[length] == ':';
    const char *readable = readable_name(pool_copy(pool, name, length), pool);
    if (is_mangled(readable))
        return name;
    if (method && strncmp(readable, TYPE_NAME_LEAD, strlen(TYPE_NAME_LEAD)) == 0)
        readable += strlen(TYPE_NAME_LEAD);
    return pool_printf(pool, "%s%s", readable, name + length);
}

/* Where the bracket that closes at `end` - 1 opens; `end` if there is none. */
static size_t opening_of(const char *name, size_t end, char opening, char closing)
{
    size_t depth = 0;
    for (size_t at = end; at-- > 0 && name[end - 1] == closing;) {
        depth += name[at] == closing;
        if (name[at] == opening && --depth == 0)
            return at;
    }
    return end;
}

static size_t without_qualifiers(const char *name, size_t end)
{
    static const char *const qualifiers[] = {"&", " ", "volatile", "const"};
    for (size_t i = 0; i < COUNT_OF(qualifiers);) {
        size_t length = strlen(qualifiers[i]);
        bool found = end > length && strncmp(name + end - length, qualifiers[i], length) == 0;
        end -= found ? length : 0;
        i = found ? 0 : i + 1;
    }
    return end;
}

static bool starts_operator(const char *text)
{
    size_t length = strlen("operator");
    return strncmp(text, "operator", length) == 0 && !isalnum((unsigned char)text[length]) &&
           text[length] != '_';
}

/* The qualified name in "result name", where an operator's own brackets are not brackets. */
static const char *qualified_name(const char *head, bool with_arguments, struct pool *pool)
{
    char *name = pool_allocate(pool, strlen(head) + 1, 1), *end = name;
    for (int angles = 0, parentheses = 0; *head; head++) {
        bool outside = angles == 0 && parentheses == 0;
        if (outside && starts_operator(head) && (end == name || end[-1] == ':')) {
            end = stpcpy(end, head);
            break;
        }
        bool in_arguments = angles > 0 || (outside && *head == '<');
        parentheses += (*head == '(') - (*head == ')');
        if (parentheses == 0)
            angles += (*head == '<') - (*head == '>');
        if (outside && strchr(" *&", *head))
            end = name;
        else if (with_arguments || !in_arguments)
            *end++ = *head;
    }
    *end = '\0';
    return name;
}

/* For a name with no signature, such as "Ring<int>::area". Other text stays as it is. */
static const char *merged_method(const char *name, size_t suffix, struct pool *pool)
{
    while (suffix > 0 && name[suffix - 1] == ' ')
        suffix--;
    const char *head = pool_copy(pool, name, suffix);
    if (!strstr(head, ">::") || strcmp(qualified_name(head, true, pool), head) != 0)
        return name;
    return pool_printf(pool, "%s%s", qualified_name(head, false, pool), name + suffix);
}

/* The length of the enclosing function, as gcc or clang spell it, in a lambda's name; or 0. */
static size_t before_lambda(const char *name)
{
    static const char *const marks[] = {"::<lambda(", "::(anonymous class)::operator()("};
    int depth = 0;
    for (const char *at = name; *at && depth >= 0; at++) {
        for (size_t i = 0; depth == 0 && i < COUNT_OF(marks); i++)
            if (strncmp(at, marks[i], strlen(marks[i])) == 0)
                return (size_t)(at - name);
        depth += (strchr("<([", *at) != NULL) - (strchr(">)]", *at) != NULL);
    }
    return 0;
}

const char *timer_name_shown(const char *name, enum name_style style, struct pool *pool)
{
    name = demangled(name, pool);
    if (style == NAMES_FULL)
        return name;
    size_t enclosing = style == NAMES_MERGED ? before_lambda(name) : 0;
    if (enclosing)
        return pool_printf(pool, "%s::<lambda>",
                           timer_name_shown(pool_copy(pool, name, enclosing), style, pool));

    /* A signature may end in the template's arguments: "void f(T) const [with T = int]". */
    size_t arguments = opening_of(name, strlen(name), '[', ']');
    size_t end = without_qualifiers(name, arguments);
    size_t parameters = opening_of(name, end, '(', ')');
    if (parameters == 0 || parameters == end || name[parameters - 1] == ' ')
        return style == NAMES_MERGED ? merged_method(name, arguments, pool) : name;
    const char *shown =
        qualified_name(pool_copy(pool, name, parameters), style == NAMES_SHORT, pool);
    if (!*shown)
        return name;
    if (style == NAMES_MERGED || !name[arguments])
        return shown;
    const char *list = name + arguments + 1;
    return pool_printf(pool, "%s [%s", shown, list + (strncmp(list, "with ", 5) == 0 ? 5 : 0));
}
