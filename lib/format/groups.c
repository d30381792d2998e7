#include "lib/format/groups.h"

#include <fnmatch.h>
#include <strings.h>

#include "lib/format/format.h"

#define SEPARATORS ",|"

bool next_item(const char **list, const char *separators, struct item *item)
{
    while (**list && (**list == ' ' || strchr(separators, **list)))
        ++*list;
    *item = (struct item){*list, strcspn(*list, separators)};
    *list += item->length;
    while (item->length > 0 && item->start[item->length - 1] == ' ')
        item->length--;
    return item->length > 0;
}

bool has_group(const char *groups, struct item wanted)
{
    for (struct item group; next_item(&groups, SEPARATORS, &group);)
        if (group.length == wanted.length &&
            strncasecmp(group.start, wanted.start, group.length) == 0)
            return true;
    return false;
}

/* Brackets are common in C++ names, so a pattern that is the very name matches too. */
bool pattern_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

bool groups_begin(struct buffer *all, const char *initial)
{
    if (strcmp(initial, GROUP_USER) != 0)
        buffer_append_text(all, initial);
    return strcmp(initial, GROUP_MPI) != 0 && strcmp(initial, GROUP_DEFAULT) != 0;
}

void groups_add_if_matching(struct buffer *all, const char *name, const char *pattern,
                            const char *groups)
{
    if (!pattern_matches(pattern, name))
        return;
    for (struct item group; next_item(&groups, SEPARATORS, &group);) {
        if (has_group(buffer_text(all), group))
            continue;
        buffer_append(all, (char[]){GROUP_SEPARATOR}, all->size > 0);
        buffer_append(all, group.start, group.length);
    }
}

void groups_end(struct buffer *all, const char *initial)
{
    if (all->size == 0)
        buffer_append_text(all, initial);
}
