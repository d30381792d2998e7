/* The selection file and the list of patterns. */
#include <stdarg.h>
#include <stdio.h>

#include "lib/format/function_rules.h"
#include "test/fuzz/support/fuzz.h"

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vsnprintf(NULL, 0, format, arguments) > 0);
    va_end(arguments);
}

static struct buffer take_piece(struct cursor *input)
{
    struct cursor piece = fuzz_take_piece(input);
    struct buffer text = {0};
    buffer_append(&text, piece.at, cursor_left(&piece));
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, data + size, false};
    struct buffer file = take_piece(&input), list = take_piece(&input), name = take_piece(&input);
    struct function_rules rules = {0};
    function_rules_parse(&rules, "file", &file, complain);
    function_rules_add_patterns(&rules, buffer_text(&list), complain);
    const char *text = buffer_text(&name);
    function_rules_judge(&rules, &(struct function_facts){text, text, text, text});
    for (size_t i = 0; i < rules.count; i++)
        REQUIRE(*rules.items[i].pattern);
    buffer_clear(&list);
    function_rules_quote(&list, text);
    function_rules_free(&rules);
    buffer_free(&file);
    buffer_free(&list);
    buffer_free(&name);
    return 0;
}
