/* What a process might relay after a damaged archive has upset libotf2. */
#include "pprof/convert/otf2_import.h"
#include "test/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!stream)
        return 0;
    struct messages messages = {0};
    struct builder builder = {.path = "a.otf2", .folder = fuzz_new_folder(), .messages = &messages};
    struct otf2_job job = {.builder = &builder};
    while (otf2_receive(&job, stream))
        continue;
    otf2_job_close(&job);
    fclose(stream);
    if (builder_close(&builder))
        fuzz_run_pprof("callpath");
    else
        REQUIRE(messages.texts[SEVERITY_ERROR].count > 0);
    messages_clear(&messages);
    return 0;
}
