/* A program database: as a file with blocks in it, or as records and a text with right checksums.
 */
#include <inttypes.h>

#include "lib/base/hash.h"
#include "pprof/source/format.h"
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

static void append_block(struct buffer *file, const char *magic, struct cursor content)
{
    size_t size = cursor_left(&content);
    buffer_printf(file, "%s" SOURCE_HEAD_FORMAT, magic, SOURCE_VERSION, size,
                  hash_bytes(content.at, size));
    buffer_append(file, content.at, size);
}

/* Its first file has the text. */
static void append_unit(struct buffer *file, struct cursor text, struct cursor records)
{
    struct buffer unit = {0};
    buffer_printf(&unit, "F\t/absent/first.cpp\t%" PRIx64 "\n",
                  hash_bytes(text.at, cursor_left(&text)));
    buffer_append(&unit, records.at, cursor_left(&records));
    const unsigned char *bytes = (const unsigned char *)buffer_text(&unit);
    append_block(file, SOURCE_MAGIC, (struct cursor){.at = bytes, .end = bytes + unit.size});
    buffer_free(&unit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const views[] = {"",          "html -o OUTPUT",     "calls --invert",
                                        "routines",  "calls --depth 3",    "classes --format json",
                                        "templates", "sites --format csv", "files"};
    struct cursor input = {.at = data, .end = data + size};
    unsigned choice = fuzz_take_choice(&input);
    struct buffer file = {0};
    if (fuzz_take_choice(&input) % 4 == 0) {
        buffer_append(&file, input.at, cursor_left(&input));
    } else {
        struct cursor text = fuzz_take_piece(&input);
        append_block(&file, SOURCE_TEXT_MAGIC, text);
        while (cursor_left(&input))
            append_unit(&file, text, fuzz_take_piece(&input));
    }
    fuzz_new_folder();
    struct pool pool = {0};
    /* The scratch folder follows these words, and is no run. */
    fuzz_run_pprof(pool_printf(&pool, "source %s %s --symbols", views[choice % COUNT_OF(views)],
                               fuzz_write("program", buffer_text(&file), file.size)));
    pool_free(&pool);
    buffer_free(&file);
    return 0;
}
