#include <stdio.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/settings.h"
#include "lib/base/spelling.h"
#include "test/support/unit.h"

static int complaints;

static PRINTF_LIKE(1) void count_complaint(const char *format, ...)
{
    (void)format;
    complaints++;
}

TEST(every_default_is_valid_and_prints_as_it_was_given)
{
    struct settings settings = {0};
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        struct buffer text = {0};
        assert_true(setting_parse(setting, setting->initial, &settings, &text));
        setting_format(setting, &settings, &text);
        assert_string_equal(buffer_text(&text), setting->initial);
        assert_ptr_equal(setting_named(setting->name), setting);
        buffer_free(&text);
    }
}

TEST(spelling_counts_edits)
{
    assert_int_equal(spelling_distance("STACK_DEPTH", "stack-depth"), 0);
    assert_int_equal(spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(spelling_distance("", "dir"), 3);
}

TEST(any_jumble_in_a_config_file_leaves_valid_settings)
{
    static const char *const pieces[] = {"stack-depth", "dir",     "=",  " ", "\"",  "'",
                                         "#",           "\n",      "\r", "7", "999", "\xc2\xa0",
                                         "\xc2",        "export ", "--", ":"};
    uint32_t random = 1;
    for (int round = 0; round < 500; round++) {
        FILE *file = fopen("jumble", "w");
        assert_non_null(file);
        for (int piece = 0; piece < 20; piece++) {
            random = random * 1664525 + 1013904223;
            fputs(pieces[(random >> 16) % LENGTH_OF(pieces)], file);
        }
        fclose(file);
        struct settings settings = {.dir = ".", .stack_depth = 1};
        settings_load_file(&settings, "jumble", count_complaint);
        assert_in_range(settings.stack_depth, 1, MOST_STACK_DEPTH);
        assert_in_range(strlen(settings.dir), 1, 300);
    }
    assert_true(complaints > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_is_valid_and_prints_as_it_was_given),
        cmocka_unit_test(spelling_counts_edits),
        cmocka_unit_test(any_jumble_in_a_config_file_leaves_valid_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
