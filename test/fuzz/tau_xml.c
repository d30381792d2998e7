/* TAU's merged and snapshot files, through the reports. */
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {.at = data, .end = data + size};
    unsigned report = fuzz_take_choice(&input), format = fuzz_take_choice(&input);
    const char *name = fuzz_take_choice(&input) % 2 ? "snapshot.0.0.0" : "tauprofile.xml";
    fuzz_new_folder();
    fuzz_write(name, input.at, cursor_left(&input));
    fuzz_run_report(report, format);
    return 0;
}
