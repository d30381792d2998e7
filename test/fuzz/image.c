/* The image that a killed process leaves. Whatever it holds, its chunks must be sound. */
#include <stdlib.h>

#include "lib/image/snapshot.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct view view;
    void *aligned = memcpy(malloc(size + 1), data, size);
    if (view_of_image(&view, aligned, size)) {
        struct buffer chunks = {0};
        view.has_ended = true;
        snapshot_streams(&chunks, &view);
        snapshot_profile(&chunks, &view, (struct stamp){1, STATUS_KILLED, 0});
        REQUIRE(!chunks.failed);
        fuzz_new_folder();
        fuzz_write(PROFILE_FILE, chunks.bytes, chunks.size);
        fuzz_run_pprof("nodes");
        buffer_free(&chunks);
    }
    free(aligned);
    return 0;
}
