/* The precise path on constructed perf records, and what a signal handler asks of the loader. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/features/sample/accesses.h"
#include "lib/features/sample/moments.h"
#include "lib/features/sample/precise.h"
#include "lib/format/decode.h"
#include "test/support/unit.h"

#define LOAD_ID 71
#define STORE_ID 72
#define HIT(level) (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))

static struct perf_event_mmap_page page;
static unsigned char data[512];

static void put_bytes(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        memcpy(&data[page.data_head++ % sizeof data], (const char *)bytes + i, 1);
}

static void put(uint32_t type, const void *content, size_t size)
{
    struct perf_event_header header = {.type = type, .size = (uint16_t)(sizeof header + size)};
    put_bytes(&header, sizeof header);
    put_bytes(content, size);
}

static void put_sample(struct ring_sample sample)
{
    put(PERF_RECORD_SAMPLE, &sample, sizeof sample);
}

static void expect_access(struct cursor *in, int64_t step, struct access expected)
{
    assert_int_equal(decode_uint(in), CODE_ACCESS);
    assert_int_equal(decode_int(in), step);
    assert_int_equal(decode_uint(in), expected.kind);
    assert_int_equal(decode_uint(in), expected.level);
    assert_int_equal(decode_uint(in), expected.cost);
    assert_int_equal(decode_uint(in), expected.accesses);
    decode_uint(in);
    assert_int_equal(decode_int(in), expected.address);
    assert_int_equal(decode_int(in), expected.instruction);
}

TEST(loads_and_stores_reach_the_stream_across_the_end_of_the_ring)
{
    static struct scribe scribe;
    scribe.block = calloc(1, sizeof *scribe.block + 4096);
    scribe.block->capacity = 4096;
    struct accesses accesses = {.loads = {-1, LOAD_ID},
                                .stores = {-1, STORE_ID},
                                .precise_ring = {&page, data, sizeof data, 0},
                                .load_period = 1000,
                                .store_period = 7000};
    page.data_head = page.data_tail = 3 * sizeof data - 80;
    put_sample((struct ring_sample){0x400, 100, 0x9000, LOAD_ID, 5, HIT(L1)});
    put_sample((struct ring_sample){0x410, 130, 0x9040, LOAD_ID, 310, HIT(LOC_RAM)});
    put(PERF_RECORD_THROTTLE, (uint64_t[]){1, 2, 3}, 24);
    put(PERF_RECORD_LOST, (uint64_t[]){LOAD_ID, 9}, 16);
    put_sample((struct ring_sample){0x410, 140, 0, LOAD_ID, 5, HIT(L1)});
    put_sample((struct ring_sample){0x430, 190, 0x9048, STORE_ID, 1, PERF_MEM_S(OP, STORE)});
    accesses_collect(&accesses, &scribe);

    struct cursor in = {scribe.block->bytes, stream_end(scribe.block), false};
    expect_access(&in, 100, (struct access){SAMPLE_LOAD, LEVEL_L1, 5, 2000, 0x9000, 0x400});
    expect_access(&in, 30, (struct access){SAMPLE_LOAD, LEVEL_DRAM, 310, 2000, 0x40, 0x10});
    expect_access(&in, 60, (struct access){SAMPLE_STORE, LEVEL_UNKNOWN, 0, 14000, 8, 0x20});
    assert_int_equal(cursor_left(&in), 0);
    assert_int_equal(scribe.losses[LOST_ACCESSES], 9);
    assert_false(accesses_are_waiting(&accesses));
    free(scribe.block);
}

TEST(a_record_without_a_size_empties_the_ring)
{
    struct ring ring = {&page, data, sizeof data, 0};
    memset(data, 0, sizeof data);
    page.data_head = page.data_tail + 64;
    assert_false(ring_next(&ring, &(struct ring_sample){0}));
    assert_true(ring_is_empty(&ring));
}

TEST(levels_come_from_flags_or_numbers)
{
    const uint64_t missed = PERF_MEM_S(LVL, MISS);
    const struct {
        uint64_t source;
        enum memory_level level;
    } cases[] = {
        {0x10268100142, LEVEL_L1},
        {HIT(LFB), LEVEL_FILL_BUFFER},
        {HIT(L2), LEVEL_L2},
        {HIT(L3), LEVEL_L3},
        {HIT(REM_RAM1), LEVEL_REMOTE},
        {PERF_MEM_S(LVLNUM, LFB), LEVEL_FILL_BUFFER},
        {PERF_MEM_S(LVLNUM, RAM), LEVEL_DRAM},
        {PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE), LEVEL_REMOTE},
        {missed | PERF_MEM_S(LVL, L3), LEVEL_DRAM},
        {missed | PERF_MEM_S(LVL, L1), LEVEL_UNKNOWN},
        {PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA), LEVEL_UNKNOWN},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_int_equal(level_of_source(cases[i].source), cases[i].level);
}

static void describe(const char *name, const char *text)
{
    char path[PATH_MAX];
    assert_true(join_path(path, "sources/cpu_core", name));
    assert_true(write_file_at(path, 0, 0, text, strlen(text)));
}

TEST(events_follow_the_kernels_description)
{
    struct precise_events events;
    assert_true(make_folders("sources/cpu_core/events") && make_folders("sources/cpu_core/format"));
    describe("type", "4\n");
    describe("format/event", "config:0-7,32-35\n");
    describe("format/umask", "config:8-15\n");
    describe("events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
    describe("events/mem-stores", "event=0x1cd,umask=0x2\n");
    precise_events_find(&events, "sources");
    assert_false(events.has_loads);

    describe("format/ldlat", "config1:0-15\n");
    describe("events/mem-loads-aux", "event=0x03,umask=0x82\n");
    precise_events_find(&events, "sources");
    assert_true(events.has_loads && events.has_stores && events.needs_companion);
    assert_int_equal(events.loads.type, 4);
    assert_int_equal(events.loads.config, 0x1cd);
    assert_int_equal(events.loads.config1, 3);
    assert_int_equal(events.stores.config, 0x1000002cd);
    assert_int_equal(events.companion.config, 0x8203);
}

TEST(the_loaders_list_gives_the_same_modules)
{
    const uintptr_t addresses[] = {(uintptr_t)put, (uintptr_t)data, (uintptr_t)stdout};
    struct dl_phdr_info found = {0}, listed = {0};
    for (size_t i = 0; i < LENGTH_OF(addresses); i++) {
        assert_true(loaded_find(addresses[i], &found) &&
                    loaded_find_in_list(addresses[i], &listed));
        assert_ptr_equal(found.dlpi_phdr, listed.dlpi_phdr);
        assert_true(loaded_holds(&found, addresses[i]));
    }
    assert_false(loaded_find_in_list((uintptr_t)&found, &listed) ||
                 loaded_find_in_list(8, &listed));
}

TEST(threads_that_start_apart_meet_at_evenly_random_moments)
{
    const uint64_t mean = 10000000, start = UINT64_C(1800000000000000000), count = 20000;
    uint64_t one = start, other = start + mean / 3, together = 0;
    unsigned phases[4] = {0}, lengths[4] = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t before = one;
        one += 30000;
        one += until_next_moment(one, mean);
        while (other < one) {
            other += 80000;
            other += until_next_moment(other, mean);
        }
        together += one == other;
        phases[one % mean * 4 / mean]++;
        uint64_t quarter = (one - before - mean / 2) * 4 / mean;
        lengths[quarter % 4] += quarter < 4;
        assert_in_range(one - before, mean * 7 / 16, 2 * mean);
    }
    assert_in_range(together, count * 99 / 100, count);
    assert_in_range((one - start) / count, mean * 99 / 100, mean * 101 / 100);
    for (int i = 0; i < 4; i++) {
        assert_in_range(phases[i], count * 24 / 100, count * 26 / 100);
        assert_in_range(lengths[i], count * 24 / 100, count * 26 / 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_and_stores_reach_the_stream_across_the_end_of_the_ring),
        cmocka_unit_test(a_record_without_a_size_empties_the_ring),
        cmocka_unit_test(levels_come_from_flags_or_numbers),
        cmocka_unit_test(events_follow_the_kernels_description),
        cmocka_unit_test(threads_that_start_apart_meet_at_evenly_random_moments),
        cmocka_unit_test(the_loaders_list_gives_the_same_modules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
