/* Symbol and source chunks, and the reports that show what they say. After a profile come their
 * payloads, each behind a byte that gives its kind. */
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const reports[] = {"mpi --sites", "mpi --sites --skip halo --format json",
                                          "-a",          "callpath",
                                          "pack",        "export --to callgrind -o OUTPUT"};
    struct cursor input = {.at = data, .end = data + size};
    const char *report = reports[fuzz_take_choice(&input) % COUNT_OF(reports)];
    struct buffer file = {0};
    fuzz_new_folder();
    fuzz_append_chunk(&file, CHUNK_PROFILE, 0, fuzz_take_piece(&input));
    fuzz_write(PROFILE_FILE, file.bytes, file.size);
    buffer_clear(&file);
    while (cursor_left(&input)) {
        enum chunk_kind kind = fuzz_take_choice(&input) % 2 ? CHUNK_SYMBOLS : CHUNK_SOURCE;
        fuzz_append_chunk(&file, kind, CHUNK_ALL, fuzz_take_piece(&input));
    }
    fuzz_write(SYMBOLS_FILE, file.bytes, file.size);
    buffer_free(&file);
    fuzz_run_pprof(report);
    return 0;
}
