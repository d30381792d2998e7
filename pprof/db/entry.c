#include "pprof/db/entry.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/compare/facts.h"
#include "pprof/compare/visit.h"
#include "pprof/convert/foreign.h"
#include "pprof/db/schema.h"
#include "pprof/heap/heap_run.h"

static uint64_t mix_fact(uint64_t hash, const struct entry *entry, const char *key)
{
    const char *value = attributes_find(&entry->facts, key);
    return hash_mix(hash, hash_text(value ? value : ""));
}

static const char *identity_from(const struct entry *entry, uint64_t hash)
{
    return pool_printf(&entry->study->pool, "%016" PRIx64, mix_fact(hash, entry, "started_ns"));
}

void entry_open(struct entry *entry, struct study *study)
{
    const struct run *run = &study->run;
    char *absolute = realpath(run->folder, NULL);
    *entry =
        (struct entry){.study = study,
                       .path = pool_printf(&study->pool, "%s", absolute ? absolute : run->folder),
                       .facts = facts_of_run(study, &study->pool)};
    free(absolute);
    figures_init(&entry->timers);
    figures_init(&entry->heap);
    /* The name that a run was born with has a random part, and stays while the run grows. */
    if (run_fact(run, "name") && !run_fact(run, "excerpt_of") &&
        !run_fact(run, FACT_CONVERTED_FROM))
        entry->identity = identity_from(entry, mix_fact(0, entry, "name"));
}

void entry_close(struct entry *entry)
{
    free(entry->facts.pairs.items);
    figures_free(&entry->timers);
    figures_free(&entry->heap);
}

/* Other tools' files have nothing better. */
static const char *identity_by_content(const struct entry *entry)
{
    const struct figures *timers = &entry->timers;
    uint64_t hash = hash_mix(hash_text(facts_parameters(&entry->facts, NULL, &entry->study->pool)),
                             timers->rank_count);
    for (size_t row = FIRST_ROW; row < timers->rows.map.count; row++) {
        const double values[] = {figures_get(timers, row, QUANTITY_CALLS).sum,
                                 figures_get(timers, row, QUANTITY_EXCLUSIVE).max};
        hash += hash_mix(hash_text(rows_at(&timers->rows, row)->name),
                         hash_bytes(values, sizeof values));
    }
    return identity_from(entry, mix_fact(hash, entry, "program"));
}

static const char *status_of(struct study *study)
{
    const struct survey *survey = study_survey(study);
    if (survey->statuses.count)
        return map_key(&survey->statuses, 0);
    if (!study_is_whole(study))
        return "lacks ranks";
    const struct map *texts = study->messages->texts;
    return texts[SEVERITY_DAMAGE].count || texts[SEVERITY_LOSS].count ? "damaged"
                                                                      : STATUS_TEXT_COMPLETE;
}

void entry_measure(struct entry *entry)
{
    struct study *study = entry->study;
    figures_of_timers(&entry->timers, study, false);
    struct heap_run probe;
    bool has_heap = heap_run_find(&probe, study);
    heap_run_close(&probe);
    if (has_heap)
        figures_of_heap(&entry->heap, study, "routine");
    entry->status = status_of(study);
    if (!entry->identity)
        entry->identity = identity_by_content(entry);
}

static struct cell sum_cell(const struct figures *figures, size_t row, size_t quantity)
{
    return real_cell(figures_get(figures, row, quantity).sum);
}

static struct cell mean_cell(const struct figures *figures, size_t row, size_t quantity)
{
    return real_cell(figures_mean(figures, row, quantity));
}

static void store_timer(const struct entry *entry, size_t index, struct connection *connection,
                        struct cell id)
{
    const struct figures *timers = &entry->timers;
    const struct row *row = rows_at(&timers->rows, index);
    const char *groups = throttling_has(&entry->study->throttling, row->name)
                             ? pool_printf(&entry->study->pool, "%s|" THROTTLED_GROUP, row->group)
                             : row->group;
    struct figure exclusive = figures_get(timers, index, QUANTITY_EXCLUSIVE);
    RUN_SQL(
        connection, "INSERT INTO timers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        VALUES(id, text_cell(row->name), text_cell(groups), sum_cell(timers, index, QUANTITY_CALLS),
               mean_cell(timers, index, QUANTITY_EXCLUSIVE), real_cell(exclusive.min),
               real_cell(exclusive.max), mean_cell(timers, index, QUANTITY_INCLUSIVE),
               real_cell(figures_get(timers, index, QUANTITY_INCLUSIVE).max),
               sum_cell(timers, index, QUANTITY_SENT), sum_cell(timers, index, QUANTITY_RECEIVED),
               sum_cell(timers, index, QUANTITY_FILE_BYTES)));
}

