/* Applies the selection file and the settings' patterns to functions. */
#include <link.h>
#include <stdlib.h>

#include "lib/core/functions.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/selection.h"
#include "lib/core/threads.h"

/* profcc links the text of its selection file into the program. */
extern __attribute__((weak)) const char prof_auto_selection[];

static _Atomic bool has_left_out_any, has_kept_any;

static void read_rules(struct function_rules *rules, const struct settings *settings)
{
    if (!settings->select[0] && prof_auto_selection) {
        struct buffer text = {0};
        buffer_append_text(&text, prof_auto_selection);
        function_rules_parse(rules, "the program's own selection", &text, note);
        buffer_free(&text);
    }
    function_rules_load(rules, settings, note);
}

static int names_library(struct dl_phdr_info *module, size_t size, void *pattern)
{
    (void)size;
    return function_rule_matches(&(struct function_rule){RULE_LIBRARY, .pattern = pattern},
                                 &(struct function_facts){.library = module->dlpi_name});
}

/* Beside one library's name, "libfoo" may mean another that is not loaded. */
static void find_libraries(struct function_rules *rules)
{
    bool includes_library = false;
    for (struct function_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (rule->may_be_library && dl_iterate_phdr(names_library, rule->pattern))
            rule->subject = RULE_LIBRARY;
        includes_library |= rule->includes && rule->subject == RULE_LIBRARY;
    }
    for (struct function_rule *rule = rules->items; rule < rules->items + rules->count; rule++)
        rule->only_adds = includes_library && rule->may_be_library && rule->subject == RULE_NAME;
}

/* No lock, as the loader has its own and may be calling us. Threads that race read the same. */
const struct function_rules *function_rules(void)
{
    static const struct function_rules none, *_Atomic known;
    if (known)
        return known;
    struct aside aside = step_aside();
    const struct settings *settings = process_start() ? process_settings() : NULL;
    bool has_rules =
        settings && (settings->select[0] || settings->functions_pattern[0] || prof_auto_selection);
    struct function_rules *rules = has_rules ? calloc(1, sizeof *rules) : NULL;
    if (rules)
        read_rules(rules, settings);
    if (rules && rules->count)
        find_libraries(rules);
    const struct function_rules *first = NULL;
    if (!atomic_compare_exchange_strong(&known, &first, rules ? rules : &none) && rules) {
        function_rules_free(rules);
        free(rules);
    }
    step_back(aside);
    return known;
}

bool functions_are_filtered(void)
{
    const struct settings *settings = process_settings();
    return function_rules()->count > 0 || settings->include[0] || settings->exclude[0] ||
           settings->groups[0] || settings->trace_include[0] || settings->trace_exclude[0] ||
           settings->trace_mark[0];
}

static enum verdict judge(const struct function_facts *facts)
{
    const struct settings *settings = process_settings();
    if (selection_matches_any(settings->exclude, facts->name) ||
        (settings->include[0] && !selection_matches_any(settings->include, facts->name)))
        return VERDICT_EXCLUDED;
    return function_rules_judge(function_rules(), facts);
}

enum verdict function_judge(const struct function_facts *facts)
{
    const struct function_rules *rules = function_rules();
    for (size_t i = 0; i < rules->count; i++) {
        struct function_rule *rule = &rules->items[i];
        if (rule->includes && !rule->has_matched && function_rule_matches(rule, facts))
            rule->has_matched = true;
    }
    enum verdict verdict = judge(facts);
    STORE(*(verdict == VERDICT_EXCLUDED ? &has_left_out_any : &has_kept_any), true);
    return verdict;
}

enum choice_outcome function_choice_outcome(void)
{
    if (has_kept_any || database()->functions)
        return CHOICE_KEPT_SOME;
    return has_left_out_any ? CHOICE_KEPT_NONE : CHOICE_NEVER_MADE;
}
