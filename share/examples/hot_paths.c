/* A tool of your own: each rank's costliest call paths, its largest message, and the efficiency.
 *
 *     cc hot_paths.c -o hot_paths -lprofread
 *     ./hot_paths RUN
 */
#include <inttypes.h>
#include <math.h>
#include <profread.h>
#include <stdio.h>

#define LEAST_SHARE 0.05

static void print_path(const profread_node *node)
{
    if (profread_node_parent(node)) {
        print_path(profread_node_parent(node));
        fputs(" => ", stdout);
    }
    fputs(profread_node_name(node), stdout);
}

static void print_hot_paths(const profread_thread *thread)
{
    const profread_node *root = profread_thread_root(thread);
    for (const profread_node *node = root; node; node = profread_node_next(node)) {
        if (profread_node_exclusive_s(node) < LEAST_SHARE * profread_node_inclusive_s(root))
            continue;
        printf("  %12.6f s %9" PRIu64 " calls %12" PRIu64 " bytes sent  ",
               profread_node_exclusive_s(node), profread_node_calls(node),
               profread_node_bytes_sent(node));
        print_path(node);
        putchar('\n');
    }
}

/* Says nothing of a run without a trace. */
static void print_largest_message(profread_run *run, int rank, int thread)
{
    profread_events *events = profread_events_open(run, rank, thread, 0, INFINITY);
    uint64_t largest = 0;
    int peer = -1;
    for (int kind; (kind = profread_events_next(events)) > 0;)
        if (kind == PROFREAD_SEND && profread_event_bytes_sent(events) > largest) {
            largest = profread_event_bytes_sent(events);
            peer = profread_event_peer(events);
        }
    if (largest)
        printf("  largest message: %" PRIu64 " bytes to rank %d\n", largest, peer);
    profread_events_close(events);
}

static void print_rank(profread_run *run, int number)
{
    profread_rank *rank = profread_rank_open(run, number);
    if (!rank)
        fprintf(stderr, "%s\n", profread_error());
    for (size_t i = 0; i < profread_thread_count(rank); i++) {
        const profread_thread *thread = profread_thread_at(rank, i);
        printf("rank %d, thread %d, on %s\n", number, profread_thread_number(thread),
               profread_rank_host(rank));
        print_hot_paths(thread);
        print_largest_message(run, number, profread_thread_number(thread));
    }
    profread_rank_close(rank);
}

static void print_efficiency(profread_run *run)
{
    profread_table *table = profread_table_open(run, "efficiency", NULL);
    size_t metric = profread_column(table, "metric"), value = profread_column(table, "value");
    for (size_t row = 0; row < profread_row_count(table); row++)
        printf("%s: %.4f\n", profread_cell_text(table, row, metric),
               profread_cell_number(table, row, value));
    profread_table_close(table);
}

int main(int argc, char **argv)
{
    profread_run *run = profread_open(argc > 1 ? argv[1] : ".");
    if (!run) {
        fprintf(stderr, "%s\n", profread_error());
        return 2;
    }
    for (int rank = 0; rank < profread_rank_count(run); rank++)
        print_rank(run, rank);
    print_efficiency(run);
    for (size_t i = 0; profread_warning(run, i); i++)
        fprintf(stderr, "warning: %s\n", profread_warning(run, i));
    profread_close(run);
    return 0;
}
