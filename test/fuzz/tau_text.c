/* TAU's text files, through the reports. */
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

#define FILES 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const layouts[][FILES] = {
        {"profile.0.0.0", "profile.0.0.1", "profile.1.0.0"},
        {"MULTI__TIME/profile.0.0.0", "MULTI__X/profile.0.0.0", "MULTI__X/profile.1.0.0"},
        {"profile.2.0.3", "profile.2.1.0", "profile.-1.0.0"},
    };
    struct cursor input = {.at = data, .end = data + size};
    unsigned report = fuzz_take_choice(&input), format = fuzz_take_choice(&input);
    const char *const *names = layouts[fuzz_take_choice(&input) % COUNT_OF(layouts)];
    fuzz_new_folder();
    for (size_t i = 0; i < FILES && cursor_left(&input); i++) {
        struct cursor text = fuzz_take_piece(&input);
        fuzz_write(names[i], text.at, cursor_left(&text));
    }
    fuzz_run_report(report, format);
    return 0;
}
