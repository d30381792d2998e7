/* The profile decoder, and the reports behind it. The pieces are a run's description and ranks. */
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {.at = data, .end = data + size};
    unsigned report = fuzz_take_choice(&input), format = fuzz_take_choice(&input);
    struct buffer file = {0};
    fuzz_append_chunk(&file, CHUNK_RUN, CHUNK_ALL, fuzz_take_piece(&input));
    for (uint32_t rank = 0; cursor_left(&input); rank++)
        fuzz_append_chunk(&file, CHUNK_PROFILE, rank, fuzz_take_piece(&input));
    fuzz_new_folder();
    fuzz_write(PROFILE_FILE, file.bytes, file.size);
    buffer_free(&file);
    fuzz_run_report(report, format);
    return 0;
}