static void store_counter(const struct entry *entry, size_t counter, struct connection *connection,
                          struct cell id)
{
    const struct catalog *catalog = &entry->study->run.catalog;
    const struct figures *timers = &entry->timers;
    const char *unit =
        catalog_counter_flags(catalog, counter) & COUNTER_NANOSECONDS ? "s" : "count";
    for (size_t row = FIRST_ROW; row < timers->rows.map.count; row++)
        RUN_SQL(connection, "INSERT INTO counters VALUES (?, ?, ?, ?, ?, ?)",
                VALUES(id, text_cell(map_key(&catalog->counters, counter)),
                       text_cell(rows_at(&timers->rows, row)->name), text_cell(unit),
                       mean_cell(timers, row, quantity_of_counter(counter, false)),
                       mean_cell(timers, row, quantity_of_counter(counter, true))));
}

static void store_holder(const struct figures *heap, size_t index, struct connection *connection,
                         struct cell id)
{
    const struct row *row = rows_at(&heap->rows, index);
    RUN_SQL(connection, "INSERT INTO heap VALUES (?, ?, ?, ?, ?)",
            VALUES(id, text_cell(row->name), text_cell(row->group),
                   mean_cell(heap, index, QUANTITY_HEAP),
                   real_cell(figures_get(heap, index, QUANTITY_HEAP).max)));
}

static void store_run(const struct entry *entry, struct connection *connection, struct cell id)
{
    const struct run *run = &entry->study->run;
    const struct survey *survey = study_survey(entry->study);
    uint64_t started_ns = chunk_index_number(&run->index, "started_ns");
    double mpi_s = survey->whole.length_s.mean - survey->whole.useful_s.mean;
    RUN_SQL(connection,
            "UPDATE runs SET name = ?2, path = ?3, program = ?4, command = ?5, started_ns = ?6,"
            " started = strftime('%Y-%m-%dT%H:%M:%SZ', ?6 / 1000000000, 'unixepoch'),"
            " added = strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), status = ?7, ranks = ?8,"
            " ranks_read = ?9, threads = ?10, hosts = ?11, wall_s = ?12, mpi_s = ?13,"
            " heap_bytes = ?14 WHERE id = ?1",
            VALUES(id, text_cell(run->name), text_cell(entry->path),
                   text_cell(attributes_find(&entry->facts, "program")),
                   text_cell(attributes_find(&entry->facts, "command")),
                   started_ns ? count_cell(started_ns) : EMPTY_CELL, text_cell(entry->status),
                   count_cell(run->size), count_cell(survey->rank_count),
                   count_cell(survey->thread_count), count_cell(survey->hosts.count),
                   real_cell(survey->whole.length_s.max), real_cell(mpi_s),
                   entry->heap.rank_count
                       ? real_cell(figures_get(&entry->heap, ROW_TOTAL, QUANTITY_HEAP).max)
                       : EMPTY_CELL));
}

bool entry_store(const struct entry *entry, struct connection *connection, struct cell id)
{
    database_clear_values(connection, id);
    store_run(entry, connection, id);
    for (size_t i = 0; i < entry->facts.pairs.count; i++) {
        const struct attribute *fact = &entry->facts.pairs.items[i];
        /* A parameter that an earlier `db add --param` gave stays. */
        RUN_SQL(connection,
                parameter_name(fact->key) ? "INSERT OR IGNORE INTO facts VALUES (?, ?, ?)"
                                          : "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)",
                VALUES(id, text_cell(fact->key), text_cell(fact->value)));
    }
    for (size_t row = FIRST_ROW; row < entry->timers.rows.map.count; row++)
        store_timer(entry, row, connection, id);
    for (size_t counter = 0; counter < COUNTER_LIMIT; counter++)
        if (entry->study->survey.counter_measured[counter])
            store_counter(entry, counter, connection, id);
    for (size_t row = FIRST_ROW; row < entry->heap.rows.map.count; row++)
        store_holder(&entry->heap, row, connection, id);
    return !connection->failed;
}
