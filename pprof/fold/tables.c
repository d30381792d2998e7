#include "pprof/fold/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/format/format.h"
#include "pprof/analysis/sites.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

/* A phase's rates leave out this much at either end, where its neighbours blur into it. */
#define BLURRED 0.015

static const struct column position_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("position", "At", UNIT_SHARE),
    COLUMN("function", NULL, UNIT_TEXT),
    COLUMN("share", NULL, UNIT_SHARE),
};

static const struct column position_details[] = {
    COLUMN("time_s", NULL, UNIT_SECONDS),
    COLUMN("phase", "Phase", UNIT_NUMBER, .spare = SPARE_DETAIL),
};

static const struct column phase_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("phase", "Phase", UNIT_NUMBER),
    COLUMN("from", "From", UNIT_SHARE),
    COLUMN("to", "To", UNIT_SHARE),
    COLUMN("duration_s", "Time", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("function", NULL, UNIT_TEXT),
    COLUMN("share", NULL, UNIT_SHARE),
};

static const struct column stretch_details[] = {
    COLUMN("samples", "Samples", UNIT_COUNT, .spare = SPARE_EXTRA),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", NULL, UNIT_NUMBER),
    COLUMN("inlined", NULL, UNIT_TEXT),
    COLUMN("callee", NULL, UNIT_TEXT),
    COLUMN("caller", NULL, UNIT_TEXT),
    COLUMN("timer", NULL, UNIT_TEXT),
    COLUMN("object", "Data", UNIT_TEXT, .spare = SPARE_USEFUL),
    COLUMN(NULL, "Share", UNIT_SHARE, .spare = SPARE_DETAIL),
    COLUMN(NULL, "Leading function", UNIT_TEXT, .label = true),
};

static const struct column object_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("phase", "Phase", UNIT_NUMBER),
    COLUMN("object", "Object", UNIT_TEXT, .label = true),
    COLUMN("object_kind", "Kind", UNIT_TEXT, .spare = SPARE_DETAIL),
    COLUMN("access", "Access", UNIT_TEXT),
    COLUMN("level", "Level", UNIT_TEXT),
    COLUMN("samples", "Samples", UNIT_COUNT, .spare = SPARE_EXTRA),
    COLUMN("accesses", "Accesses\nin one", UNIT_AMOUNT),
    COLUMN("share", "Of the\nphase", UNIT_SHARE),
    COLUMN("cost", "Mean\ncycles", UNIT_COUNT),
};

static const struct column mode_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("mode", "Mode", UNIT_NUMBER),
    COLUMN("instances", "Instances", UNIT_COUNT),
    COLUMN("duration_s", "Median", UNIT_SECONDS),
    COLUMN("share", "Of the\ntime", UNIT_SHARE),
    COLUMN("chosen", "Folded", UNIT_TEXT),
};

static const struct column sample_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("position", "At", UNIT_SHARE),
    COLUMN("function", "Function", UNIT_TEXT, .label = true),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", "Line", UNIT_NUMBER),
};

static const struct column address_columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER),
    COLUMN("position", "At", UNIT_SHARE),
    COLUMN("object", "Object", UNIT_TEXT, .label = true),
    COLUMN("object_kind", "Kind", UNIT_TEXT),
    COLUMN("object_bytes", NULL, UNIT_BYTES),
    COLUMN("offset", "Offset", UNIT_COUNT),
    COLUMN("address", NULL, UNIT_NUMBER),
    COLUMN("access", "Access", UNIT_TEXT),
    COLUMN("level", "Level", UNIT_TEXT),
    COLUMN("cost", "Cycles", UNIT_COUNT),
};

static const struct column mode_column = COLUMN("mode", NULL, UNIT_NUMBER);
static const struct column run_column = COLUMN("run", NULL, UNIT_TEXT);

#define ADD_COLUMNS(table, columns) table_add_columns(table, columns, COUNT_OF(columns))

void fold_counters_add(struct fold_counters *counters, const struct catalog *catalog)
{
    counters->names.value_size = sizeof(bool);
    for (size_t i = 0; i < catalog->counters.count; i++) {
        const char *name = map_key(&catalog->counters, i);
        *(bool *)map_get(&counters->names, name, strlen(name)) =
            catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS;
    }
    struct known_counters known = known_counters_of(catalog);
    counters->has_ipc |= known.instructions != NO_INDEX && known.cycles != NO_INDEX;
}

