#include "lib/format/chunk.h"

#include "lib/base/hash.h"

static const unsigned char magic[CHUNK_ALIGNMENT] = {0x89, 'P', 'R', 'O', 'F', 'M', 'P', 'I'};
static const unsigned char zeros[CHUNK_ALIGNMENT];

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

void chunk_append(struct buffer *out, struct chunk_header header, const struct buffer *payload)
{
    if (payload->failed || payload->size > UINT32_MAX) {
        out->failed = true;
        return;
    }
    unsigned char bytes[CHUNK_HEADER_SIZE] = {0};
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

static bool starts_with(const struct cursor *file, const unsigned char word[CHUNK_ALIGNMENT])
{
    return cursor_left(file) >= CHUNK_ALIGNMENT && memcmp(file->at, word, CHUNK_ALIGNMENT) == 0;
}

static void skip(struct cursor *file, size_t size)
{
    file->at += size < cursor_left(file) ? size : cursor_left(file);
}

enum scan_result chunk_scan(struct cursor *file, struct chunk *chunk)
{
    *chunk = (struct chunk){0};
    while (starts_with(file, zeros))
        skip(file, CHUNK_ALIGNMENT);
    if (cursor_left(file) == 0)
        return SCAN_END;

    const unsigned char *start = file->at;
    if (cursor_left(file) >= CHUNK_HEADER_SIZE && starts_with(file, magic))
        chunk->header = parse_header(start);
    if (chunk->header.version == FORMAT_VERSION &&
        load(start + AT_HEADER_CHECKSUM, 8) == hash_bytes(start, AT_HEADER_CHECKSUM)) {
        skip(file, CHUNK_HEADER_SIZE);
        chunk->payload.at = file->at;
        skip(file, chunk->header.size);
        chunk->payload.end = file->at;
        skip(file, padding_after(chunk->header.size));
        return cursor_left(&chunk->payload) == chunk->header.size ? SCAN_CHUNK : SCAN_TRUNCATED;
    }

    do
        skip(file, CHUNK_ALIGNMENT);
    while (cursor_left(file) > 0 && !starts_with(file, magic));
    chunk->payload = (struct cursor){.at = start, .end = file->at};
    return chunk->header.version > FORMAT_VERSION ? SCAN_NEWER : SCAN_DAMAGED;
}

bool chunk_is_intact(const struct chunk *chunk)
{
    return hash_bytes(chunk->payload.at, cursor_left(&chunk->payload)) == chunk->header.checksum;
}
