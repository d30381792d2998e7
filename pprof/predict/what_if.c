#include "pprof/predict/what_if.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/util/units.h"

#define USUAL_POINTS 7
#define MOST_POINTS 1000
#define SCALE_PREFIX "scale:"

/* Splits at the last equals sign, since a timer's name may have some. NULL if there is none. */
static char *split_pair(const char *text, struct pool *pool, char **value)
{
    char *key = pool_copy(pool, text, strlen(text)), *sign = strrchr(key, '=');
    if (!sign || sign == key)
        return NULL;
    *sign = '\0';
    *value = sign + 1;
    return key;
}

static bool read_settings(struct machine_description *machine, const struct predict_query *query,
                          struct pool *pool, struct messages *messages)
{
    const struct machine_setting options[] = {{"latency", query->latency, "--latency"},
                                              {"bandwidth", query->bandwidth, "--bandwidth"},
                                              {"cpu-speed", query->cpu_speed, "--cpu-speed"}};
    struct machine_setting *settings =
        pool_allocate(pool, COUNT_OF(options) + query->settings.list.count, sizeof *settings);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].value)
            settings[count++] = options[i];
    for (size_t i = 0; i < query->settings.list.count; i++) {
        char *value, *key = split_pair(query->settings.list.items[i], pool, &value);
        if (!key)
            return FAIL(messages, "--set takes KEY=VALUE, such as eager-limit=64KiB, not '%s'",
                        query->settings.list.items[i]);
        settings[count++] = (struct machine_setting){key, value, "--set"};
    }
    return machine_apply(machine, settings, count, pool, messages);
}

static bool read_scales(struct scenario *scenario, const struct words *words, struct pool *pool,
                        struct messages *messages)
{
    struct timer_scale *scales = pool_allocate(pool, words->list.count, sizeof *scales);
    scenario->scales = scales;
    scenario->scale_count = words->list.count;
    for (size_t i = 0; i < words->list.count; i++) {
        char *value;
        scales[i].timer = split_pair(words->list.items[i], pool, &value);
        if (!scales[i].timer || !amount_parse(MEASURE_FACTOR, value, &scales[i].factor))
            return FAIL(messages, "--scale takes TIMER=F, where F is %s, not '%s'",
                        amount_expected(MEASURE_FACTOR), words->list.items[i]);
    }
    return true;
}

static const char *label_of(enum measure measure, double value, struct pool *pool)
{
    if (isinf(value))
        return "unlimited";
    if (measure == MEASURE_TIME)
        return pool_printf(pool, "%s", readable_seconds(value).text);
    if (measure == MEASURE_SIZE)
        return pool_printf(pool, "%s", readable_bytes(round(value)).text);
    return measure == MEASURE_BANDWIDTH ? bandwidth_phrase(value, pool)
                                        : pool_printf(pool, "%.4g", value);
}

/* FROM..TO or FROM..TO:N, in equal ratios; or in equal steps if an end is 0. */
static size_t read_range(enum measure measure, char *text, double *values)
{
    char *dots = strstr(text, ".."), *colon = strchr(dots, ':');
    double from, to, count = USUAL_POINTS;
    *dots = '\0';
    if (colon)
        *colon = '\0';
    if (!amount_parse(measure, text, &from) || !amount_parse(measure, dots + 2, &to) ||
        (colon && !amount_parse(MEASURE_COUNT, colon + 1, &count)) || count < 2 ||
        count > MOST_POINTS || isinf(from) || isinf(to))
        return 0;
    bool is_whole = measure == MEASURE_SIZE || measure == MEASURE_LANES || measure == MEASURE_COUNT;
    size_t kept = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        double share = (double)i / (count - 1);
        double value =
            from > 0 && to > 0 ? from * pow(to / from, share) : from + (to - from) * share;
        char digits[32];
        snprintf(digits, sizeof digits, is_whole ? "%.0f" : "%.12g", value);
        values[kept] = strtod(digits, NULL);
        kept += kept == 0 || values[kept] != values[kept - 1];
    }
    return kept;
}

/* Returns their number, or 0 if they are malformed. */
static size_t read_values(enum measure measure, char *text, double *values)
{
    if (strstr(text, ".."))
        return read_range(measure, text, values);
    size_t count = 0;
    for (char *item; (item = strsep(&text, ","));)
        if (count == MOST_POINTS ||
            !amount_parse(measure, item + strspn(item, " "), &values[count++]))
            return 0;
    return count;
}

