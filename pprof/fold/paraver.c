/* A Paraver trace as long as one instance, with a task for each folding. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/analysis/sites.h"
#include "pprof/convert/paraver_files.h"
#include "pprof/convert/paraver_types.h"
#include "pprof/export/labels.h"
#include "pprof/fold/pictures.h"
#include "pprof/util/order.h"

/* The types whose values have labels. All but the phase are Extrae's. */
enum listed {
    LISTED_FUNCTION,
    LISTED_LINE,
    LISTED_PHASE,
    LISTED_OBJECT,
    LISTED_LEVEL,
    LISTED_COUNT,
};

static const struct {
    int64_t type;
    const char *title;
} listed_types[LISTED_COUNT] = {
    [LISTED_FUNCTION] = {TYPE_USER_FUNCTION, "User function"},
    [LISTED_LINE] = {60000119, "User function line"},
    [LISTED_PHASE] = {32900000, "Folded phase"},
    [LISTED_OBJECT] = {32000007, "Object of the sampled address"},
    [LISTED_LEVEL] = {32000002, "Memory level of the sampled address"},
};

#define TYPE_LOAD 32000000
#define TYPE_STORE 32000001
#define TYPE_COST 32000006
#define TYPE_FAULT 32900001

struct record {
    int64_t time;
    size_t order;
    const char *text;
};

struct writing {
    const struct fold_set *set;
    struct map labels[LISTED_COUNT];
    LIST(struct record) records;
    struct buffer fields;
    struct pool pool;
};

static int64_t time_at(const struct folding *folding, double position)
{
    return llround(position * folding->seconds * 1e9);
}

static void add_field(struct writing *writing, int64_t type, uint64_t value)
{
    buffer_printf(&writing->fields, ":%" PRId64 ":%" PRIu64, type, value);
}

/* NULL ends the value before. */
static void add_listed(struct writing *writing, enum listed listed, const char *label)
{
    add_field(writing, listed_types[listed].type,
              label ? map_index(&writing->labels[listed], label, strlen(label)) + 1ULL : 0);
}

static void add_record(struct writing *writing, int kind, size_t task, int64_t time)
{
    const char *text = pool_printf(&writing->pool, "%d:%zu:1:%zu:1:%" PRId64 "%s\n", kind, task + 1,
                                   task + 1, time, buffer_text(&writing->fields));
    struct record record = {time, writing->records.count, text};
    if (writing->fields.size)
        LIST_APPEND(writing->records, record);
    buffer_clear(&writing->fields);
}

/* As Extrae has them: what each has gained since the last record. */
static void add_counters(struct writing *writing, const struct folding *folding, double from,
                         double to)
{
    for (size_t i = 0; i < writing->set->counters->names.count; i++) {
        uint32_t counter = folding_counter(folding, map_key(&writing->set->counters->names, i));
        if (counter == NO_INDEX)
            continue;
        const struct folded_counter *own = &folding->counters.items[counter];
        double whole = fmax(own->gained, 0) * (own->is_time ? 1e9 : 1);
        add_field(writing, TYPE_FIRST_EXPORTED_COUNTER + (int64_t)i,
                  whole_cost(round(whole * curve_at(&own->curve, to)) -
                             round(whole * curve_at(&own->curve, from))));
    }
}

