/* The config file. Whatever it holds, each text setting must still end within its field. */
#include <stdarg.h>
#include <stdio.h>

#include "lib/base/settings.h"
#include "test/fuzz/support/fuzz.h"

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vsnprintf(NULL, 0, format, arguments) > 0);
    va_end(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings settings = {0};
    fuzz_new_folder();
    settings_load_file(&settings, fuzz_write("config", data, size), complain);
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        struct buffer text = {0};
        setting_format(setting, &settings, &text);
        if (setting->kind == SETTING_PATH || setting->kind == SETTING_LIST ||
            setting->kind == SETTING_PAIRS)
            REQUIRE(text.size < setting->limit);
        buffer_free(&text);
    }
    return 0;
}
