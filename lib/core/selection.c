#include "lib/core/selection.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/format/format.h"
#include "lib/format/groups.h"

#define OFF_HASHES 256

_Atomic bool selection_hides_timers;

/* Recursive, for a signal handler that interrupts us and calls exit. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct arena arena;
static struct rule *_Atomic switches;

bool selection_matches_any(const char *patterns, const char *name)
{
    char pattern[sizeof((struct settings *)0)->include];
    for (struct item item; next_item(&patterns, ",", &item);) {
        *(char *)mempcpy(pattern, item.start, item.length) = '\0';
        if (pattern_matches(pattern, name))
            return true;
    }
    return false;
}

static void append_groups(struct buffer *all, const char *name, const char *groups)
{
    if (groups_begin(all, groups))
        for (const struct rule *rule = database()->assignments; rule; rule = rule->next)
            groups_add_if_matching(all, name, rule->subject, rule->groups);
    groups_end(all, groups);
}

static const struct rule *switch_for(const struct rule *rule, struct item group)
{
    while (rule && !has_group(rule->subject, group))
        rule = rule->next;
    return rule;
}

/* One group that is off turns the timer off. If the settings name any to measure, it needs one. */
static bool groups_are_on(const char *groups, const char *list, const struct rule *rules)
{
    bool is_wanted = false, needs_wanting = false;
    for (const struct rule *rule = rules; rule; rule = rule->next) {
        if (!has_group(groups, (struct item){rule->subject, strlen(rule->subject)}))
            continue;
        if (!rule->on)
            return false;
        is_wanted = true;
    }
    for (struct item item; next_item(&list, ",", &item);) {
        bool leaves_out = *item.start == '-';
        struct item group = {item.start + leaves_out, item.length - leaves_out};
        needs_wanting |= !leaves_out;
        if (!has_group(groups, group) || switch_for(rules, group))
            continue;
        if (leaves_out)
            return false;
        is_wanted = true;
    }
    return is_wanted || !needs_wanting;
}

static bool passes(struct filter filter, const struct rule *rules, const char *name,
                   const char *groups)
{
    if (selection_matches_any(filter.exclude, name) ||
        (filter.include[0] && !selection_matches_any(filter.include, name)))
        return false;
    if (!filter.groups[0] && !rules)
        return true;
    struct buffer all = {0};
    pthread_mutex_lock(&lock);
    append_groups(&all, name, groups);
    bool on = groups_are_on(buffer_text(&all), filter.groups, rules);
    pthread_mutex_unlock(&lock);
    buffer_free(&all);
    return on;
}

bool selection_passes(struct filter filter, const struct name *name)
{
    return passes(filter, NULL, name->text, name->group);
}

static bool is_on(const char *name, const char *groups)
{
    const struct settings *settings = process_settings();
    return passes((struct filter){settings->groups, settings->include, settings->exclude}, switches,
                  name, groups);
}

bool selection_is_off(struct thread *thread, const char *name, uint64_t name_hash,
                      const char *groups)
{
    if (!LOAD(selection_hides_timers))
        return false;
    name_hash = hash_mix(name_hash, hash_text(groups));
    if (thread->off_hashes && thread->off_hashes[name_hash % OFF_HASHES] == name_hash)
        return true;
    struct aside aside = step_aside();
    bool off = !is_on(name, groups);
    if (off && !thread->off_hashes)
        thread->off_hashes = arena_allocate(&thread->arena, OFF_HASHES * sizeof(uint64_t));
    if (off && thread->off_hashes)
        thread->off_hashes[name_hash % OFF_HASHES] = name_hash;
    step_back(aside);
    return off;
}

void selection_catch_up(struct thread *thread)
{
    thread->detour &= ~(unsigned)DETOUR_SELECTION;
    selection_forget_off_names(thread);
    if (thread->off_hashes)
        memset(thread->off_hashes, 0, OFF_HASHES * sizeof(uint64_t));
    for (struct node *node = thread->root; node; node = node->next)
        if (node->kind != NODE_BUILT_IN)
            node->key = is_on(node->text, node->name->group) && !node->skipped_starts
                            ? node->own_key
                            : &no_node;
}

static void announce_change(bool may_hide)
{
    if (may_hide)
        selection_hides_timers = true;
    if (selection_hides_timers)
        threads_set_detour(DETOUR_SELECTION, true);
}

void selection_configure(const struct settings *settings)
{
    announce_change(settings->groups[0] || settings->include[0] || settings->exclude[0]);
}

/* Returns whether anything changed; programs repeat these calls in loops. */
static bool set_rule(struct rule *_Atomic *list, struct rule wanted)
{
    pthread_mutex_lock(&lock);
    while (*list && ((wanted.groups ? strcmp : strcasecmp)((*list)->subject, wanted.subject) != 0 ||
                     (wanted.groups && strcmp((*list)->groups, wanted.groups) != 0)))
        list = &(*list)->next;
    bool changed = !*list || (*list)->on != wanted.on;
    if (*list) {
        (*list)->on = wanted.on;
    } else {
        struct rule *rule = arena_allocate(&arena, sizeof *rule);
        wanted.subject = arena_copy_text(&arena, wanted.subject);
        wanted.groups = arena_copy_text(&arena, wanted.groups ? wanted.groups : "");
        if (rule && wanted.subject && wanted.groups) {
            *rule = wanted;
            *list = rule;
        } else {
            note_out_of_memory();
        }
    }
    pthread_mutex_unlock(&lock);
    return changed;
}

void selection_assign(const char *pattern, const char *groups)
{
    if (set_rule(&database()->assignments, (struct rule){.subject = pattern, .groups = groups}))
        announce_change(false);
}

void selection_switch(const char *group, bool on)
{
    if (set_rule(&switches, (struct rule){.subject = group, .on = on}))
        announce_change(!on);
}
