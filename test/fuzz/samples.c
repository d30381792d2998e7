/* Sample streams, and the reports on them. After a profile and a block of its trace come blocks,
 * each behind a byte that gives its rank, stream and sequence. */
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

static void append_block(struct buffer *file, struct chunk_header header, struct cursor piece)
{
    header.last_tick = UINT64_C(1) << 50;
    chunk_append(file, header,
                 &(struct buffer){.bytes = (char *)piece.at, .size = cursor_left(&piece)});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const reports[] = {"samples",
                                          "samples --inlined --total --format json",
                                          "samples --lines",
                                          "samples --tree --by rank",
                                          "samples --objects --format csv",
                                          "samples --tree --from 0.1",
                                          "samples --objects --to 0.5",
                                          "pack"};
    struct cursor input = {.at = data, .end = data + size};
    const char *report = reports[fuzz_take_choice(&input) % COUNT_OF(reports)];
    struct buffer file = {0};
    fuzz_new_folder();
    struct cursor facts = fuzz_take_piece(&input), profile = fuzz_take_piece(&input);
    fuzz_append_chunk(&file, CHUNK_RUN, CHUNK_ALL, facts);
    fuzz_write(RUN_FILE, file.bytes, file.size);
    buffer_clear(&file);
    fuzz_append_chunk(&file, CHUNK_PROFILE, 0, profile);
    fuzz_append_chunk(&file, CHUNK_PROFILE, 1, profile);
    append_block(&file, (struct chunk_header){.kind = CHUNK_TRACE}, fuzz_take_piece(&input));
    while (cursor_left(&input)) {
        unsigned choice = fuzz_take_choice(&input);
        append_block(&file,
                     (struct chunk_header){.kind = CHUNK_SAMPLES,
                                           .rank = choice & 1,
                                           .thread = choice >> 1 & 3,
                                           .sequence = choice >> 3 & 7},
                     fuzz_take_piece(&input));
    }
    fuzz_write(PROFILE_FILE, file.bytes, file.size);
    buffer_free(&file);
    fuzz_run_pprof(report);
    return 0;
}