static void add_scale(struct scenario *scenario, struct timer_scale scale, struct pool *pool)
{
    struct timer_scale *scales = pool_allocate(pool, scenario->scale_count + 1, sizeof *scales);
    memcpy(scales, scenario->scales, scenario->scale_count * sizeof *scales);
    scales[scenario->scale_count++] = scale;
    scenario->scales = scales;
}

static bool read_sweep(struct what_if *what_if, const char *text, struct pool *pool,
                       struct messages *messages)
{
    char *list, *key = split_pair(text, pool, &list);
    bool is_scale = key && strncmp(key, SCALE_PREFIX, strlen(SCALE_PREFIX)) == 0;
    enum measure measure = MEASURE_FACTOR;
    if (!key || (!is_scale && !machine_key_measure(key, &measure)))
        return FAIL(messages,
                    "--sweep takes a machine's key that is a number, or scale:TIMER, with values, "
                    "as in latency=1us,10us or bandwidth=1GB/s..100GB/s; not '%s'",
                    text);
    double values[MOST_POINTS] = {0};
    if (!(what_if->point_count = read_values(measure, list, values)))
        return FAIL(messages,
                    "--sweep takes up to %d values as A,B,C or FROM..TO or FROM..TO:N, each %s; "
                    "not '%s'",
                    MOST_POINTS, amount_expected(measure), text);
    what_if->swept = key;
    what_if->points = pool_allocate(pool, what_if->point_count, sizeof *what_if->points);
    for (size_t i = 0; i < what_if->point_count; i++) {
        struct sweep_point *point = &what_if->points[i];
        *point =
            (struct sweep_point){what_if->scenario, values[i], label_of(measure, values[i], pool)};
        struct machine_setting setting = {key, pool_printf(pool, "%.17g", values[i]), "--sweep"};
        if (is_scale)
            add_scale(&point->scenario, (struct timer_scale){key + strlen(SCALE_PREFIX), values[i]},
                      pool);
        else if (!machine_apply(&point->scenario.machine, &setting, 1, pool, messages))
            return false;
    }
    return true;
}

static void add_option(struct buffer *phrase, const char *name, const char *value)
{
    if (value)
        buffer_printf(phrase, "%s--%s%s%s", phrase->size ? " " : "", name, *value ? " " : "",
                      value);
}

static const char *phrase_of(const struct predict_query *query, struct pool *pool)
{
    struct buffer phrase = {0};
    add_option(&phrase, "machine", query->machine);
    add_option(&phrase, "ideal", query->ideal ? "" : NULL);
    add_option(&phrase, "latency", query->latency);
    add_option(&phrase, "bandwidth", query->bandwidth);
    add_option(&phrase, "cpu-speed", query->cpu_speed);
    for (size_t i = 0; i < query->settings.list.count; i++)
        add_option(&phrase, "set", query->settings.list.items[i]);
    for (size_t i = 0; i < query->scales.list.count; i++)
        add_option(&phrase, "scale", query->scales.list.items[i]);
    add_option(&phrase, "balance", query->balance ? "" : NULL);
    return pool_take_text(pool, &phrase);
}

bool what_if_read(struct what_if *what_if, const struct predict_query *query, struct pool *pool,
                  struct messages *messages)
{
    *what_if = (struct what_if){
        .scenario = {.is_ideal = query->ideal, .is_balanced = query->balance},
        .phrase = phrase_of(query, pool),
    };
    struct machine_description *machine = &what_if->scenario.machine;
    /* An ideal network replaces a file's, and the options then change it. */
    if (query->machine && !machine_load(machine, query->machine, pool, messages))
        return false;
    if (query->ideal) {
        for (enum reach reach = 0; reach < REACH_COUNT; reach++)
            machine->links[reach].has_latency = machine->links[reach].has_bandwidth = false;
        machine->overhead.given = false;
    }
    return read_settings(machine, query, pool, messages) &&
           read_scales(&what_if->scenario, &query->scales, pool, messages) &&
           (!query->sweep || read_sweep(what_if, query->sweep, pool, messages));
}
