/* Each rank's MPI routines, or their call sites. */
#include <stdlib.h>

#include "pprof/analysis/durations.h"
#include "pprof/analysis/reports.h"
#include "pprof/analysis/sites.h"

static const struct column site_columns[] = {
    COLUMN("function", NULL, UNIT_TEXT),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("inlined_in", NULL, UNIT_TEXT),
    COLUMN("module", NULL, UNIT_TEXT),
    COLUMN(NULL, "Routine", UNIT_TEXT),
    COLUMN(NULL, "Called from", UNIT_TEXT, .label = true),
};

struct routine_use {
    uint32_t name;
    struct place place;     /* no frame unless split by site */
    const char *inlined_in; /* lies in the key */
    const uint32_t *frames; /* of one call that has the place */
    size_t frame_count;
    uint64_t calls, bytes_sent, bytes_received;
    bool knows_sent, knows_received;
    double time_s;
    struct durations durations;
};

struct mpi_report {
    struct study *study;
    struct table table;
    struct map uses;
    struct buffer key;
    double measured_s;
    struct pool frames;
};

/* Sites merge by their place in the source, since a compiler may duplicate a call. */
static struct routine_use *use_for(struct mpi_report *report, const struct node *node)
{
    struct buffer *key = &report->key;
    buffer_clear(key);
    buffer_append(key, &node->name, sizeof node->name);
    struct place place = {0};
    if (report->study->query->sites && node->mpi) {
        place = place_of_call(report->study, node->mpi->frames, node->mpi->frame_count);
        buffer_printf(key, "%s%c%s%c%u%c", place.frame->function, 0, place.frame->file, 0,
                      place.frame->line, 0);
        buffer_printf(key, "%s%c", place.frame->line ? "" : place.module, 0);
    }
    size_t callers_offset = key->size;
    for (size_t i = 1; i <= place.inlined_callers; i++) {
        struct pool pool = {0};
        buffer_printf(key, "%s%s", i > 1 ? ", in " : "", place_text(&place.frame[i], &pool));
        pool_free(&pool);
    }
    if (key->failed)
        out_of_memory();

    uint32_t index = map_index(&report->uses, key->bytes, key->size);
    struct routine_use *use = map_value(&report->uses, index);
    if (report->study->query->total)
        use->durations.ticks_per_second = report->study->first_ticks_per_second;
    if (place.frame && !use->frames) {
        use->frame_count = node->mpi->frame_count;
        use->frames = (const void *)pool_copy(&report->frames, node->mpi->frames,
                                              use->frame_count * sizeof *use->frames);
    }
    use->name = node->name;
    use->place = place;
    use->inlined_in = (const char *)map_key(&report->uses, index) + callers_offset;
    return use;
}

static void add_node(struct mpi_report *report, const struct profile *profile,
                     const struct node *node)
{
    struct routine_use *use = use_for(report, node);
    use->calls += node->calls;
    use->time_s += node->outermost ? profile_seconds(profile, node->ticks) : 0;
    if (node->mpi) {
        use->bytes_sent += node->mpi->bytes_sent;
        use->bytes_received += node->mpi->bytes_received;
        durations_add(&use->durations, node->mpi, profile->process.ticks_per_second);
    }
}

static void add_stated_bytes(struct mpi_report *report, const struct stated_bytes *stated)
{
    struct routine_use *use = use_for(report, &(struct node){.name = stated->routine});
    *(stated->received ? &use->bytes_received : &use->bytes_sent) += stated->bytes;
    *(stated->received ? &use->knows_received : &use->knows_sent) = true;
}

/* TAU's group also has "MPI Collective Sync", which is a part of other routines' time. */
static bool is_routine(const struct mpi_report *report, const struct node *node)
{
    const struct name *name = study_name(report->study, node->name);
    return node->visible && name->is_mpi && strncmp(name->text, "MPI ", strlen("MPI ")) != 0;
}

static void add_rank(void *state, const struct profile *profile)
{
    struct mpi_report *report = state;
    report->measured_s += profile_seconds(profile, profile_measured_ticks(profile));
    for (size_t t = 0; t < profile->threads.count; t++) {
        const struct thread *thread = &profile->threads.items[t];
        for (size_t i = 0; i < thread->node_count; i++)
            if (is_routine(report, &thread->nodes[i]))
                add_node(report, profile, &thread->nodes[i]);
    }
    for (size_t i = 0; i < profile->stated_bytes.count; i++)
        add_stated_bytes(report, &profile->stated_bytes.items[i]);
}

static void encode(void *state, struct buffer *out)
{
    const struct mpi_report *report = state;
    encode_real(out, report->measured_s);
    encode_uint(out, report->uses.count);
    for (size_t i = 0; i < report->uses.count; i++) {
        const struct routine_use *use = map_value(&report->uses, i);
        WIRE_PUT(out, *use);
        encode_bytes(out, use->frames, use->frame_count * sizeof *use->frames);
    }
}