/* `whose` goes before each title. */
static void add_rate_columns(struct table *table, const struct fold_counters *counters,
                             const char *whose, struct pool *pool)
{
    for (size_t i = 0; i < counters->names.count; i++) {
        const char *name = map_key(&counters->names, i);
        bool is_time = *(const bool *)map_value(&counters->names, i);
        const struct column column = COLUMN(
            pool_printf(pool, "rate_%s", name),
            pool_printf(pool, "%s%s\n%s", whose, name, is_time ? "of time" : "per second"),
            is_time ? UNIT_SHARE : UNIT_AMOUNT, .spare = is_time ? SPARE_DETAIL : SPARE_COUNTER);
        table_add_columns(table, &column, 1);
    }
    const struct column ipc = COLUMN("ipc", pool_printf(pool, "%sInstr.\nper cycle", whose),
                                     UNIT_RATIO, .spare = SPARE_LAST);
    table_add_columns(table, &ipc, counters->has_ipc);
}

static void put_rates(struct table *table, const struct fold_counters *counters,
                      const struct folding *folding, double from, double to)
{
    for (size_t i = 0; i < counters->names.count; i++) {
        uint32_t counter = folding_counter(folding, map_key(&counters->names, i));
        TABLE_PUT(table, counter == NO_INDEX ? EMPTY_CELL
                                             : real_cell(folding_rate(folding, counter, from, to)));
    }
    struct known_counters known = folding->known;
    if (counters->has_ipc)
        TABLE_PUT(table, known.instructions == NO_INDEX || known.cycles == NO_INDEX
                             ? EMPTY_CELL
                             : ratio_cell(folding_rate(folding, known.instructions, from, to),
                                          folding_rate(folding, known.cycles, from, to)));
}

static void add_progress_columns(struct table *table, const struct fold_counters *counters,
                                 struct pool *pool)
{
    for (size_t i = 0; i < counters->names.count; i++) {
        const char *name = map_key(&counters->names, i);
        const struct column column = COLUMN(pool_printf(pool, "progress_%s", name), name,
                                            UNIT_SHARE, .spare = SPARE_COUNTER);
        table_add_columns(table, &column, 1);
    }
}

struct fold_table fold_table_open(enum fold_view view, const struct fold_counters *counters,
                                  struct study *study)
{
    struct fold_table made = {view, counters, study_table(study, NULL, 0)};
    struct table *table = &made.table;
    if (view == VIEW_POSITIONS) {
        ADD_COLUMNS(table, position_columns);
        add_rate_columns(table, counters, "", &study->pool);
        ADD_COLUMNS(table, position_details);
        ADD_COLUMNS(table, stretch_details);
    } else if (view == VIEW_PHASES) {
        ADD_COLUMNS(table, phase_columns);
        add_rate_columns(table, counters, "", &study->pool);
        ADD_COLUMNS(table, stretch_details);
    } else if (view == VIEW_OBJECTS) {
        ADD_COLUMNS(table, object_columns);
    } else if (view == VIEW_MODES) {
        ADD_COLUMNS(table, mode_columns);
    } else if (view == VIEW_SAMPLES) {
        ADD_COLUMNS(table, sample_columns);
        add_progress_columns(table, counters, &study->pool);
    } else {
        ADD_COLUMNS(table, address_columns);
    }
    table_add_columns(table, &mode_column, view != VIEW_MODES);
    table_add_columns(table, &run_column, 1);
    return made;
}

static void end_row(struct fold_table *table, const struct folding *folding)
{
    if (table->view != VIEW_MODES)
        TABLE_PUT(&table->table, count_cell(folding->mode));
    TABLE_PUT(&table->table, text_cell(folding->run));
}

static void put_file_and_line(struct table *table, const struct code *code)
{
    const struct source_frame *frame =
        code && code->frame && code->frame->line ? code->frame : NULL;
    TABLE_PUT(table, text_cell(frame ? frame->file : NULL),
              frame ? count_cell(frame->line) : EMPTY_CELL);
}

static const char *function_text(const struct stretch *stretch)
{
    return stretch_function(stretch) ? stretch_function(stretch) : "(not running)";
}

