/* Lists of groups, and how a timer's own follow from the patterns that it matches. */
#ifndef FORMAT_GROUPS_H
#define FORMAT_GROUPS_H

#include "lib/base/buffer.h"

struct item {
    const char *start;
    size_t length;
};

/* Steps through a list, without blanks around its items. */
bool next_item(const char **list, const char *separators, struct item *item);
bool has_group(const char *groups, struct item wanted);
bool pattern_matches(const char *pattern, const char *name);

/* These build a timer's groups in `all`, from those that it starts out with. The first returns
 * whether patterns can add any. */
bool groups_begin(struct buffer *all, const char *initial);
void groups_add_if_matching(struct buffer *all, const char *name, const char *pattern,
                            const char *groups);
void groups_end(struct buffer *all, const char *initial);

#endif
