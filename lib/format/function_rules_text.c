/* Reads the rules from a selection file, and from the list of --functions=PATTERN. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/compiler.h"
#include "lib/base/spelling.h"
#include "lib/base/typed_text.h"
#include "lib/format/function_rules.h"

#define LARGEST_FILE ((size_t)1 << 20)
#define MOST_RULES 10000
#define AFTER_WORD BLANKS ":="
#define EXAMPLE "as in 'exclude name tiny_*'"

static const struct {
    const char *word;
    enum rule_subject subject;
} subjects[] = {{"name", RULE_NAME},       {"names", RULE_NAME},        {"function", RULE_NAME},
                {"functions", RULE_NAME},  {"file", RULE_FILE},         {"files", RULE_FILE},
                {"library", RULE_LIBRARY}, {"libraries", RULE_LIBRARY}, {"lib", RULE_LIBRARY}};

static bool subject_named(const char *word, size_t length, enum rule_subject *subject)
{
    for (size_t i = 0; i < LENGTH_OF(subjects); i++) {
        if (strlen(subjects[i].word) == length &&
            strncasecmp(subjects[i].word, word, length) == 0) {
            *subject = subjects[i].subject;
            return true;
        }
    }
    return false;
}

static bool add_rule(struct function_rules *rules, struct function_rule rule,
                     settings_complaint *complain)
{
    struct function_rule *items = realloc(rules->items, (rules->count + 1) * sizeof *items);
    if (items)
        rules->items = items;
    if (!items || !(rule.pattern = strdup(rule.pattern))) {
        complain("memory ran out, so some rules that select functions are ignored");
        return false;
    }
    char *at = rule.subject == RULE_NAME ? strrchr(rule.pattern, '@') : NULL;
    if (at && at > rule.pattern && at[1]) {
        *at = '\0';
        rule.library = at + 1;
        rule.may_be_library = false;
    }
    items[rules->count++] = rule;
    return true;
}

static char *next_word(char **text)
{
    char *word = *text, *end = word + strcspn(word, AFTER_WORD);
    *text = end + strspn(end, AFTER_WORD);
    *end = '\0';
    return word;
}

/* Returns what is wrong, or NULL. A line without a rule leaves the pattern NULL. */
static const char *parse_line(char *text, struct function_rule *rule, const char **culprit)
{
    text = typed_text_trimmed(text);
    if (!*text || *text == '#' || *text == ';')
        return NULL;
    const char *word = *culprit = next_word(&text);
    rule->includes = strcasecmp(word, "include") == 0;
    if (!rule->includes && strcasecmp(word, "exclude") != 0) {
        size_t to_include = spelling_distance(word, "include");
        size_t to_exclude = spelling_distance(word, "exclude");
        if (to_include > 2 && to_exclude > 2)
            return "starts no rule; write include or exclude, " EXAMPLE;
        return to_include < to_exclude ? "starts no rule; did you mean 'include'?"
                                       : "starts no rule; did you mean 'exclude'?";
    }
    if (!*text)
        return "needs name, file or library and a pattern, " EXAMPLE;
    word = *culprit = next_word(&text);
    if (!subject_named(word, strlen(word), &rule->subject))
        return "stands where name, file or library belongs, " EXAMPLE;
    rule->pattern = typed_text_value(text);
    if (!rule->pattern)
        return "needs quotes that enclose the whole pattern";
    return *rule->pattern ? NULL : "needs a pattern, " EXAMPLE;
}

bool function_rules_parse(struct function_rules *rules, const char *path, struct buffer *content,
                          settings_complaint *complain)
{
    if (strlen(buffer_text(content)) != content->size) {
        complain("the selection file %s is ignored: it is UTF-16 or binary; save it as UTF-8",
                 path);
        return false;
    }
    bool valid = true;
    char *rest = content->size ? typed_text_start(content->bytes) : NULL, *line;
    for (unsigned number = 1; rest && (line = typed_text_line(&rest)); number++) {
        struct function_rule rule = {0};
        const char *culprit = "", *problem = parse_line(line, &rule, &culprit);
        if (problem) {
            complain("%s:%u: the line is ignored: '%.60s' %s", path, number, culprit, problem);
            valid = false;
        } else if (rule.pattern && rules->count >= MOST_RULES) {
            complain("%s:%u: the rest is ignored: the limit is %d rules; use wildcards", path,
                     number, MOST_RULES);
            return false;
        } else if (rule.pattern) {
            valid &= add_rule(rules, rule, complain);
        }
    }
    return valid;
}

bool function_rules_read(struct function_rules *rules, const char *path,
                         settings_complaint *complain)
{
    struct buffer content = {0};
    bool valid = buffer_append_file(&content, path, LARGEST_FILE);
    if (valid)
        valid = function_rules_parse(rules, path, &content, complain);
    else
        complain("the selection file %s is ignored: %s; name a text file of rules such as "
                 "'exclude name tiny_*', which `pprof select > FILE` writes",
                 path,
                 errno == EFBIG    ? "it is larger than the limit of 1 MiB"
                 : errno == EISDIR ? "it is a folder"
                                   : strerror(errno));
    buffer_free(&content);
    return valid;
}

/* The commas in "f(int, int)" and "Map<K, V>::*" separate nothing. */
static size_t item_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++) {
        char letter = list[length];
        bool opens = letter == '(' || (letter == '<' && strchr(list + length, '>'));
        depth += opens - (depth > 0 && (letter == ')' || letter == '>'));
    }
    return length;
}

static bool add_pattern(struct function_rules *rules, char *text, settings_complaint *complain)
{
    struct function_rule rule = {.includes = *text != '-'};
    rule.pattern = text + !rule.includes;
    size_t length = strcspn(rule.pattern, ":");
    const char *after = rule.pattern + length;
    if (*after && after[1] != ':' && subject_named(rule.pattern, length, &rule.subject)) {
        rule.pattern += length + 1;
    } else if (!strpbrk(rule.pattern, "@:(")) {
        const char *suffix = strstr(rule.pattern, ".so");
        if (suffix && strchr(".*", suffix[strlen(".so")]))
            rule.subject = RULE_LIBRARY;
        else
            rule.may_be_library = strncmp(rule.pattern + (*rule.pattern == '*'), "lib", 3) == 0;
    }
    if (*rule.pattern)
        return add_rule(rules, rule, complain);
    complain("'%s' among the functions' patterns is ignored: it needs a pattern after it", text);
    return false;
}

bool function_rules_add_patterns(struct function_rules *rules, const char *list,
                                 settings_complaint *complain)
{
    bool valid = true;
    struct buffer item = {0};
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = item_length(list);
        buffer_clear(&item);
        buffer_append(&item, list, length);
        char *text = item.size ? typed_text_trimmed(item.bytes) : NULL;
        if (text && *text)
            valid &= add_pattern(rules, text, complain);
    }
    buffer_free(&item);
    return valid;
}

bool function_rules_load(struct function_rules *rules, const struct settings *settings,
                         settings_complaint *complain)
{
    bool valid = !settings->select[0] || function_rules_read(rules, settings->select, complain);
    return function_rules_add_patterns(rules, settings->functions_pattern, complain) && valid;
}

void function_rules_free(struct function_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        free(rules->items[i].pattern);
    free(rules->items);
    *rules = (struct function_rules){0};
}
