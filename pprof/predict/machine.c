/* The keys that describe a machine. */
#include "pprof/predict/machine.h"

#include <ctype.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/spelling.h"
#include "lib/base/typed_text.h"

const char *const family_names[FAMILY_COUNT] = {
    "barrier", "bcast",     "reduce",   "allreduce",      "scan",    "gather",
    "scatter", "allgather", "alltoall", "reduce_scatter", "neighbor"};
const char *const reach_names[REACH_COUNT] = {"inside", "between"};
const char *const growth_names[GROWTH_COUNT] = {"", "none", "constant", "log", "linear"};

struct assignment {
    struct machine_description *machine;
    const struct key *key;
    size_t part; /* a reach or a family */
    char *value; /* a copy */
    struct pool *pool;
};

struct key {
    const char *name;
    bool (*set)(const struct assignment *assignment);
    enum measure measure;
    size_t offset;
    const char *const *parts; /* that may follow a dot; without one, all are meant */
    size_t part_count;
    const char *expected; /* NULL if it takes an amount */
};

static void *field_of(const struct assignment *assignment)
{
    return (char *)assignment->machine + assignment->key->offset;
}

static bool set_amount(const struct assignment *assignment)
{
    struct optional_real *field = field_of(assignment);
    field->given = amount_parse(assignment->key->measure, assignment->value, &field->value);
    field->value *= assignment->key->measure == MEASURE_TIME ? 1e9 : 1;
    return field->given;
}

static bool set_latency(const struct assignment *assignment)
{
    struct link_description *link = &assignment->machine->links[assignment->part];
    link->has_latency = amount_parse(MEASURE_TIME, assignment->value, &link->terms.latency);
    link->terms.latency *= 1e9;
    return link->has_latency;
}

/* As in "2GB/s, 8GB/s from 64KiB". */
static bool set_bandwidth(const struct assignment *assignment)
{
    static const char from[] = " from ";
    struct link_description *link = &assignment->machine->links[assignment->part];
    char *rest = assignment->value;
    double last_size = -1;
    for (char *item; (item = strsep(&rest, ","));) {
        char *size_text = strcasestr(item, from);
        double size = 0, bandwidth;
        if (size_text) {
            *size_text = '\0';
            if (!amount_parse(MEASURE_SIZE, typed_text_trimmed(size_text + strlen(from)), &size))
                return false;
        }
        if (!amount_parse(MEASURE_BANDWIDTH, typed_text_trimmed(item), &bandwidth) ||
            size <= last_size || isinf(size) || (size > 0 && last_size < 0))
            return false;
        for (unsigned bits = length_class((uint64_t)size); bits < LENGTH_CLASSES; bits++)
            link->terms.per_byte[bits] = 1e9 / bandwidth;
        last_size = size;
    }
    return link->has_bandwidth = true;
}

static bool set_eager_limit(const struct assignment *assignment)
{
    struct link_description *link = &assignment->machine->links[assignment->part];
    double bytes;
    if (!amount_parse(MEASURE_SIZE, assignment->value, &bytes))
        return false;
    link->terms.eager_limit = isinf(bytes) ? UINT64_MAX : (uint64_t)bytes;
    return link->has_eager_limit = true;
}

/* As in "log" or "2 log". */
static bool set_collective(const struct assignment *assignment)
{
    char *value = assignment->value, *word = value + strlen(value);
    while (word > value && isalpha((unsigned char)word[-1]))
        word--;
    struct collective_model model = {.factor = 1};
    for (enum growth growth = GROWTH_NONE; growth < GROWTH_COUNT; growth++)
        if (strcasecmp(word, growth_names[growth]) == 0)
            model.growth = growth;
    while (word > value && strchr("*" BLANKS, word[-1]))
        word--;
    *word = '\0';
    if (!model.growth || (*value && !amount_parse(MEASURE_FACTOR, value, &model.factor)))
        return false;
    assignment->machine->collectives[assignment->part] = model;
    return true;
}

static bool set_placement(const struct assignment *assignment)
{
    struct machine_description *machine = assignment->machine;
    char *rest = assignment->value;
    machine->placement = strcasecmp(rest, "block") == 0    ? PLACEMENT_BLOCK
                         : strcasecmp(rest, "cyclic") == 0 ? PLACEMENT_CYCLIC
                                                           : PLACEMENT_LISTED;
    if (machine->placement != PLACEMENT_LISTED)
        return true;
    uint32_t *hosts = pool_allocate(assignment->pool, strlen(rest) / 2 + 1, sizeof *hosts);
    machine->hosts = hosts;
    machine->host_count = 0;
    for (char *item; (item = strsep(&rest, ",;" BLANKS));) {
        if (item[strspn(item, "0123456789")] || strlen(item) > 9)
            return false;
        if (*item)
            hosts[machine->host_count++] = (uint32_t)strtoul(item, NULL, 10);
    }
    return machine->host_count > 0;
}

