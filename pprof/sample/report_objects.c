/* Data samples by the variable, stack or allocation site that held their address. */
#include "pprof/analysis/runtimes.h"
#include "pprof/sample/reports.h"
#include "pprof/util/units.h"

/* Text leaves out what page faults cannot tell. */
#define IF_PRECISE(title) (is_precise ? (title) : NULL)

struct object_sum {
    struct named_object object; /* with the largest size */
    uint64_t samples, accesses[SAMPLE_STORE + 1], by_level[LEVEL_COUNT];
    double cycles, timed_loads;
    const char *top_function;
    uint64_t top_accesses;
};

struct objects {
    struct sampled *sampled;
    struct table table;
    struct map sums;
    struct map uses; /* a row of those and a function, to its accesses */
    struct buffer key;
    uint64_t samples, accesses;
};

static uint32_t index_of(struct objects *report, struct map *map, uint32_t number, const char *text,
                         const char *more)
{
    buffer_clear(&report->key);
    buffer_append(&report->key, &number, sizeof number);
    buffer_append(&report->key, text, strlen(text) + 1);
    buffer_append_text(&report->key, more);
    if (report->key.failed)
        out_of_memory();
    return map_index(map, report->key.bytes, report->key.size);
}

static uint32_t row_of(struct objects *report, const struct sample *sample)
{
    struct named_object object = naming_object(&report->sampled->naming, sample);
    /* Variables of different files may share a name. */
    const struct data_object *holder = sample->object;
    uint64_t place = object.kind == OBJECT_STATIC ? object.start - holder->bias : 0;
    uint32_t row = index_of(report, &report->sums, (uint32_t)(place << 3) + object.kind,
                            object.name, object.site ? object.site->file : "");
    struct object_sum *sum = map_value(&report->sums, row);
    if (!sum->object.name || object.size > sum->object.size)
        sum->object = object;
    return row;
}

static void add_sample(struct objects *report, const struct sample *sample)
{
    uint32_t row = row_of(report, sample);
    struct object_sum *sum = map_value(&report->sums, row);
    sum->samples++;
    sum->accesses[sample->kind] += sample->accesses;
    if (sample->kind == SAMPLE_LOAD) {
        sum->by_level[sample->level] += sample->accesses;
        sum->cycles += (double)sample->cost * (double)sample->accesses;
        sum->timed_loads += sample->cost ? (double)sample->accesses : 0;
    }
    const char *function = naming_function(&report->sampled->naming, sample->stack);
    uint32_t use = index_of(report, &report->uses, row, function, "");
    uint64_t *accesses = map_value(&report->uses, use);
    if ((*accesses += sample->accesses) > sum->top_accesses) {
        sum->top_accesses = *accesses;
        sum->top_function = function;
    }
    report->samples++;
    report->accesses += sample->accesses;
}

static bool is_profilers(const struct sampled *sampled, const struct sample *sample)
{
    const struct module_identity *holder =
        sample->object->kind == OBJECT_STATIC
            ? map_value(&sampled->study->run.catalog.modules, sample->object->module)
            : NULL;
    return is_profiler(naming_module(&sampled->naming, sample->stack)) ||
           (holder && is_profiler(holder->path));
}

static void add_thread(void *state, const struct profile *profile, size_t thread)
{
    (void)profile;
    struct objects *report = state;
    struct sample_reader *reader = sampled_reader(report->sampled, thread, SAMPLES_OF_DATA);
    for (const struct sample *sample; (sample = sample_reader_next(reader));)
        if (!is_profilers(report->sampled, sample))
            add_sample(report, sample);
    sample_reader_close(reader);
}

static void put_row(struct objects *report, const struct origin *origin,
                    const struct object_sum *sum)
{
    const struct source_frame *site = sum->object.site;
    bool has_line = site && site->line, is_precise = report->sampled->samples.has_precise_addresses;
    uint64_t loads = sum->accesses[SAMPLE_LOAD], stores = sum->accesses[SAMPLE_STORE];
    uint64_t accesses = loads + stores + sum->accesses[SAMPLE_FAULT];
    TABLE_PUT(&report->table, origin->rank, origin->thread, text_cell(sum->object.name),
              text_cell(object_kind_name(sum->object.kind)), count_cell(sum->samples),
              count_cell(accesses), ratio_cell((double)accesses, (double)report->accesses),
              sum->object.size ? count_cell(sum->object.size) : EMPTY_CELL,
              text_cell(site ? site->function : NULL), text_cell(has_line ? site->file : NULL),
              has_line ? count_cell(site->line) : EMPTY_CELL, text_cell(sum->top_function),
              is_precise ? count_cell(loads) : EMPTY_CELL,
              is_precise ? count_cell(stores) : EMPTY_CELL,
              ratio_cell(sum->cycles, sum->timed_loads));
    for (size_t level = LEVEL_L1; level < LEVEL_COUNT; level++)
        TABLE_PUT(&report->table, ratio_cell((double)sum->by_level[level], (double)loads));
}