static const char *code_text(const struct stretch *stretch, struct pool *pool)
{
    const struct code *code = stretch->code;
    if (!code)
        return function_text(stretch);
    const char *line = code->frame ? place_line(code->frame, pool) : NULL;
    return pool_printf(pool, "%s%s%s%s%s%s%s", code->function, code->inlined ? " > " : "",
                       code->inlined ? code->inlined : "", line ? " at " : "", line ? line : "",
                       code->callee ? ", in " : "", code->callee ? code->callee : "");
}

static void put_stretch(struct fold_table *made, const struct folding *folding,
                        const struct stretch *stretch)
{
    struct table *table = &made->table;
    const struct code *code = stretch->code;
    double centre = (stretch->from + stretch->to) / 2, width = stretch->to - stretch->from;
    struct cell share = code ? real_cell(stretch->share) : real_cell(0);
    struct cell function = text_cell(stretch_function(stretch));
    if (made->view == VIEW_POSITIONS) {
        TABLE_PUT(table, count_cell(folding->rank), real_cell(round(centre * 1e9) / 1e9), function,
                  share);
        put_rates(table, made->counters, folding, stretch->from, stretch->to);
        TABLE_PUT(table, real_cell(centre * folding->seconds), count_cell(stretch->phase + 1));
    } else {
        double blurred = fmin(BLURRED, width / 4);
        TABLE_PUT(table, count_cell(folding->rank), count_cell(stretch->phase + 1),
                  real_cell(stretch->from), real_cell(stretch->to),
                  real_cell(width * folding->seconds), function, share);
        put_rates(table, made->counters, folding, stretch->from + (stretch->from > 0 ? blurred : 0),
                  stretch->to - (stretch->to < 1 ? blurred : 0));
    }
    TABLE_PUT(table, count_cell(stretch->samples));
    put_file_and_line(table, code);
    TABLE_PUT(table, text_cell(code ? code->inlined : NULL), text_cell(code ? code->callee : NULL),
              text_cell(code ? code->caller : NULL), text_cell(code ? code->timer : NULL),
              text_cell(stretch->object), code ? share : EMPTY_CELL,
              text_cell(code_text(stretch, &table->pool)));
    end_row(made, folding);
}

static struct cell level_cell(enum memory_level level)
{
    return level == LEVEL_UNKNOWN ? EMPTY_CELL : text_cell(memory_level_name(level));
}

static int by_phase_and_accesses(size_t a, size_t b, const void *rows)
{
    const struct access_key *key_a = map_key(rows, a), *key_b = map_key(rows, b);
    const struct access_sums *sums_a = map_value(rows, a), *sums_b = map_value(rows, b);
    if (key_a->place != key_b->place)
        return key_a->place < key_b->place ? -1 : 1;
    return largest_first((double)sums_a->accesses, (double)sums_b->accesses);
}

static void put_objects(struct fold_table *made, const struct folding *folding)
{
    struct map rows = {.value_size = sizeof(struct access_sums)};
    double *of_phase = allocate(folding->phases.count, sizeof *of_phase);
    for (size_t i = 0; i < folding->access_sums.count; i++) {
        struct access_key key = *(const struct access_key *)map_key(&folding->access_sums, i);
        const struct access_sums *more = map_value(&folding->access_sums, i);
        key.place = (uint32_t)folding_phase_at(folding, (key.place + 0.5) / ACCESS_BINS);
        struct access_sums *sums = map_get(&rows, &key, sizeof key);
        *sums = (struct access_sums){sums->samples + more->samples, sums->accesses + more->accesses,
                                     sums->cost + more->cost};
        of_phase[key.place] += (double)more->accesses;
    }
    size_t *order = order_by(by_phase_and_accesses, &rows, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const struct access_key *key = map_key(&rows, order[i]);
        const struct access_sums *sums = map_value(&rows, order[i]);
        const struct folded_object *object = object_of(folding, key->object);
        TABLE_PUT(&made->table, count_cell(folding->rank), count_cell(key->place + 1ULL),
                  text_cell(object->name), text_cell(object_kind_name(object->kind)),
                  text_cell(sample_kind_name(key->kind)), level_cell(key->level),
                  count_cell(sums->samples),
                  ratio_cell((double)sums->accesses, (double)folding->instances_of_data),
                  ratio_cell((double)sums->accesses, of_phase[key->place]),
                  ratio_cell((double)sums->cost, sums->cost ? (double)sums->samples : 0));
        end_row(made, folding);
    }
    free(order);
    free(of_phase);
    map_clear(&rows);
}

