#include "pprof/analysis/group_filter.h"

#include "pprof/model/group_list.h"

static const char *group_in(const char *entry)
{
    return entry + (*entry == '-');
}

bool group_filter_keeps(const struct study *study, uint32_t name)
{
    const struct words *entries = &study->query->groups;
    bool any_wanted = false, wanted = false;
    for (size_t i = 0; i < entries->list.count; i++) {
        const char *entry = entries->list.items[i];
        bool is_member = groups_have(study_name(study, name)->group, group_in(entry));
        if (*entry == '-' && is_member)
            return false;
        any_wanted |= *entry != '-';
        wanted |= is_member;
    }
    return wanted || !any_wanted;
}

static void check_group(struct study *study, const char *group)
{
    struct suggestion suggestion = {.word = group};
    for (size_t i = 0; i < study->run.catalog.names.count; i++) {
        const char *groups = study_name(study, i)->group;
        if (groups_have(groups, group))
            return;
        for (; groups; groups = groups_rest(groups))
            suggestion_consider(&suggestion, pool_copy(&study->pool, groups, group_length(groups)));
    }
    messages_add(study->messages, SEVERITY_WARNING, "no timer is in group '%s'; %s", group,
                 suggestion.best ? pool_printf(&study->pool, "did you mean '%s'?", suggestion.best)
                                 : "`pprof groups` lists the groups");
}

void group_filter_check(struct study *study)
{
    const struct words *entries = &study->query->groups;
    for (size_t i = 0; i < entries->list.count; i++)
        check_group(study, group_in(entries->list.items[i]));
}