static bool set_choice(const struct assignment *assignment)
{
    static const char *const words[] = {"keep", "drop", "on",    "off", "yes",
                                        "no",   "true", "false", "1",   "0"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(assignment->value, words[i]) == 0) {
            *(enum choice *)field_of(assignment) = i % 2 ? CHOICE_DROP : CHOICE_KEEP;
            return true;
        }
    }
    return false;
}

#define FIELD_AT(field) .offset = offsetof(struct machine_description, field)
#define FOR_EACH_REACH .parts = reach_names, .part_count = REACH_COUNT

static const struct key keys[] = {
    {"cpu-speed", set_amount, MEASURE_SPEED, FIELD_AT(cpu_speed)},
    {"latency", set_latency, MEASURE_TIME, FOR_EACH_REACH},
    {"bandwidth", set_bandwidth, MEASURE_BANDWIDTH, FOR_EACH_REACH},
    {"eager-limit", set_eager_limit, MEASURE_SIZE, FOR_EACH_REACH},
    {"overhead", set_amount, MEASURE_TIME, FIELD_AT(overhead)},
    {"rank-links", set_amount, MEASURE_LANES, FIELD_AT(rank_links)},
    {"host-links", set_amount, MEASURE_LANES, FIELD_AT(host_links)},
    {"buses", set_amount, MEASURE_LANES, FIELD_AT(buses)},
    {"ranks-per-host", set_amount, MEASURE_COUNT, FIELD_AT(ranks_per_host)},
    {"placement", set_placement, .expected = "block, cyclic, or each rank's host, as in 0,0,1,1"},
    {"collective", set_collective, .parts = family_names, .part_count = FAMILY_COUNT,
     .expected = "none, constant, log or linear, or a multiple such as '2 log'"},
    {"stalls", set_choice, FIELD_AT(stalls), .expected = "keep or drop"},
    {"flushes", set_choice, FIELD_AT(flushes), .expected = "keep or drop"},
};

struct key_match {
    const struct key *key; /* NULL if there is none */
    size_t part;           /* SIZE_MAX for all */
    const char *nearest;
};

static struct key_match match_key(const char *text, struct pool *pool)
{
    struct suggestion suggestion = {.word = text};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        for (size_t part = 0; part <= key->part_count; part++) {
            const char *name =
                part ? pool_printf(pool, "%s.%s", key->name, key->parts[part - 1]) : key->name;
            if (spelling_distance(text, name) == 0)
                return (struct key_match){key, part - 1, NULL};
            suggestion_consider(&suggestion, name);
        }
    }
    return (struct key_match){.nearest = suggestion.best};
}

static bool assign(struct machine_description *machine, const struct machine_setting *setting,
                   struct key_match match, struct pool *pool, struct messages *messages)
{
    const struct key *key = match.key;
    size_t part = match.part == SIZE_MAX ? 0 : match.part;
    do {
        char *value = pool_copy(pool, setting->value, strlen(setting->value));
        const char *comma = strchr(value, ',');
        if (!key->set(&(struct assignment){machine, key, part, typed_text_trimmed(value), pool}))
            return FAIL(messages, "%s: %s must be %s, not '%.200s'%s", setting->place, setting->key,
                        key->expected ? key->expected : amount_expected(key->measure),
                        setting->value,
                        comma && !key->expected && isdigit((unsigned char)comma[1])
                            ? "; write a number with a decimal point and no commas"
                            : "");
    } while (match.part == SIZE_MAX && ++part < key->part_count);
    return true;
}

static bool reject_key(const struct machine_setting *setting, const char *nearest,
                       struct pool *pool, struct messages *messages)
{
    if (nearest)
        return FAIL(messages, "%s: '%.200s' is no key of a machine; did you mean '%s'?",
                    setting->place, setting->key, nearest);
    const char *names = keys[0].name;
    for (size_t i = 1; i < COUNT_OF(keys); i++)
        names = pool_printf(pool, "%s, %s", names, keys[i].name);
    return FAIL(messages, "%s: '%.200s' is no key of a machine; the keys are %s", setting->place,
                setting->key, names);
}

bool machine_apply(struct machine_description *machine, const struct machine_setting *settings,
                   size_t count, struct pool *pool, struct messages *messages)
{
    struct key_match *matches = pool_allocate(pool, count, sizeof *matches);
    for (size_t i = 0; i < count; i++) {
        matches[i] = match_key(settings[i].key, pool);
        if (!matches[i].key)
            return reject_key(&settings[i], matches[i].nearest, pool, messages);
        if (matches[i].part == SIZE_MAX &&
            !assign(machine, &settings[i], matches[i], pool, messages))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (matches[i].part != SIZE_MAX &&
            !assign(machine, &settings[i], matches[i], pool, messages))
            return false;
    return true;
}

bool machine_key_measure(const char *key, enum measure *measure)
{
    struct pool pool = {0};
    const struct key *found = match_key(key, &pool).key;
    pool_free(&pool);
    if (found)
        *measure = found->measure;
    return found && !found->expected;
}
