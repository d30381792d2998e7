/* The scan of a container. Whatever bytes come first, it must find the chunk that follows them. */
#include "pprof/model/chunk_index.h"
#include "test/fuzz/support/fuzz.h"

#include "lib/base/hash.h"

#define LAST_RANK 0x7eadbeef
#define SEARCHED_FOR_CERTAIN 65536
#define AT_HEADER_CHECKSUM 56

/* A fuzzer would never hit on a checksum. */
static void mend_headers(struct buffer *file)
{
    for (size_t at = 0; at + CHUNK_HEADER_SIZE <= file->size; at++) {
        char *header = file->bytes + at;
        if (memcmp(header, "\x89PROFMPI", CHUNK_ALIGNMENT) != 0)
            continue;
        uint64_t checksum = hash_bytes(header, AT_HEADER_CHECKSUM);
        for (size_t i = 0; i < sizeof checksum; i++)
            header[AT_HEADER_CHECKSUM + i] = (char)(checksum >> 8 * i);
    }
}

static void require_last_chunk(const struct buffer *file)
{
    const unsigned char *bytes = (const unsigned char *)file->bytes;
    struct cursor rest = {.at = bytes, .end = bytes + file->size};
    struct chunk chunk;
    bool found = false;
    for (const unsigned char *before = rest.at; chunk_scan(&rest, &chunk) != SCAN_END;
         before = rest.at) {
        REQUIRE(before < rest.at && rest.at <= rest.end);
        REQUIRE(before <= chunk.payload.at && chunk.payload.at <= chunk.payload.end);
        REQUIRE(chunk.payload.end <= rest.at);
        found |= chunk.header.rank == LAST_RANK && chunk_is_intact(&chunk);
    }
    /* A filler, which has no checksum, may cover a chunk. */
    const char filler[] = {'M', 'P', 'I', FORMAT_VERSION, 0, CHUNK_FILLER, 0};
    REQUIRE(found || file->size > SEARCHED_FOR_CERTAIN ||
            memmem(bytes, file->size, filler, sizeof filler));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {.at = data, .end = data + size};
    bool mends = fuzz_take_choice(&input) % 4;
    struct buffer file = {0};
    buffer_append(&file, input.at, cursor_left(&input));
    if (mends)
        mend_headers(&file);

    struct messages messages = {0};
    struct chunk_index index = {.messages = &messages};
    fuzz_new_folder();
    chunk_index_add_file(&index, fuzz_write(PROFILE_FILE, buffer_text(&file), file.size));
    chunk_index_sort(&index);
    chunk_index_free(&index);
    messages_clear(&messages);

    fuzz_append_chunk(&file, CHUNK_PROFILE, LAST_RANK, text_cursor("the last one"));
    require_last_chunk(&file);
    buffer_free(&file);
    return 0;
}
