/* The database, with threads that measure while another one takes profiles. */
#include <pthread.h>
#include <stdio.h>

#include "api/prof.h"
#include "lib/core/calls.h"
#include "lib/core/threads.h"
#include "lib/core/traffic.h"
#include "lib/format/chunk.h"
#include "lib/image/snapshot.h"
#include "test/support/unit.h"

#define WORKERS 3
#define ROUNDS 3000
#define NAMES 300

static const char routine[] = "MPI_Send";
static _Atomic int finished;

static const struct node *child_named(const struct thread *thread, const struct node *parent,
                                      const char *name)
{
    const struct node *node = thread->root;
    while (node && (node->parent != parent || strcmp(node->text, name) != 0))
        node = node->next;
    return node;
}

static __attribute__((noinline)) void send_to(struct communicator *communicator, int rank)
{
    struct call call = call_begin(routine, __builtin_return_address(0), __builtin_dwarf_cfa());
    struct mpi_node *node = call_end(call);
    ADD(node->sent, 8);
    struct flow_key key = {communicator, rank, 0, size_class(8)};
    struct flow *flow = flow_find(key);
    flow_count(flow ? flow : flow_add(key, rank), 8);
}

static void *work(void *communicator)
{
    for (int round = 0; round < ROUNDS; round++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", round % NAMES);
        PROF_START("outer");
        PROF_START(name);
        PROF_STOP(name);
        send_to(communicator, round % 7);
        PROF_EVENT(name, round);
        PROF_COUNT("rounds", 1);
        PROF_STOP("outer");
    }
    finished++;
    return NULL;
}

static void assert_profile_is_sound(void)
{
    struct buffer bytes = {0};
    struct view view = view_of_own(database());
    snapshot_profile(&bytes, &view, (struct stamp){0});
    const unsigned char *start = (const unsigned char *)bytes.bytes;
    struct cursor file = {start, start + bytes.size, false};
    struct chunk chunk;
    assert_int_equal(chunk_scan(&file, &chunk), SCAN_CHUNK);
    assert_true(chunk_is_intact(&chunk));
    buffer_free(&bytes);
}

TEST(counts_are_exact_while_profiles_are_taken)
{
    assert_non_null(measured_thread());
    struct communicator *communicator = communicator_new();
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, communicator);
    PROF_GROUP("never used", "switched");
    for (int on = 0; finished < WORKERS; on = !on) {
        prof_group_switch("switched", on);
        assert_profile_is_sound();
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);

    unsigned number = 0;
    for (const struct thread *thread = threads_first()->next; thread; thread = thread->next) {
        assert_int_equal(thread->number, ++number);
        assert_null(thread->current);
        const struct node *outer = child_named(thread, thread->root, "outer");
        assert_int_equal(outer->calls, ROUNDS);
        assert_int_equal(child_named(thread, outer, "name 299")->calls, ROUNDS / NAMES);
        const struct mpi_node *send = (const struct mpi_node *)child_named(thread, outer, routine);
        assert_int_equal(send->sent, 8 * ROUNDS);
        assert_in_range(send->node.ticks, 1, outer->ticks);
    }
    assert_int_equal(number, WORKERS);
}

static void *run_under(void *path)
{
    prof_path own = PROF_RUN_UNDER(path);
    PROF_COUNT("rounds", 1);
    PROF_RUN_UNDER(own);
    return this_thread;
}

TEST(a_path_is_borrowed_while_its_owner_goes_on)
{
    pthread_t borrower;
    void *result;
    PROF_START("maker");
    pthread_create(&borrower, NULL, run_under, (void *)PROF_CAPTURE());
    PROF_STOP("maker");
    PROF_GROUP_OFF("another");
    PROF_SCOPE("later");
    pthread_join(borrower, &result);
    const struct thread *thread = result;
    assert_int_equal(child_named(thread, thread->root, "maker")->calls, 0);
}

TEST(an_unused_communicator_record_is_reused)
{
    struct communicator *first = communicator_new();
    communicator_hold(first);
    communicator_release(first);
    assert_ptr_not_equal(communicator_new(), first);
    communicator_release(first);
    assert_ptr_equal(communicator_new(), first);
}

TEST(a_lookup_finds_every_item_even_when_hashes_collide)
{
    static int items[5000];
    struct arena arena = {0};
    struct lookup lookup = {0};
    for (size_t i = 0; i < LENGTH_OF(items); i++)
        assert_true(lookup_add(&lookup, &arena, i / 5 * 977, &items[i]));
    for (uint64_t group = 0; group < LENGTH_OF(items) / 5; group++) {
        size_t probe = 0, found = 0;
        for (const int *item; (item = lookup_next(&lookup, group * 977, &probe)); found++)
            assert_int_equal((item - items) / 5, group);
        assert_int_equal(found, 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_while_profiles_are_taken),
        cmocka_unit_test(a_path_is_borrowed_while_its_owner_goes_on),
        cmocka_unit_test(an_unused_communicator_record_is_reused),
        cmocka_unit_test(a_lookup_finds_every_item_even_when_hashes_collide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