/* The pointers of the added use mean nothing here, so its place is found again from its frames. */
static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct mpi_report *report = state;
    report->measured_s += decode_real(in);
    for (size_t left = decode_count(in); left > 0; left--) {
        struct routine_use added;
        WIRE_TAKE(in, added);
        struct mpi_call call = {0};
        call.frames = renumbered_frames(numbers, in, &call.frame_count);
        struct routine_use *use =
            use_for(report, &(struct node){.name = numbers->names.items[added.name],
                                           .mpi = call.frame_count ? &call : NULL});
        free(call.frames);
        use->calls += added.calls;
        use->time_s += added.time_s;
        use->bytes_sent += added.bytes_sent;
        use->bytes_received += added.bytes_received;
        use->knows_sent |= added.knows_sent;
        use->knows_received |= added.knows_received;
        durations_merge(&use->durations, &added.durations);
    }
}

static void put_durations(struct table *table, const struct durations *durations)
{
    if (durations->calls == 0)
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL);
    else
        TABLE_PUT(table, real_cell(durations->shortest_s),
                  real_cell(durations_quantile(durations, 0.5)),
                  real_cell(durations_quantile(durations, 0.99)), real_cell(durations->longest_s));
}

static void put_site(struct table *table, const struct routine_use *use, const char *routine)
{
    static const struct source_frame unknown = {.function = "", .file = ""};
    const struct source_frame *frame = use->place.frame ? use->place.frame : &unknown;
    /* The line comes first, so that it survives when a narrow terminal shortens the text. */
    const char *line = place_line(frame, &table->pool);
    const char *text =
        line ? pool_printf(&table->pool, "%s in %s", line, frame->function) : frame->function;
    if (*use->inlined_in)
        text = pool_printf(&table->pool, "%s, inlined in %s", text, use->inlined_in);
    TABLE_PUT(table, text_cell(frame->function), text_cell(*frame->file ? frame->file : NULL),
              frame->line ? count_cell(frame->line) : EMPTY_CELL,
              text_cell(*use->inlined_in ? use->inlined_in : NULL), text_cell(use->place.module),
              text_cell(routine), text_cell(text));
}

static void emit(void *state, const struct origin *origin)
{
    struct mpi_report *report = state;
    struct table *table = &report->table;
    bool knows_all = !run_is_imported(&report->study->run);
    for (size_t i = 0; i < report->uses.count; i++) {
        const struct routine_use *use = map_value(&report->uses, i);
        const char *routine = study_name(report->study, use->name)->text;
        struct cell share = ratio_cell(use->time_s, report->measured_s);
        TABLE_PUT(table, origin->rank, text_cell(routine), count_cell(use->calls),
                  real_cell(use->time_s), share, share,
                  knows_all || use->knows_sent ? count_cell(use->bytes_sent) : EMPTY_CELL,
                  knows_all || use->knows_received ? count_cell(use->bytes_received) : EMPTY_CELL);
        put_durations(table, &use->durations);
        if (report->study->query->sites)
            put_site(table, use, routine);
    }
    table_flush(table, origin->heading);
    map_clear(&report->uses);
    pool_free(&report->frames);
    report->measured_s = 0;
}

bool report_mpi(struct study *study)
{
    bool sites = study->query->sites;
    const struct column columns[] = {
        COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
        COLUMN("name", sites ? NULL : "Routine", UNIT_TEXT, .label = !sites),
        COLUMN("calls", "Calls", UNIT_COUNT),
        COLUMN("time_s", "Time", UNIT_SECONDS, .sort_key = "incl_s"),
        COLUMN(NULL, "Of run", UNIT_SHARE, .spare = SPARE_USEFUL, .sort_key = "excl_s"),
        COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA),
        COLUMN("bytes_sent", "Sent", UNIT_BYTES, .spare = sites ? SPARE_USEFUL : SPARE_LAST),
        COLUMN("bytes_recv", "Received", UNIT_BYTES, .spare = sites ? SPARE_USEFUL : SPARE_LAST),
        COLUMN("min_s", "Min", UNIT_SECONDS, .spare = SPARE_EXTRA),
        COLUMN("median_s", "~Median", UNIT_SECONDS, .spare = SPARE_DETAIL),
        COLUMN("p99_s", "~99%", UNIT_SECONDS, .spare = SPARE_EXTRA),
        COLUMN("max_s", "Max", UNIT_SECONDS, .spare = SPARE_DETAIL),
    };
    struct mpi_report report = {
        .study = study,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .uses.value_size = sizeof(struct routine_use),
    };
    if (sites)
        table_add_columns(&report.table, site_columns, COUNT_OF(site_columns));
    if (!table_choose_order(&report.table, "time_s", study->messages))
        return false;

    const struct gatherer gatherer = {.add_rank = add_rank,
                                      .emit = emit,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    if (study_finish_empty(study, &report.table))
        messages_add(study->messages, SEVERITY_NOTE, "no MPI calls were recorded");
    else if (run_is_imported(&study->run))
        messages_add(study->messages, SEVERITY_NOTE,
                     "TAU records no call sites or single durations, and bytes only for some "
                     "routines; `pprof events` has all its message sizes");
    buffer_free(&report.key);
    map_clear(&report.uses);
    pool_free(&report.frames);
    return true;
}
