#include "pprof/compare/facts.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "pprof/util/order.h"

static void add_fact(struct attributes *facts, struct map *keys, const char *key, const char *value,
                     struct pool *pool)
{
    if (map_index(keys, key, strlen(key)) == facts->pairs.count)
        LIST_APPEND(facts->pairs, (struct attribute){pool_printf(pool, "%s", key),
                                                     pool_printf(pool, "%s", value)});
}

struct attributes facts_of_run(struct study *study, struct pool *pool)
{
    struct attributes facts = {0};
    struct map keys = {0};
    const struct attributes *own = &study->run.index.facts;
    for (size_t i = 0; i < own->pairs.count; i++)
        add_fact(&facts, &keys, own->pairs.items[i].key, own->pairs.items[i].value, pool);
    add_fact(&facts, &keys, "ranks", pool_printf(pool, "%u", study->run.size), pool);
    const struct profile *first = study_next(study, &(size_t){0});
    for (size_t i = 0; first && i < first->attributes.pairs.count; i++) {
        const struct attribute *pair = &first->attributes.pairs.items[i];
        add_fact(&facts, &keys, pair->key, pair->value, pool);
    }
    if (first)
        add_fact(&facts, &keys, "host", study_host(study, first->process.host), pool);
    map_clear(&keys);
    return facts;
}

static const char *after_prefix(const char *key, const char *prefix)
{
    return strncmp(key, prefix, strlen(prefix)) == 0 ? key + strlen(prefix) : NULL;
}

const char *facts_find(const struct attributes *facts, const char *key)
{
    static const char *const prefixes[] = {"", PARAMETER_PREFIX, METADATA_PREFIX, "setting."};
    for (size_t prefix = 0; prefix < COUNT_OF(prefixes); prefix++)
        for (size_t i = 0; i < facts->pairs.count; i++) {
            const char *rest = after_prefix(facts->pairs.items[i].key, prefixes[prefix]);
            if (rest && strcmp(rest, key) == 0)
                return facts->pairs.items[i].value;
        }
    return NULL;
}

const char *parameter_name(const char *key)
{
    return after_prefix(key, PARAMETER_PREFIX);
}

static int by_key(const void *first, const void *second)
{
    return strcmp(((const struct attribute *)first)->key, ((const struct attribute *)second)->key);
}

const char *facts_parameters(const struct attributes *facts, const char *except, struct pool *pool)
{
    struct attribute *found = allocate(facts->pairs.count, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < facts->pairs.count; i++) {
        const char *name = parameter_name(facts->pairs.items[i].key);
        if (name && !(except && strcmp(name, except) == 0))
            found[count++] = (struct attribute){name, facts->pairs.items[i].value};
    }
    qsort(found, count, sizeof *found, by_key);
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = pool_printf(pool, "%s%s%s=%s", text, i ? " " : "", found[i].key, found[i].value);
    free(found);
    return text;
}

bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end > text && !end[strspn(end, " \t\r")] && isfinite(*number) && !strpbrk(text, "xX");
}

static const char *trimmed(const char *text, size_t length, struct pool *pool)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return pool_copy(pool, text, length);
}

static bool parse_condition(struct condition *condition, const char *text, const char *prefix,
                            struct pool *pool)
{
    static const char *const relations[] = {"!=", "<=", ">=", "==", "=", "<", ">", "~"};
    size_t length = strcspn(text, "!<>=~");
    for (size_t i = 0; length && i < COUNT_OF(relations); i++) {
        const char *value = after_prefix(text + length, relations[i]);
        if (value) {
            *condition = (struct condition){
                .key = pool_printf(pool, "%s%s", prefix, trimmed(text, length, pool)),
                .relation = relations[i],
                .value = trimmed(value, strlen(value), pool)};
            return true;
        }
    }
    return false;
}

bool conditions_parse(struct conditions *conditions, const struct comparison_query *query,
                      struct pool *pool, struct messages *messages)
{
    size_t plain = query->conditions.list.count;
    conditions->count = plain + query->parameters.list.count;
    conditions->items = pool_allocate(pool, conditions->count, sizeof *conditions->items);
    for (size_t i = 0; i < conditions->count; i++) {
        const char *text =
            i < plain ? query->conditions.list.items[i] : query->parameters.list.items[i - plain];
        if (!parse_condition(&conditions->items[i], text, i < plain ? "" : PARAMETER_PREFIX, pool))
            return FAIL(messages, "%s takes a name, one of = != < <= > >= ~ and a value, not '%s'",
                        i < plain ? "--where" : "--param", text);
    }
    return true;
}

/* A hash such as 1234e56 looks like a number, and a long one would equal its neighbours. */
static bool is_plain_number(const char *text, double *number)
{
    return parse_number(text, number) && fabs(*number) < 0x1p53;
}

static bool holds(const struct condition *condition, const char *value)
{
    const char *relation = condition->relation;
    if (!value)
        return *relation == '!';
    if (*relation == '~')
        return fnmatch(condition->value, value, 0) == 0;
    double a, b;
    int order = is_plain_number(value, &a) && is_plain_number(condition->value, &b)
                    ? COMPARE(a, b)
                    : strverscmp(value, condition->value);
    if (*relation == '!')
        return order != 0;
    return strchr(relation, order == 0 ? '=' : order < 0 ? '<' : '>') != NULL;
}

bool conditions_hold(struct conditions *conditions, const struct attributes *facts)
{
    bool all = true;
    for (size_t i = 0; i < conditions->count; i++) {
        struct condition *condition = &conditions->items[i];
        const char *value = facts_find(facts, condition->key);
        condition->key_was_seen |= value != NULL;
        all &= holds(condition, value);
    }
    return all;
}

void conditions_check(const struct conditions *conditions, struct messages *messages)
{
    for (size_t i = 0; i < conditions->count; i++)
        if (!conditions->items[i].key_was_seen)
            messages_add(messages, SEVERITY_HINT,
                         "no run has a fact called '%s'; `pprof info RUN` lists a run's facts",
                         conditions->items[i].key);
}
