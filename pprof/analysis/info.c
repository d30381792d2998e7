/* What a run recorded about itself. */
#include <time.h>

#include "pprof/analysis/reports.h"
#include "pprof/util/rank_map.h"
#include "pprof/util/units.h"

#define VALUES_FOR_PEOPLE 16

static void put_fact(struct table *table, const char *key, struct cell value)
{
    if (value.kind != CELL_EMPTY)
        TABLE_PUT(table, text_cell(key), value);
}

static struct cell start_cell(uint64_t started_ns, struct pool *pool)
{
    time_t seconds = (time_t)(started_ns / 1000000000);
    struct tm parts;
    char text[32];
    if (!started_ns || !gmtime_r(&seconds, &parts) ||
        !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        return EMPTY_CELL;
    return text_cell(pool_printf(pool, "%s", text));
}

static struct cell list_cell(struct buffer *list, struct pool *pool)
{
    struct cell cell = text_cell(list->size ? pool_copy(pool, list->bytes, list->size) : NULL);
    buffer_free(list);
    return cell;
}

static struct cell hosts_cell(const struct study *study, struct pool *pool)
{
    struct buffer list = {0};
    for (size_t i = 0; i < study->survey.hosts.count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "",
                      study_host(study, *(const uint32_t *)map_key(&study->survey.hosts, i)));
    return list_cell(&list, pool);
}

static struct cell counters_cell(const struct catalog *catalog, struct pool *pool)
{
    struct buffer list = {0};
    for (size_t i = 0; i < catalog->counters.count; i++)
        buffer_printf(&list, "%s%s%s", i ? ", " : "", (const char *)map_key(&catalog->counters, i),
                      catalog_counter_flags(catalog, i) & COUNTER_ESTIMATED ? " (estimate)" : "");
    return list_cell(&list, pool);
}

/* Ranks can differ in their attributes, as when one job runs two programs. The result maps each
 * key to a map from its values to their struct rank_set. */
static struct map gather_attributes(struct study *study)
{
    struct map keys = {.value_size = sizeof(struct map)};
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));)
        for (size_t i = 0; i < profile->attributes.pairs.count; i++) {
            const struct attribute *pair = &profile->attributes.pairs.items[i];
            const char *of_run = run_fact(&study->run, pair->key);
            if (of_run && strcmp(pair->value, of_run) == 0)
                continue;
            struct map *values = map_get(&keys, pair->key, strlen(pair->key));
            values->value_size = sizeof(struct rank_set);
            rank_map_add(values, pair->value, profile->rank);
        }
    return keys;
}

static void free_attributes(struct map *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        rank_map_free(map_value(keys, i));
    map_clear(keys);
}

static void put_attribute(struct study *study, struct table *table, const struct map *keys,
                          const char *key)
{
    uint32_t index = map_find(keys, key, strlen(key));
    if (index == NO_INDEX)
        return;
    const struct map *values = map_value(keys, index);
    bool differs = values->count > 1 || run_fact(&study->run, key);
    for (size_t i = 0; i < values->count; i++) {
        if (table->sink->for_people && i == VALUES_FOR_PEOPLE) {
            put_fact(table, key,
                     text_cell(pool_printf(&table->pool, "%zu more; --format csv lists all",
                                           values->count - i)));
            break;
        }
        const char *ranks = rank_set_phrase(map_value(values, i), &table->pool);
        put_fact(table, differs ? pool_printf(&table->pool, "%s of %s", key, ranks) : key,
                 text_cell(map_key(values, i)));
    }
}

static void put_metadata(struct study *study, struct table *table, const struct map *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strncmp(map_key(keys, i), METADATA_PREFIX, strlen(METADATA_PREFIX)) == 0)
            put_attribute(study, table, keys, map_key(keys, i));
}

static void put_recorded(struct table *table, const struct attributes *facts, bool settings)
{
    for (size_t i = 0; i < facts->pairs.count; i++) {
        const struct attribute *fact = &facts->pairs.items[i];
        bool is_setting = strncmp(fact->key, "setting.", strlen("setting.")) == 0;
        if (is_setting == settings && strcmp(fact->key, "started_ns") != 0)
            put_fact(table, fact->key, text_cell(fact->value));
    }
}

static struct cell seconds_cell(const struct table *table, struct pool *pool, double seconds)
{
    return table->sink->for_people
               ? text_cell(pool_printf(pool, "%s", readable_seconds(seconds).text))
               : real_cell(seconds);
}

bool report_info(struct study *study)
{
    struct map attributes = gather_attributes(study);
    const struct survey *survey = study_survey(study);
    const struct run *run = &study->run;
    struct table table = study_fact_table(study);
    struct pool *pool = &table.pool;
    put_fact(&table, "run", text_cell(run->name));
    put_fact(&table, "started", start_cell(chunk_index_number(&run->index, "started_ns"), pool));
    put_recorded(&table, &run->index.facts, false);
    put_attribute(study, &table, &attributes, "command");
    put_metadata(study, &table, &attributes);
    put_fact(&table, "hosts", hosts_cell(study, pool));
    put_fact(&table, "threads", count_cell(survey->thread_count));
    put_fact(&table, "wall_s", seconds_cell(&table, pool, survey->wall_s.max));
    if (!run_is_imported(run) && !run_fact(run, "converted_from"))
        put_fact(&table, "timer_cost_s", seconds_cell(&table, pool, survey->timer_cost_s.mean));
    put_attribute(study, &table, &attributes, "clock");
    put_fact(&table, "counters", counters_cell(&run->catalog, pool));
    put_recorded(&table, &run->index.facts, true);
    table_finish(&table);
    free_attributes(&attributes);
    return true;
}
