/* Each rank's I/O, by file and routine. */
#include "pprof/analysis/reports.h"
#include "pprof/util/folder.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("file", "File", UNIT_TEXT, .label = true),
    COLUMN("name", "Routine", UNIT_TEXT),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("time_s", "Time", UNIT_SECONDS, .sort_key = "incl_s"),
    COLUMN("bytes", "Bytes", UNIT_BYTES),
    COLUMN("bytes_per_s", "Bandwidth", UNIT_BANDWIDTH, .spare = SPARE_LAST,
           .sort_key = "bandwidth"),
};

struct operation {
    uint32_t file, routine;
};

struct operation_sum {
    uint64_t calls, bytes;
    double time_s;
};

struct io_report {
    struct study *study;
    struct table table;
    struct map files;
    struct map operations;
};

/* The time of a non-blocking or split routine leaves out most of the transfer. */
static bool times_whole_transfer(const char *routine)
{
    return !strstr(routine, "_iread") && !strstr(routine, "_iwrite") &&
           !strstr(routine, "_begin") && !has_suffix(routine, "_end");
}

static void add_sum(struct io_report *report, struct operation key, struct operation_sum added)
{
    struct operation_sum *sum = map_get(&report->operations, &key, sizeof key);
    sum->calls += added.calls;
    sum->bytes += added.bytes;
    sum->time_s += added.time_s;
}

static void add_rank(void *state, const struct profile *profile)
{
    struct io_report *report = state;
    for (size_t i = 0; i < profile->io.count; i++) {
        const struct io_record *record = &profile->io.items[i];
        uint32_t file = map_index(&report->files, record->file, strlen(record->file));
        add_sum(report, (struct operation){file, record->routine},
                (struct operation_sum){record->calls, record->bytes,
                                       profile_seconds(profile, record->ticks)});
    }
}

static void encode(void *state, struct buffer *out)
{
    const struct io_report *report = state;
    encode_uint(out, report->operations.count);
    for (size_t i = 0; i < report->operations.count; i++) {
        const struct operation *key = map_key(&report->operations, i);
        wire_put_key(out, &report->files, key->file);
        encode_uint(out, key->routine);
        buffer_append(out, map_value(&report->operations, i), sizeof(struct operation_sum));
    }
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct io_report *report = state;
    for (size_t left = decode_count(in); left > 0; left--) {
        struct operation key = {.file = wire_take_key(in, &report->files)};
        key.routine = numbers->names.items[decode_uint(in)];
        struct operation_sum sum;
        WIRE_TAKE(in, sum);
        add_sum(report, key, sum);
    }
}

static void emit(void *state, const struct origin *origin)
{
    struct io_report *report = state;
    for (size_t i = 0; i < report->operations.count; i++) {
        const struct operation *key = map_key(&report->operations, i);
        const struct operation_sum *sum = map_value(&report->operations, i);
        const char *routine = study_name(report->study, key->routine)->text;
        bool timed = !run_is_imported(&report->study->run);
        bool has_bandwidth = timed && sum->bytes && times_whole_transfer(routine);
        TABLE_PUT(&report->table, origin->rank, text_cell(map_key(&report->files, key->file)),
                  text_cell(routine), count_cell(sum->calls),
                  timed ? real_cell(sum->time_s) : EMPTY_CELL, count_cell(sum->bytes),
                  has_bandwidth ? ratio_cell((double)sum->bytes, sum->time_s) : EMPTY_CELL);
    }
    table_flush(&report->table, origin->heading);
    map_clear(&report->operations);
    map_clear(&report->files);
}

bool report_io(struct study *study)
{
    struct io_report report = {
        .study = study,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .operations.value_size = sizeof(struct operation_sum),
    };
    if (!table_choose_order(&report.table, "time_s", study->messages))
        return false;
    const struct gatherer gatherer = {.add_rank = add_rank,
                                      .emit = emit,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    if (study_finish_empty(study, &report.table))
        messages_add(study->messages, SEVERITY_NOTE, "no I/O was recorded; %s",
                     run_is_imported(&study->run)
                         ? "TAU records it by file with `tau_exec -io`"
                         : "`profrun --files` adds POSIX and stdio calls to MPI-IO");
    map_clear(&report.operations);
    map_clear(&report.files);
    return true;
}
