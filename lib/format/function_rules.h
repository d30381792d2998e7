/* The selection file, which says what gets an automatic timer. docs/functions.md has its syntax. */
#ifndef FORMAT_FUNCTION_RULES_H
#define FORMAT_FUNCTION_RULES_H

#include "lib/base/settings.h"

enum rule_subject {
    RULE_NAME,
    RULE_FILE,
    RULE_LIBRARY,
};

struct function_rule {
    enum rule_subject subject;
    bool includes;
    bool may_be_library;      /* a bare pattern such as "liblammps*" */
    bool only_adds;           /* it may be meant as a library, so it leaves out no other name */
    _Atomic bool has_matched; /* in the running program, if it includes */
    char *pattern;
    const char *library; /* what followed an @ in the pattern, or NULL */
};

/* All zeros is empty. Any number of threads may ask at once. */
struct function_rules {
    struct function_rule *items;
    size_t count;
};

/* What is NULL or empty matches no rule. */
struct function_facts {
    const char *name; /* readable, as in "Grid::step(int)" */
    const char *symbol;
    const char *file;
    const char *library;
};

enum verdict {
    VERDICT_EXCLUDED, /* by a rule, or since others are included by name or file and it is not */
    VERDICT_UNMENTIONED,
    VERDICT_INCLUDED,
};

/* These add rules. What is wrong is named and skipped, and makes the result false. */
bool function_rules_read(struct function_rules *rules, const char *path,
                         settings_complaint *complain);
bool function_rules_parse(struct function_rules *rules, const char *path, struct buffer *content,
                          settings_complaint *complain);
bool function_rules_add_patterns(struct function_rules *rules, const char *list,
                                 settings_complaint *complain);

/* The settings `select` and `functions-pattern`. */
bool function_rules_load(struct function_rules *rules, const struct settings *settings,
                         settings_complaint *complain);
void function_rules_free(struct function_rules *rules);

bool function_rule_matches(const struct function_rule *rule, const struct function_facts *facts);
enum verdict function_rules_judge(const struct function_rules *rules,
                                  const struct function_facts *facts);

/* Whether it is a rule for this library, or for some names in it. */
bool function_rule_names_library(const struct function_rule *rule, const char *path);

/* By the rules that name it alone. */
enum verdict function_rules_judge_library(const struct function_rules *rules, const char *path);
bool function_rules_narrow(const struct function_rules *rules); /* some name or file is included */

/* Appends a pattern that matches this very text. */
void function_rules_quote(struct buffer *out, const char *text);

#endif
