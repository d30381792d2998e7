#include "lib/format/chunk.h"

#include "lib/base/hash.h"

static const unsigned char magic[CHUNK_ALIGNMENT] = {0x89, 'P', 'R', 'O', 'F', 'M', 'P', 'I'};
static const unsigned char zeros[CHUNK_ALIGNMENT];

/* A larger payload of a stream stays unread if a header follows it where one should. */
#define LARGEST_ALWAYS_SEARCHED ((size_t)64 << 10)

enum header_offset {
    AT_VERSION = 8,
    AT_KIND = 10,
    AT_ENCODING = 12,
    AT_RANK = 16,
    AT_THREAD = 20,
    AT_SEQUENCE = 24,
    AT_SIZE = 28,
    AT_FIRST_TICK = 32,
    AT_LAST_TICK = 40,
    AT_CHECKSUM = 48,
    AT_HEADER_CHECKSUM = 56,
};

static void store(unsigned char *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

static uint64_t load(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

static size_t padding_after(size_t size)
{
    return -size % CHUNK_ALIGNMENT;
}

void chunk_encode_header(unsigned char bytes[CHUNK_HEADER_SIZE], struct chunk_header header,
                         const struct buffer *payload)
{
    memset(bytes, 0, CHUNK_HEADER_SIZE);
    memcpy(bytes, magic, sizeof magic);
    store(bytes + AT_VERSION, 2, FORMAT_VERSION);
    store(bytes + AT_KIND, 2, header.kind);
    store(bytes + AT_ENCODING, 2, header.encoding);
    store(bytes + AT_RANK, 4, header.rank);
    store(bytes + AT_THREAD, 4, header.thread);
    store(bytes + AT_SEQUENCE, 4, header.sequence);
    store(bytes + AT_SIZE, 4, payload->size);
    store(bytes + AT_FIRST_TICK, 8, header.first_tick);
    store(bytes + AT_LAST_TICK, 8, header.last_tick);
    store(bytes + AT_CHECKSUM, 8, hash_bytes(buffer_text(payload), payload->size));
    store(bytes + AT_HEADER_CHECKSUM, 8, hash_bytes(bytes, AT_HEADER_CHECKSUM));
}

void chunk_append(struct buffer *out, struct chunk_header header, const struct buffer *payload)
{
    if (payload->failed || payload->size > UINT32_MAX) {
        out->failed = true;
        return;
    }
    unsigned char bytes[CHUNK_HEADER_SIZE];
    chunk_encode_header(bytes, header, payload);
    buffer_append(out, bytes, sizeof bytes);
    buffer_append(out, payload->bytes, payload->size);
    buffer_append(out, zeros, padding_after(payload->size));
}

static struct chunk_header parse_header(const unsigned char *bytes)
{
    return (struct chunk_header){
        .version = (uint16_t)load(bytes + AT_VERSION, 2),
        .kind = (uint16_t)load(bytes + AT_KIND, 2),
        .encoding = (uint16_t)load(bytes + AT_ENCODING, 2),
        .rank = (uint32_t)load(bytes + AT_RANK, 4),
        .thread = (uint32_t)load(bytes + AT_THREAD, 4),
        .sequence = (uint32_t)load(bytes + AT_SEQUENCE, 4),
        .size = (uint32_t)load(bytes + AT_SIZE, 4),
        .first_tick = load(bytes + AT_FIRST_TICK, 8),
        .last_tick = load(bytes + AT_LAST_TICK, 8),
        .checksum = load(bytes + AT_CHECKSUM, 8),
    };
}

static bool starts_with(const unsigned char *at, const unsigned char *end,
                        const unsigned char word[CHUNK_ALIGNMENT])
{
    return end - at >= CHUNK_ALIGNMENT && memcmp(at, word, CHUNK_ALIGNMENT) == 0;
}

static bool is_sound_header(const unsigned char *at, const unsigned char *end)
{
    return end - at >= CHUNK_HEADER_SIZE && starts_with(at, end, magic) &&
           load(at + AT_VERSION, 2) == FORMAT_VERSION &&
           load(at + AT_HEADER_CHECKSUM, 8) == hash_bytes(at, AT_HEADER_CHECKSUM);
}

static const unsigned char *after_zeros(const unsigned char *at, const unsigned char *end)
{
    while (starts_with(at, end, zeros))
        at += CHUNK_ALIGNMENT;
    while (at < end && *at == 0)
        at++;
    return at;
}

/* The first magic that starts before `limit`, at any byte; or else `limit`. */
static const unsigned char *next_magic(const unsigned char *at, const unsigned char *limit,
                                       const unsigned char *end)
{
    for (; (at = memchr(at, magic[0], (size_t)(limit - at))); at++)
        if (starts_with(at, end, magic))
            return at;
    return limit;
}

/* A writer that is killed in mid-append leaves a short payload, and the next writer's chunks lie
 * where the rest should be. This gives the first of them, or NULL. */
static const unsigned char *intruder_in(const struct chunk *chunk, const unsigned char *end)
{
    const unsigned char *at = chunk->payload.at, *limit = chunk->payload.end;
    bool has_room = cursor_left(&chunk->payload) == chunk->header.size;
    bool is_filler = chunk->header.kind == CHUNK_FILLER;
    if (has_room && (is_filler || (chunk->header.kind != CHUNK_PROFILE &&
                                   chunk->header.size > LARGEST_ALWAYS_SEARCHED))) {
        const unsigned char *next = after_zeros(limit, end);
        if (next == end || is_sound_header(next, end))
            return NULL;
    }
    while ((at = next_magic(at, limit, end)) < limit && !is_sound_header(at, end))
        at++;
    bool is_content =
        has_room && !is_filler && limit - at >= CHUNK_HEADER_SIZE && chunk_is_intact(chunk);
    return at == limit || is_content ? NULL : at;
}

static enum scan_result take_chunk(struct cursor *file, struct chunk *chunk)
{
    chunk->header = parse_header(file->at);
    file->at += CHUNK_HEADER_SIZE;
    size_t size = chunk->header.size < cursor_left(file) ? chunk->header.size : cursor_left(file);
    chunk->payload = (struct cursor){.at = file->at, .end = file->at + size};
    const unsigned char *intruder = intruder_in(chunk, file->end);
    if (intruder)
        chunk->payload.end = intruder;
    file->at = chunk->payload.end;
    /* The padding may be missing too, and no checksum covers it. */
    for (size_t left = intruder ? 0 : padding_after(size);
         left && cursor_left(file) && !starts_with(file->at, file->end, magic); left--)
        file->at++;
    return cursor_left(&chunk->payload) == chunk->header.size ? SCAN_CHUNK : SCAN_TRUNCATED;
}

bool chunk_read_header(const unsigned char bytes[CHUNK_HEADER_SIZE], struct chunk_header *header)
{
    *header = parse_header(bytes);
    return is_sound_header(bytes, bytes + CHUNK_HEADER_SIZE);
}

enum scan_result chunk_scan(struct cursor *file, struct chunk *chunk)
{
    for (;;) {
        *chunk = (struct chunk){0};
        file->at = after_zeros(file->at, file->end);
        if (cursor_left(file) == 0)
            return SCAN_END;
        if (!is_sound_header(file->at, file->end))
            break;
        enum scan_result result = take_chunk(file, chunk);
        if (chunk->header.kind != CHUNK_FILLER)
            return result;
    }
    const unsigned char *start = file->at;
    file->at = next_magic(start + 1, file->end, file->end);
    chunk->payload = (struct cursor){.at = start, .end = file->at};
    if (cursor_left(&chunk->payload) >= CHUNK_HEADER_SIZE && starts_with(start, file->end, magic))
        chunk->header = parse_header(start);
    return chunk->header.version > FORMAT_VERSION ? SCAN_NEWER : SCAN_DAMAGED;
}

bool chunk_is_intact(const struct chunk *chunk)
{
    return hash_bytes(chunk->payload.at, cursor_left(&chunk->payload)) == chunk->header.checksum;
}
