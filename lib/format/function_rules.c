/* What the rules mean. */
#include "lib/format/function_rules.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/format/groups.h"

static bool matches_part(const char *pattern, const char *start, const char *end)
{
    struct buffer part = {0};
    buffer_append(&part, start, (size_t)(end - start));
    bool matches = pattern_matches(pattern, buffer_text(&part));
    buffer_free(&part);
    return matches;
}

/* Where the bracket that closes just before `end` opens; `end` if there is none. */
static const char *opening_of(const char *name, const char *end, char opening, char closing)
{
    size_t depth = 0;
    for (const char *at = end; at > name && end[-1] == closing;) {
        depth += *--at == closing;
        if (*at == opening && --depth == 0)
            return at;
    }
    return end;
}

/* A template's signature starts with its result type. */
static const char *after_result_type(const char *name, const char *end)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; at < end && strncmp(at, "operator", strlen("operator")) != 0;
         at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (*at == ' ' && depth == 0)
            start = at + 1;
    }
    return start;
}

/* "int ns::twice<int>(int)" also answers to "ns::twice<int>(int)", "ns::twice<int>" and
 * "ns::twice"; Fortran's "relax_" and the piece "relax.part.0" to "relax". */
static bool name_matches(const char *pattern, const char *name)
{
    if (pattern_matches(pattern, name))
        return true;
    const char *whole_end = name + strlen(name), *closing = strrchr(name, ')');
    if (!closing) {
        const char *end = strchrnul(name + 1, '.');
        return (end < whole_end && matches_part(pattern, name, end)) ||
               (end[-1] == '_' && matches_part(pattern, name, end - 1));
    }
    const char *end = opening_of(name, closing + 1, '(', ')');
    const char *start = after_result_type(name, end), *bare_end = opening_of(start, end, '<', '>');
    return (start > name && pattern_matches(pattern, start)) || matches_part(pattern, start, end) ||
           (bare_end < end && matches_part(pattern, start, bare_end));
}

/* Compilers record paths from different folders, so any tail will do; so will a folder. */
static bool file_matches(const char *pattern, const char *path)
{
    while (strncmp(pattern, "./", 2) == 0)
        pattern += 2;
    char folder[PATH_MAX];
    size_t length = strlen(pattern);
    snprintf(folder, sizeof folder, "%s%s", pattern,
             length && pattern[length - 1] == '/' ? "*" : "/*");
    for (const char *tail = path;; tail++) {
        if (pattern_matches(pattern, tail) || pattern_matches(folder, tail))
            return true;
        if (!(tail = strchr(tail, '/')))
            return false;
    }
}

/* "/usr/lib/libfoo.so.1" also answers to "libfoo.so.1", "libfoo.so", "libfoo" and "foo". */
static bool library_matches(const char *pattern, const char *path)
{
    const char *name = base_name(path), *suffix = strstr(name, ".so");
    if (strchr(pattern, '/'))
        return file_matches(pattern, path);
    return pattern_matches(pattern, name) ||
           (suffix && (matches_part(pattern, name, suffix + strlen(".so")) ||
                       matches_part(pattern, name, suffix) ||
                       (strncmp(name, "lib", strlen("lib")) == 0 &&
                        matches_part(pattern, name + strlen("lib"), suffix))));
}

static bool is_given(const char *text)
{
    return text && *text;
}

/* Where " [a.c]" starts in the name of a static function that has namesakes; or NULL. */
static const char *origin_in(const char *text)
{
    const char *bracket = strrchr(text, '[');
    return bracket && bracket > text && bracket[-1] == ' ' && text[strlen(text) - 1] == ']'
               ? bracket - 1
               : NULL;
}

static bool namesake_matches(const char *pattern, const struct function_facts *facts)
{
    const char *origin = origin_in(pattern);
    if (!origin || !is_given(facts->name) || !is_given(facts->file))
        return false;
    struct buffer name = {0}, file = {0};
    buffer_append(&name, pattern, (size_t)(origin - pattern));
    buffer_append(&file, origin + strlen(" ["), strlen(origin) - strlen(" []"));
    bool matches = name_matches(buffer_text(&name), facts->name) &&
                   file_matches(buffer_text(&file), facts->file);
    buffer_free(&name);
    buffer_free(&file);
    return matches;
}

bool function_rule_matches(const struct function_rule *rule, const struct function_facts *facts)
{
    if (rule->subject == RULE_FILE)
        return is_given(facts->file) && file_matches(rule->pattern, facts->file);
    if (rule->subject == RULE_LIBRARY)
        return is_given(facts->library) && library_matches(rule->pattern, facts->library);
    /* A compiler does not know the library yet, and must keep all that may be wanted. */
    if (rule->library && !(is_given(facts->library) ? library_matches(rule->library, facts->library)
                                                    : rule->includes))
        return false;
    /* With wildcards, a mangled symbol would match by accident. */
    return (is_given(facts->name) && name_matches(rule->pattern, facts->name)) ||
           (is_given(facts->symbol) && strcmp(rule->pattern, facts->symbol) == 0) ||
           namesake_matches(rule->pattern, facts);
}

bool function_rules_narrow(const struct function_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].includes && rules->items[i].subject != RULE_LIBRARY &&
            !rules->items[i].only_adds)
            return true;
    return false;
}

enum verdict function_rules_judge(const struct function_rules *rules,
                                  const struct function_facts *facts)
{
    enum verdict verdict = function_rules_narrow(rules) ? VERDICT_EXCLUDED : VERDICT_UNMENTIONED;
    for (size_t i = 0; i < rules->count; i++) {
        if (!function_rule_matches(&rules->items[i], facts))
            continue;
        if (!rules->items[i].includes)
            return VERDICT_EXCLUDED;
        verdict = VERDICT_INCLUDED;
    }
    return verdict;
}

bool function_rule_names_library(const struct function_rule *rule, const char *path)
{
    const char *pattern = rule->subject == RULE_LIBRARY ? rule->pattern : rule->library;
    return pattern && is_given(path) && library_matches(pattern, path);
}

enum verdict function_rules_judge_library(const struct function_rules *rules, const char *path)
{
    enum verdict verdict = VERDICT_UNMENTIONED;
    for (size_t i = 0; i < rules->count; i++) {
        const struct function_rule *rule = &rules->items[i];
        if (!function_rule_names_library(rule, path))
            continue;
        if (rule->includes)
            verdict = VERDICT_INCLUDED;
        else if (rule->subject == RULE_LIBRARY)
            return VERDICT_EXCLUDED;
    }
    return verdict;
}

void function_rules_quote(struct buffer *out, const char *text)
{
    const char *origin = origin_in(text);
    for (const char *at = text; *at; at++) {
        if (origin && at == origin + 1) {
            buffer_append_text(out, "[");
            continue;
        }
        bool is_unwritable = (unsigned char)*at < ' ' || *at == '@';
        if (strchr("*?[\\\"'", *at) || (*at == '#' && (at == text || at[-1] == ' ')))
            buffer_append_text(out, "\\");
        buffer_append(out, is_unwritable ? "?" : at, 1);
    }
}
