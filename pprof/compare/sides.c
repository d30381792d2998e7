/* Which runs and ranks the words after `pprof diff` mean. */
#include <stdlib.h>

#include "pprof/compare/diff.h"
#include "pprof/compare/visit.h"
#include "pprof/util/folder.h"

#define DIVIDER "vs"

struct mention {
    struct words paths, ranks;
};

static void add_word(struct mention *mention, const char *word, struct messages *messages)
{
    if (!*word || word[strspn(word, "0123456789")]) {
        LIST_APPEND(mention->paths.list, word);
        return;
    }
    if (is_folder(word))
        messages_add(messages, SEVERITY_HINT, "'%s' is taken as a rank; write ./%s for the folder",
                     word, word);
    LIST_APPEND(mention->ranks.list, word);
}

static void move_last(struct words *from, struct words *to)
{
    LIST_APPEND(to->list, from->list.items[--from->list.count]);
}

static void copy_if_none(struct words *to, const struct words *from)
{
    for (size_t i = 0, count = to->list.count ? 0 : from->list.count; i < count; i++)
        LIST_APPEND(to->list, from->list.items[i]);
}

static bool take_two_newest(struct mention mentions[2], struct pool *pool,
                            struct messages *messages)
{
    struct words *paths = &mentions[0].paths, runs = {0};
    const char *folder = paths->list.count ? paths->list.items[0] : ".";
    bool found = runs_add_all(&runs, folder, pool, messages) &&
                 (runs.list.count > 1 ||
                  FAIL(messages,
                       "%s is only one run; name two, as in `pprof diff OLD NEW`, or two ranks, as "
                       "in `pprof diff RUN 0 1`",
                       runs.list.items[0]));
    paths->list.count = 0;
    if (found) {
        move_last(&runs, &mentions[1].paths);
        move_last(&runs, paths);
    }
    free(runs.list.items);
    return found;
}

/* Shares out words that had no divider between them. */
static bool divide(struct mention mentions[2], struct pool *pool, struct messages *messages)
{
    size_t paths = mentions[0].paths.list.count;
    if (paths > 2)
        return FAIL(messages,
                    "diff has two sides, and was given %zu runs; put `" DIVIDER
                    "` between the sides, as in `pprof diff old/*.prof " DIVIDER " new/*.prof`",
                    paths);
    if (paths < 2 && mentions[0].ranks.list.count == 2) {
        move_last(&mentions[0].ranks, &mentions[1].ranks);
        return true;
    }
    copy_if_none(&mentions[1].ranks, &mentions[0].ranks);
    if (paths < 2)
        return take_two_newest(mentions, pool, messages);
    move_last(&mentions[0].paths, &mentions[1].paths);
    return true;
}

static bool find_side(struct side *side, const struct mention *mention, const struct query *query,
                      struct pool *pool, struct messages *messages)
{
    for (size_t i = 0; i < mention->ranks.list.count; i++)
        if (!rank_set_parse(&side->ranks, mention->ranks.list.items[i]))
            return FAIL(messages, "there is no rank %s", mention->ranks.list.items[i]);
    for (size_t i = 0; i == 0 || i < mention->paths.list.count; i++)
        if (!runs_add(&side->folders,
                      mention->paths.list.count ? mention->paths.list.items[i] : ".",
                      query->comparison.all_runs, pool, messages))
            return false;
    runs_drop_repeats(&side->folders, messages);
    return true;
}

static bool is_empty(const struct mention *mention)
{
    return mention->paths.list.count + mention->ranks.list.count == 0;
}

bool sides_parse(struct side sides[2], const struct words *words, const struct query *query,
                 struct pool *pool, struct messages *messages)
{
    struct mention mentions[2] = {0};
    size_t dividers = 0;
    for (size_t i = 0; i < words->list.count; i++) {
        if (strcmp(words->list.items[i], DIVIDER) == 0)
            dividers++;
        else
            add_word(&mentions[dividers > 0], words->list.items[i], messages);
    }
    bool valid = true;
    if (dividers == 0)
        valid = divide(mentions, pool, messages);
    else if (dividers > 1 || is_empty(&mentions[0]) || is_empty(&mentions[1]))
        valid = FAIL(messages, "`" DIVIDER "` stands once, with runs or ranks on each side of it");
    copy_if_none(&mentions[1].paths, &mentions[0].paths);
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (struct side){0};
        valid = valid && find_side(&sides[i], &mentions[i], query, pool, messages);
        free(mentions[i].paths.list.items);
        free(mentions[i].ranks.list.items);
    }
    return valid;
}

void sides_free(struct side sides[2])
{
    for (size_t i = 0; i < 2; i++) {
        free(sides[i].folders.list.items);
        rank_set_free(&sides[i].ranks);
    }
}
