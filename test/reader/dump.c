/* Writes all that the reader gives as lines of fields, to compare with pprof's tables.
 *     dump RUN tree | events FROM TO | table REPORT OPTIONS... | metadata KEY */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <profread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void put_text(const char *text)
{
    printf("%s\x1f", text ? text : "");
}

/* Bits, which no locale changes. */
static void put_real(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value))
        put_text(NULL);
    else
        printf("\x1d%" PRIu64 "\x1f", bits);
}

static void put_integer(int64_t value)
{
    printf("\x1c%" PRId64 "\x1f", value);
}

static void end_row(const char *kind)
{
    printf("%s\x1e", kind);
}

static void put_path(const profread_node *node)
{
    if (!node)
        return;
    put_path(profread_node_parent(node));
    printf("%s%s", profread_node_parent(node) ? " => " : "", profread_node_name(node));
}

static void dump_tree(const profread_rank *rank, int number, const profread_thread *thread)
{
    for (const profread_node *node = profread_thread_root(thread); node;
         node = profread_node_next(node)) {
        put_integer(number);
        put_integer(profread_thread_number(thread));
        put_path(node);
        put_text(NULL);
        put_text(profread_node_group(node));
        put_integer((int64_t)profread_node_calls(node));
        put_real(profread_node_exclusive_s(node));
        put_real(profread_node_inclusive_s(node));
        put_integer((int64_t)profread_node_bytes_sent(node));
        put_integer((int64_t)profread_node_bytes_received(node));
        put_text(profread_thread_name(thread));
        for (size_t i = 0; i < profread_counter_count(rank); i++) {
            put_text(profread_counter_name(rank, i));
            put_real(profread_node_exclusive_count(node, i));
            put_real(profread_node_inclusive_count(node, i));
        }
        end_row("node");
    }
}

static void dump_events(profread_run *run, int rank, int thread, char **times)
{
    profread_events *events =
        profread_events_open(run, rank, thread, strtod(times[0], NULL), strtod(times[1], NULL));
    if (!events) {
        put_text(profread_error());
        end_row("error");
    }
    for (int kind; (kind = profread_events_next(events)) > 0;) {
        put_integer(rank);
        put_integer(thread);
        put_integer(kind);
        put_real(profread_event_time_s(events));
        put_text(profread_event_name(events));
        put_text(profread_event_detail(events));
        put_integer(profread_event_peer(events));
        put_integer(profread_event_tag(events));
        put_text(profread_event_communicator(events));
        put_integer((int64_t)profread_event_bytes_sent(events));
        put_integer((int64_t)profread_event_bytes_received(events));
        put_integer((int64_t)profread_event_request(events));
        put_real(profread_event_value(events));
        end_row("event");
    }
    profread_events_close(events);
}

static void dump_rank(profread_run *run, int number, char **words)
{
    profread_rank *rank = profread_rank_open(run, number);
    put_integer(number);
    put_text(rank ? profread_rank_host(rank) : profread_error());
    put_text(profread_rank_status(rank));
    put_real(profread_rank_wall_s(rank));
    for (size_t i = 0; profread_rank_key(rank, i); i++) {
        put_text(profread_rank_key(rank, i));
        put_text(profread_rank_metadata(rank, profread_rank_key(rank, i)));
    }
    end_row(rank ? "rank" : "absent");
    for (size_t i = 0; i < profread_thread_count(rank); i++) {
        const profread_thread *thread = profread_thread_at(rank, i);
        if (strcmp(words[0], "tree") == 0)
            dump_tree(rank, number, thread);
        else
            dump_events(run, number, profread_thread_number(thread), words + 1);
    }
    profread_rank_close(rank);
}

static void dump_table(profread_table *table)
{
    size_t columns = profread_column_count(table);
    for (size_t column = 0; column < columns; column++)
        put_text(profread_column_name(table, column));
    end_row("header");
    for (size_t row = 0; row < profread_row_count(table); row++) {
        for (size_t column = 0; column < columns; column++) {
            int kind = profread_cell_kind(table, row, column);
            if (kind == PROFREAD_INTEGER)
                put_integer(profread_cell_integer(table, row, column));
            else if (kind == PROFREAD_REAL)
                put_real(profread_cell_number(table, row, column));
            else
                put_text(profread_cell_text(table, row, column));
        }
        end_row("row");
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || !setlocale(LC_ALL, ""))
        return 2;
    profread_run *run = profread_open(argv[1]);
    profread_table *table = NULL;
    const char *value = NULL;
    if (run && strcmp(argv[2], "table") == 0)
        table = profread_table_open(run, argv[3], (const char *const *)argv + 4);
    else if (run && strcmp(argv[2], "metadata") == 0)
        value = profread_metadata(run, argv[3]);
    else if (run && chdir("/") == 0)
        for (int rank = 0; rank < profread_rank_count(run); rank++)
            dump_rank(run, rank, argv + 2);
    if (value || *profread_error()) {
        put_text(value ? value : profread_error());
        end_row(value ? "value" : "error");
    }
    for (size_t i = 0; profread_warning(run, i); i++) {
        put_text(profread_warning(run, i));
        end_row("warning");
    }
    profread_close(run);
    if (table)
        dump_table(table);
    profread_table_close(table);
    return 0;
}