static bool is_same(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

static void add_slices(struct writing *writing, size_t task)
{
    const struct folding *folding = &writing->set->foldings[task];
    const char *open[LISTED_PHASE + 1] = {0};
    double before = 0;
    for (size_t i = 0; i <= folding->slices.count; i++) {
        const struct stretch *slice = i < folding->slices.count ? &folding->slices.items[i] : NULL;
        const struct code *code = slice ? slice->code : NULL;
        const char *next[] = {
            [LISTED_FUNCTION] = slice ? stretch_function(slice) : NULL,
            [LISTED_LINE] = code && code->frame ? place_line(code->frame, &writing->pool) : NULL,
            [LISTED_PHASE] =
                slice ? pool_printf(&writing->pool, "phase %zu", slice->phase + 1) : NULL};
        double position = slice ? slice->from : 1;
        add_counters(writing, folding, before, position);
        /* Functions nest, so one must end before the next begins. */
        if (open[LISTED_FUNCTION] && next[LISTED_FUNCTION] && !is_same(*open, *next)) {
            add_listed(writing, LISTED_FUNCTION, NULL);
            add_record(writing, 2, task, time_at(folding, position));
        }
        for (enum listed listed = 0; listed < COUNT_OF(next); listed++) {
            if (!is_same(open[listed], next[listed]))
                add_listed(writing, listed, next[listed]);
            open[listed] = next[listed];
        }
        add_record(writing, 2, task, time_at(folding, before = position));
    }
}

static void add_task(struct writing *writing, size_t task)
{
    const struct folding *folding = &writing->set->foldings[task];
    add_field(writing, time_at(folding, 1), STATE_RUNNING);
    add_record(writing, 1, task, 0);
    add_slices(writing, task);
    for (size_t i = 0; i < folding->accesses.count; i++) {
        const struct access *access = &folding->accesses.items[i];
        add_field(writing,
                  access->kind == SAMPLE_LOAD    ? TYPE_LOAD
                  : access->kind == SAMPLE_STORE ? TYPE_STORE
                                                 : TYPE_FAULT,
                  access->address);
        add_listed(writing, LISTED_OBJECT, object_of(folding, access->object)->name);
        if (access->level != LEVEL_UNKNOWN)
            add_listed(writing, LISTED_LEVEL, memory_level_name(access->level));
        if (access->cost)
            add_field(writing, TYPE_COST, access->cost);
        add_record(writing, 2, task, time_at(folding, access->position));
    }
}

static int by_time(const void *first, const void *second)
{
    const struct record *a = first, *b = second;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static void write_body(struct writing *writing, struct output_file *output)
{
    const struct fold_set *set = writing->set;
    int64_t length = 0;
    for (size_t task = 0; task < set->count; task++) {
        add_task(writing, task);
        int64_t own = time_at(&set->foldings[task], 1);
        length = own > length ? own : length;
    }
    if (writing->records.count)
        qsort(writing->records.items, writing->records.count, sizeof(struct record), by_time);
    paraver_begin_header(&output->text, &set->study->run, length);
    buffer_printf(&output->text, ":1(%zu):1:%zu", set->count, set->count);
    for (size_t task = 0; task < set->count; task++)
        buffer_append_text(&output->text, task ? ",1:1" : "(1:1");
    buffer_append_text(&output->text, "),0\n");
    for (size_t i = 0; i < writing->records.count; i++) {
        buffer_append_text(&output->text, writing->records.items[i].text);
        output_file_drain(output);
    }
}

static void write_labels(const struct writing *writing, struct output_file *output)
{
    const struct map *counters = &writing->set->counters->names;
    pcf_put_start(output);
    for (enum listed listed = 0; listed < LISTED_COUNT; listed++) {
        pcf_put_listed_type(output, listed_types[listed].type, listed_types[listed].title, "End");
        for (uint32_t i = 0; i < writing->labels[listed].count; i++)
            pcf_put_value(output, i + 1LL, map_key(&writing->labels[listed], i));
    }
    pcf_put_type(output, 0, TYPE_LOAD, "Sampled address (load)");
    pcf_put_type(output, 0, TYPE_STORE, "Sampled address (store)");
    pcf_put_type(output, 0, TYPE_FAULT, "Sampled address (page fault)");
    pcf_put_type(output, 0, TYPE_COST, "Cycles of the sampled load");
    for (uint32_t i = 0; i < counters->count; i++)
        pcf_put_type(output, 7, TYPE_FIRST_EXPORTED_COUNTER + (int64_t)i, map_key(counters, i));
}

static void write_rows(struct writing *writing, struct output_file *output)
{
    const struct fold_set *set = writing->set;
    for (int level = 0; level < 2; level++) {
        buffer_printf(&output->text, "%s SIZE %zu\n", level ? "\nLEVEL THREAD" : "LEVEL TASK",
                      set->count);
        for (size_t task = 0; task < set->count; task++)
            paraver_put_label(
                output, folding_name(&set->foldings[task], set->has_several_runs, &writing->pool));
    }
}

bool fold_write_paraver(const struct fold_set *set)
{
    struct paraver_files files;
    struct writing writing = {.set = set};
    bool is_open = paraver_files_open(&files, set->study);
    if (is_open) {
        write_body(&writing, &files.each[PARAVER_PRV]);
        write_labels(&writing, &files.each[PARAVER_PCF]);
        write_rows(&writing, &files.each[PARAVER_ROW]);
    }
    for (enum listed listed = 0; listed < LISTED_COUNT; listed++)
        map_clear(&writing.labels[listed]);
    free(writing.records.items);
    buffer_free(&writing.fields);
    pool_free(&writing.pool);
    return paraver_files_close(&files, is_open);
}
