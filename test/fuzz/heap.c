/* Heap streams, and the reports on them. After a profile come blocks, each behind a byte that gives
 * its rank, stream and sequence. */
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const reports[] = {"heap",
                                          "heap --by host --format json",
                                          "heap --by routine --total",
                                          "heap --by site --format csv",
                                          "heap --by stack --at 0.002",
                                          "heap --by path --churn",
                                          "heap --leaks --skip a",
                                          "heap --over-time",
                                          "heap --over-time --points 4",
                                          "export --to gnuplot -o OUTPUT"};
    struct cursor input = {.at = data, .end = data + size};
    const char *report = reports[fuzz_take_choice(&input) % COUNT_OF(reports)];
    struct buffer file = {0}, block = {0};
    fuzz_new_folder();
    struct cursor profile = fuzz_take_piece(&input);
    fuzz_append_chunk(&file, CHUNK_PROFILE, 0, profile);
    fuzz_append_chunk(&file, CHUNK_PROFILE, 1, profile);
    while (cursor_left(&input)) {
        unsigned choice = fuzz_take_choice(&input);
        struct cursor piece = fuzz_take_piece(&input);
        buffer_clear(&block);
        buffer_append(&block, piece.at, cursor_left(&piece));
        chunk_append(&file,
                     (struct chunk_header){.kind = CHUNK_HEAP,
                                           .rank = choice & 1,
                                           .thread = choice >> 1 & 3,
                                           .sequence = choice >> 3 & 7,
                                           .encoding = choice >> 7},
                     &block);
    }
    fuzz_write(PROFILE_FILE, file.bytes, file.size);
    buffer_free(&file);
    buffer_free(&block);
    fuzz_run_pprof(report);
    return 0;
}