static void emit(void *state, const struct origin *origin)
{
    struct objects *report = state;
    struct sampled *sampled = report->sampled;
    for (size_t i = 0; i < report->sums.count; i++)
        put_row(report, origin, map_value(&report->sums, i));
    sampled_flush(
        sampled, &report->table,
        pool_printf(&sampled->study->pool, "%s: %s sample%s of %s", origin->heading,
                    readable_count(report->samples).text, plural(report->samples),
                    sampled->samples.has_precise_addresses ? "loads and stores" : "page faults"));
    map_clear(&report->sums);
    map_clear(&report->uses);
    report->samples = report->accesses = 0;
}

static struct table table_of_objects(struct study *study, bool is_precise)
{
    const struct column columns[] = {
        COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
        COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
        COLUMN("object", "Object", UNIT_TEXT, .label = true, .sort_key = "name"),
        COLUMN("kind", "Kind", UNIT_TEXT, .spare = SPARE_EXTRA),
        COLUMN("samples", "Samples", UNIT_COUNT, .spare = SPARE_EXTRA),
        COLUMN("accesses", is_precise ? NULL : "Faults", UNIT_COUNT),
        COLUMN("share", "Share", UNIT_SHARE),
        COLUMN("bytes", "Size", UNIT_BYTES, .spare = SPARE_USEFUL),
        COLUMN("function", NULL, UNIT_TEXT),
        COLUMN("file", NULL, UNIT_TEXT),
        COLUMN("line", NULL, UNIT_NUMBER),
        COLUMN("used_by", "Mostly in", UNIT_TEXT, .spare = SPARE_EXTRA),
        COLUMN("loads", IF_PRECISE("Loads"), UNIT_COUNT, .spare = SPARE_DETAIL),
        COLUMN("stores", IF_PRECISE("Stores"), UNIT_COUNT, .spare = SPARE_DETAIL),
        COLUMN("cycles", IF_PRECISE("Cycles\na load"), UNIT_VALUE),
        COLUMN("l1", IF_PRECISE("L1"), UNIT_SHARE, .spare = SPARE_LAST),
        COLUMN("fill_buffer", IF_PRECISE("Fill\nbuffer"), UNIT_SHARE, .spare = SPARE_LAST),
        COLUMN("l2", IF_PRECISE("L2"), UNIT_SHARE, .spare = SPARE_LAST),
        COLUMN("l3", IF_PRECISE("L3"), UNIT_SHARE, .spare = SPARE_LAST),
        COLUMN("dram", IF_PRECISE("DRAM"), UNIT_SHARE),
        COLUMN("remote", IF_PRECISE("Remote"), UNIT_SHARE, .spare = SPARE_USEFUL),
    };
    return study_table(study, columns, COUNT_OF(columns));
}

static bool has_data_samples(const struct samples *samples)
{
    for (size_t i = 0; i < samples->threads.count; i++)
        if (samples->threads.items[i].data_samples)
            return true;
    return false;
}

bool report_sampled_objects(struct sampled *sampled)
{
    struct study *study = sampled->study;
    if (!has_data_samples(&sampled->samples))
        return FAIL(study->messages,
                    "%s has no samples of data addresses; they need perf events (see "
                    "/proc/sys/kernel/perf_event_paranoid), and --sample-data left on",
                    study->run.folder);
    struct objects report = {.sampled = sampled,
                             .table =
                                 table_of_objects(study, sampled->samples.has_precise_addresses),
                             .sums.value_size = sizeof(struct object_sum),
                             .uses.value_size = sizeof(uint64_t)};
    if (!sampled_order(sampled, &report.table, "accesses"))
        return false;
    sampled_gather(sampled, &(struct sample_gatherer){add_thread, emit, .usually_by_rank = true},
                   &report);
    if (table_finish(&report.table) == 0)
        messages_add(study->messages, SEVERITY_WARNING, "no data address was sampled in this time");
    if (!sampled->samples.has_precise_addresses)
        messages_add(study->messages, SEVERITY_NOTE,
                     "the hardware offered no precise sampling of loads and stores, so these are "
                     "page-fault samples: they show the first touch of each page, with no cost or "
                     "cache level");
    if (!sampled->samples.follows_heap)
        messages_add(study->messages, SEVERITY_NOTE,
                     "no heap block has a name; that takes `profrun --sample`, and a block of at "
                     "least --sample-threshold bytes");
    buffer_free(&report.key);
    return true;
}
