/* The small parts that reports are made of. */
#include <math.h>
#include <string.h>

#include "pprof/analysis/spread.h"
#include "pprof/render/unicode.h"
#include "pprof/util/map.h"
#include "pprof/util/rank_set.h"
#include "pprof/util/units.h"
#include "test/support/unit.h"

TEST(map_keeps_numbers_and_values_as_it_grows)
{
    struct map map = {.value_size = sizeof(uint32_t)};
    for (int round = 0; round < 2; round++)
        for (uint32_t key = 0; key < 5000; key++)
            *(uint32_t *)map_get(&map, &key, sizeof key) += key;
    assert_int_equal(map.count, 5000);
    assert_int_equal(*(const uint32_t *)map_key(&map, 4321), 4321);
    assert_int_equal(*(const uint32_t *)map_value(&map, 4321), 2 * 4321);
    map_clear(&map);
    assert_int_equal(map_index(&map, "", 0), 0);
    map_clear(&map);
}

TEST(rank_ranges_merge_in_any_order)
{
    struct rank_set set = {0};
    struct pool pool = {0};
    assert_true(rank_set_parse(&set, "20,8,0-3,10-12,4,9,2147483647,11-15"));
    assert_string_equal(rank_set_text(&set, 9, &pool), "0-4,8-15,20,2147483647");
    assert_string_equal(rank_set_text(&set, 1, &pool), "0-4,...");
    assert_true(rank_set_has(&set, 15));
    assert_false(rank_set_has(&set, 16));
    assert_false(rank_set_parse(&set, "2147483648"));
    assert_false(rank_set_parse(&set, "1-"));
    rank_set_free(&set);
    pool_free(&pool);
}

TEST(deviation_survives_a_large_mean)
{
    struct spread spread = {0};
    for (size_t i = 0; i < 1000; i++)
        spread_add(&spread, 1e9 + (double)(i % 2), i);
    assert_true(fabs(spread_deviation(&spread) - 0.5) < 1e-6);
    assert_int_equal(spread.max_source, 1);
}

TEST(units_change_where_rounding_would_overflow)
{
    assert_string_equal(readable_seconds(0.9996).text, "1.00 s");
    assert_string_equal(readable_seconds(0.09996).text, "100 ms");
    assert_string_equal(readable_seconds(25e-9).text, "25.0 ns");
    assert_string_equal(readable_bytes(1023).text, "1023 B");
    assert_string_equal(readable_bytes(1536).text, "1.50 KiB");
    assert_string_equal(readable_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(broken_utf8_is_spelt_out)
{
    struct buffer safe = {0};
    unicode_append_safe(&safe, "\xc3\xa9\033\xc2\x9b\xf4\x90\x80\x80\xe2\x82");
    assert_string_equal(safe.bytes, "\xc3\xa9\\x1b\\u009b\\xf4\\x90\\x80\\x80\\xe2\\x82");
    buffer_free(&safe);
}

TEST(shortened_text_fits_every_width)
{
    for (size_t width = 2; width < 24; width++) {
        struct buffer text = {0};
        buffer_append_text(&text, "    solve_日本語_step");
        unicode_shorten(&text, width, width % 2);
        assert_true(unicode_width(text.bytes) <= width);
        assert_true(width < 6 || strncmp(text.bytes, "    ", 4) == 0);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_keeps_numbers_and_values_as_it_grows),
        cmocka_unit_test(rank_ranges_merge_in_any_order),
        cmocka_unit_test(deviation_survives_a_large_mean),
        cmocka_unit_test(units_change_where_rounding_would_overflow),
        cmocka_unit_test(broken_utf8_is_spelt_out),
        cmocka_unit_test(shortened_text_fits_every_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