static void put_modes(struct fold_table *made, const struct folding *folding)
{
    for (uint32_t mode = 1; mode <= folding->modes.found.count; mode++) {
        uint64_t size = mode_size(&folding->modes, mode);
        double ns = folding->modes.found.items[mode - 1].usual.median;
        TABLE_PUT(&made->table, count_cell(folding->rank), count_cell(mode), count_cell(size),
                  real_cell(ns / 1e9),
                  real_cell(fmin(ns * (double)size / folding->modes.ns.sum, 1)),
                  text_cell(mode == folding->mode ? "yes" : NULL));
        end_row(made, folding);
    }
}

static void put_dot(struct fold_table *made, const struct folding *folding, const struct dot *dot)
{
    const struct code *code = code_of(folding, dot);
    TABLE_PUT(&made->table, count_cell(folding->rank), real_cell(dot->position),
              text_cell(code->function));
    put_file_and_line(&made->table, code);
    for (size_t i = 0; i < made->counters->names.count; i++) {
        double progress = folding_progress(folding, dot, map_key(&made->counters->names, i));
        TABLE_PUT(&made->table, isnan(progress) ? EMPTY_CELL : real_cell(progress));
    }
    end_row(made, folding);
}

static void put_access(struct fold_table *made, const struct folding *folding,
                       const struct access *access)
{
    const struct folded_object *object = object_of(folding, access->object);
    bool is_known = object->kind != OBJECT_UNKNOWN;
    TABLE_PUT(&made->table, count_cell(folding->rank), real_cell(access->position),
              text_cell(object->name), text_cell(object_kind_name(object->kind)),
              is_known ? count_cell(object->size) : EMPTY_CELL,
              is_known ? count_cell(access->offset) : EMPTY_CELL, count_cell(access->address),
              text_cell(sample_kind_name(access->kind)), level_cell(access->level),
              access->cost ? count_cell(access->cost) : EMPTY_CELL);
    end_row(made, folding);
}

void fold_table_put(struct fold_table *table, const struct folding *folding, const char *heading)
{
    for (size_t i = 0; table->view == VIEW_POSITIONS && i < folding->slices.count; i++)
        put_stretch(table, folding, &folding->slices.items[i]);
    for (size_t i = 0; table->view == VIEW_PHASES && i < folding->phases.count; i++)
        put_stretch(table, folding, &folding->phases.items[i]);
    for (size_t i = 0; table->view == VIEW_SAMPLES && i < folding->dots.count; i++)
        put_dot(table, folding, &folding->dots.items[i]);
    for (size_t i = 0; table->view == VIEW_ADDRESSES && i < folding->accesses.count; i++)
        put_access(table, folding, &folding->accesses.items[i]);
    if (table->view == VIEW_OBJECTS)
        put_objects(table, folding);
    if (table->view == VIEW_MODES)
        put_modes(table, folding);
    table_flush(&table->table, heading);
}

void put_side_by_side(const struct folding pair[2], const struct fold_counters *counters,
                      struct study *study)
{
    static const char *const letters[] = {"A ", "B "};
    struct table table = study_table(study, &position_columns[1], 1);
    for (size_t side = 0; side < 2; side++) {
        const struct column columns[] = {
            COLUMN(NULL, side ? "B time" : "A time", UNIT_SECONDS, .spare = SPARE_EXTRA),
            COLUMN(NULL, side ? "B function" : "A function", UNIT_TEXT)};
        ADD_COLUMNS(&table, columns);
        add_rate_columns(&table, counters, letters[side], &study->pool);
    }
    for (size_t i = 0; i < pair->slices.count; i++) {
        double centre = (pair->slices.items[i].from + pair->slices.items[i].to) / 2;
        TABLE_PUT(&table, real_cell(centre));
        for (const struct folding *side = pair; side < pair + 2; side++) {
            const struct stretch *slice = &side->slices.items[i];
            TABLE_PUT(&table, real_cell(centre * side->seconds), text_cell(function_text(slice)));
            put_rates(&table, counters, side, slice->from, slice->to);
        }
    }
    table_flush(&table, pool_printf(&table.pool, "Side by side: B takes %.2f times as long as A",
                                    pair[1].seconds / pair[0].seconds));
    table_finish(&table);
}
