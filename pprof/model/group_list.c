#include "pprof/model/group_list.h"

#include "lib/format/format.h"

size_t group_length(const char *groups)
{
    return (size_t)(strchrnul(groups, GROUP_SEPARATOR) - groups);
}

const char *groups_rest(const char *groups)
{
    const char *separator = strchr(groups, GROUP_SEPARATOR);
    return separator ? separator + 1 : NULL;
}

bool groups_have(const char *groups, const char *wanted)
{
    size_t length = strlen(wanted);
    for (; groups; groups = groups_rest(groups))
        if (group_length(groups) == length && strncmp(groups, wanted, length) == 0)
            return true;
    return false;
}
