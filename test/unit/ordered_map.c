/* Results come back in order, and only a few at a time are under way. */
#include "pprof/parallel/ordered_map.h"

#include <unistd.h>

#include "pprof/parallel/team.h"
#include "test/support/unit.h"

#define THREADS 5

struct tally {
    size_t described, merged, last;
};

static bool square(void *context, struct cursor task, struct buffer *result)
{
    (void)context;
    uint64_t number = decode_uint(&task);
    if (number % 50 == 0)
        usleep(2000); /* so that later blocks overtake it */
    encode_uint(result, number * number);
    return true;
}

static void describe(void *state, size_t block, struct buffer *task)
{
    struct tally *tally = state;
    assert_int_equal(block, tally->described++);
    assert_true(tally->described - tally->merged <= (size_t)4 * THREADS);
    encode_uint(task, block);
}

static bool merge(void *state, size_t block, struct cursor result)
{
    struct tally *tally = state;
    assert_int_equal(block, tally->merged++);
    assert_int_equal(decode_uint(&result), block * block);
    return block != tally->last;
}

static size_t blocks_merged(size_t threads, size_t count, size_t last)
{
    static const struct job job = {"square", square};
    struct messages messages = {0};
    team_form(&(struct team_request){.launch.processes = 1, .threads = threads}, &messages);
    struct tally tally = {.last = last};
    ordered_map(&(struct plan){
        .job = &job, .block_count = count, .state = &tally, .describe = describe, .merge = merge});
    return tally.merged;
}

TEST(keeps_the_order)
{
    for (size_t threads = 1; threads <= THREADS; threads += 2)
        for (size_t count = 0; count < 500; count = 3 * count + 1)
            assert_int_equal(blocks_merged(threads, count, SIZE_MAX), count);
}

TEST(stops_on_request)
{
    assert_int_equal(blocks_merged(THREADS, 1000, 70), 71);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_the_order),
                                       cmocka_unit_test(stops_on_request)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
