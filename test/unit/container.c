#include "lib/base/compiler.h"
#include "lib/format/chunk.h"
#include "lib/format/encode.h"
#include "test/support/unit.h"

static struct cursor cursor_over(const struct buffer *buffer, size_t size)
{
    const unsigned char *start = (const unsigned char *)buffer->bytes;
    return (struct cursor){start, start + size, false};
}

TEST(numbers_survive_a_round_trip)
{
    const int64_t numbers[] = {0, 1, -1, 63, 64, -65, INT32_MAX, INT64_MAX, INT64_MIN};
    struct buffer bytes = {0};
    for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
        encode_int(&bytes, numbers[i]);
        encode_uint(&bytes, (uint64_t)numbers[i]);
    }
    struct cursor cursor = cursor_over(&bytes, bytes.size);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
        assert_int_equal(decode_int(&cursor), numbers[i]);
        assert_int_equal(decode_uint(&cursor), numbers[i]);
    }
    assert_false(cursor.failed);
    decode_uint(&cursor);
    assert_true(cursor.failed);
    buffer_free(&bytes);
}

/* Chunks for ranks 0, 1 and 2, of 80 bytes each. */
static struct buffer three_chunks(void)
{
    struct buffer file = {0}, payload = {0};
    buffer_append_text(&payload, "sixteen letters.");
    for (uint32_t rank = 0; rank < 3; rank++)
        chunk_append(&file, (struct chunk_header){.kind = CHUNK_PROFILE, .rank = rank}, &payload);
    buffer_free(&payload);
    return file;
}

static unsigned intact_ranks(struct cursor file)
{
    unsigned ranks = 0;
    struct chunk chunk;
    for (enum scan_result result; (result = chunk_scan(&file, &chunk)) != SCAN_END;)
        if (result == SCAN_CHUNK && chunk_is_intact(&chunk))
            ranks |= 1U << chunk.header.rank;
    return ranks;
}

TEST(a_flipped_bit_costs_exactly_its_chunk)
{
    struct buffer file = three_chunks();
    unsigned char *bytes = (unsigned char *)file.bytes;
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        bytes[bit / 8] ^= 1U << bit % 8;
        assert_int_equal(intact_ranks(cursor_over(&file, file.size)), 7 & ~(1U << bit / 8 / 80));
        bytes[bit / 8] ^= 1U << bit % 8;
    }
    buffer_free(&file);
}

TEST(a_cut_file_keeps_its_whole_chunks)
{
    struct buffer file = three_chunks();
    for (size_t size = 0; size <= file.size; size++)
        assert_int_equal(intact_ranks(cursor_over(&file, size)), (1U << size / 80) - 1);
    buffer_free(&file);
}

static void append_chunk(struct buffer *file, enum chunk_kind kind, uint32_t rank, size_t size)
{
    struct buffer payload = {0};
    for (size_t i = 0; i < size; i++)
        buffer_append_text(&payload, i % 7 == 4 ? "\x89" : "x");
    chunk_append(file, (struct chunk_header){.kind = kind, .rank = rank}, &payload);
    buffer_free(&payload);
}

/* Some cuts leave the stated end just on a later header, or on the end of the file. */
TEST(chunks_after_an_interrupted_append_are_found)
{
    const size_t sizes[] = {96, 173, 1000};
    const enum chunk_kind kinds[] = {CHUNK_PROFILE, CHUNK_HEAP};
    struct buffer others = three_chunks();
    for (size_t i = 0; i < LENGTH_OF(sizes) * LENGTH_OF(kinds); i++) {
        size_t size = sizes[i % LENGTH_OF(sizes)];
        struct buffer victim = {0}, file = {0};
        append_chunk(&victim, kinds[i / LENGTH_OF(sizes)], 3, size);
        for (size_t cut = 0; cut <= victim.size; cut++) {
            buffer_clear(&file);
            buffer_append(&file, victim.bytes, cut);
            buffer_append(&file, others.bytes, others.size);
            assert_int_equal(intact_ranks(cursor_over(&file, file.size)),
                             cut < CHUNK_HEADER_SIZE + size ? 7 : 15);
        }
        buffer_free(&victim);
        buffer_free(&file);
    }
    buffer_free(&others);
}

TEST(a_payload_may_hold_chunks)
{
    struct buffer inner = three_chunks(), file = {0};
    chunk_append(&file, (struct chunk_header){.kind = CHUNK_SOURCE, .rank = 3}, &inner);
    assert_int_equal(intact_ranks(cursor_over(&file, file.size)), 8);
    buffer_free(&inner);
    buffer_free(&file);
}

TEST(a_duration_lies_within_its_bucket)
{
    for (uint64_t ticks = 1; ticks < UINT64_C(1) << 47; ticks += ticks / 7 + 1) {
        unsigned bucket = duration_bucket(ticks);
        assert_true(duration_bucket_start(bucket) <= (double)ticks);
        assert_true((double)ticks < duration_bucket_start(bucket + 1));
    }
    assert_int_equal(duration_bucket(0), 0);
    assert_int_equal(duration_bucket(INT64_MAX), DURATION_BUCKETS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_survive_a_round_trip),
        cmocka_unit_test(a_flipped_bit_costs_exactly_its_chunk),
        cmocka_unit_test(a_cut_file_keeps_its_whole_chunks),
        cmocka_unit_test(chunks_after_an_interrupted_append_are_found),
        cmocka_unit_test(a_payload_may_hold_chunks),
        cmocka_unit_test(a_duration_lies_within_its_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
