#include "bin/rewrite/choice.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/format/function_rules.h"
#include "pprof/util/folder.h"

static struct function_rules rules;

static void ignore(const char *format, ...)
{
    (void)format;
}

void choice_load(const char *selection)
{
    if (selection)
        function_rules_read(&rules, selection, ignore);
}

/* "int Ring<int>::at(int)" becomes "Ring::at". */
static char *bare(const char *name)
{
    char *result = pool_allocate(&texts, strlen(name) + 1, 1), *end = result;
    for (int depth = 0; *name && (depth || *name != '('); name++) {
        depth += *name == '<';
        if (!depth && *name == ' ')
            end = result;
        else if (!depth)
            *end++ = *name;
        depth -= depth && *name == '>';
    }
    *end = '\0';
    return result;
}

/* The names of a template's instances are known only while the program runs, which judges them. */
static bool may_match_an_instance(struct function_rule rule, const struct routine *routine)
{
    if (rule.subject != RULE_NAME)
        return false;
    if (strpbrk(rule.pattern, "{$") || after(rule.pattern, "_Z"))
        return true;
    rule.pattern = bare(rule.pattern);
    return function_rule_matches(&rule, &(struct function_facts){.name = bare(routine->name)});
}

static bool matches(const struct function_rule *rule, const struct routine *routine)
{
    const struct file *file = routine->name_place.file;
    struct function_facts facts = {routine->name, routine->symbol, file->path, NULL};
    return function_rule_matches(rule, &facts) ||
           function_rule_matches(rule, &(struct function_facts){.file = file->spelling});
}

bool wants_routine(const struct routine *routine)
{
    bool is_included = !function_rules_narrow(&rules);
    for (size_t i = 0; i < rules.count; i++) {
        const struct function_rule *rule = &rules.items[i];
        if (!rule->includes && matches(rule, routine))
            return false;
        if (rule->includes)
            is_included |= matches(rule, routine) ||
                           (!routine->symbol && may_match_an_instance(*rule, routine));
    }
    return is_included;
}

bool wants_loops_of(const struct wishes *wishes, const struct routine *routine)
{
    for (size_t i = 0; i < wishes->loops.count; i++) {
        struct function_rule rule = {.subject = RULE_NAME,
                                     .pattern = (char *)wishes->loops.items[i]};
        if (same(rule.pattern, "*")
                ? routine->is_selected
                : matches(&rule, routine) || (routine->is_dependent && !is_lambda(routine) &&
                                              may_match_an_instance(rule, routine)))
            return true;
    }
    return false;
}

unsigned chosen_line(const char *statement, const struct file *file)
{
    const char *colon = strrchr(statement, ':');
    const char *name = pool_copy(&texts, statement, (size_t)(colon - statement));
    char real[PATH_MAX];
    bool is_meant = has_suffix(file->path, TEXT("/%s", name)) ||
                    (realpath(name, real) && same(real, file->path));
    return is_meant ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
}

bool wants_statement_at(const struct wishes *wishes, struct place place)
{
    for (size_t i = 0; place.file && i < wishes->statements.count; i++) {
        const char *statement = wishes->statements.items[i];
        if (strtoul(strrchr(statement, ':') + 1, NULL, 10) == place.line &&
            chosen_line(statement, place.file))
            return true;
    }
    return false;
}
