/* Paraver's three files, through the reports and the exports. */
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.prv", "a.pcf", "a.row"};
    static const char *const commands[] = {
        "callpath",
        "efficiency",
        "events",
        "comm --by comm",
        "messages",
        "export --to perfetto -o OUTPUT",
        "export --to paraver -o OUTPUT",
        "export --to otf2 -o OUTPUT",
        "export --to native --from 0.0000001 -o OUTPUT",
    };
    struct cursor input = {.at = data, .end = data + size};
    const char *command = commands[fuzz_take_choice(&input) % COUNT_OF(commands)];
    fuzz_new_folder();
    for (size_t i = 0; i < COUNT_OF(names) && cursor_left(&input); i++) {
        struct cursor text = fuzz_take_piece(&input);
        fuzz_write(names[i], text.at, cursor_left(&text));
    }
    fuzz_run_pprof(command);
    return 0;
}
