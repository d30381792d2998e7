#include "pprof/symbols/symbol_chunks.h"

#include "pprof/util/wire.h"

static struct resolution read_resolution(struct cursor *payload, struct pool *pool)
{
    const char *problem = decode_text_into(pool, payload);
    size_t count = decode_count(payload);
    if (count == 0)
        cursor_fail(payload);
    struct source_frame *frames = pool_allocate(pool, count, sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        frames[i].function = decode_text_into(pool, payload);
        frames[i].file = decode_text_into(pool, payload);
        frames[i].line = (unsigned)decode_uint(payload);
    }
    return (struct resolution){frames, count, problem[0] ? problem : NULL};
}

static void read_answer(struct answer_store *store, struct module_answers *module,
                        struct cursor *payload)
{
    uint64_t address = decode_uint(payload);
    const char *callee = decode_text_into(&store->pool, payload);
    uint64_t grade = decode_uint(payload);
    struct resolution resolution = read_resolution(payload, &store->pool);
    if (grade > GRADE_FULL_DEBUG)
        cursor_fail(payload);
    if (payload->failed)
        return;
    struct answer *answer = answer_for_address(store, module, address, callee);
    if (grade > answer->grade) {
        answer->grade = (enum grade)grade;
        answer->resolution = resolution;
    }
    answer->is_packed |= grade == answer->grade;
}

bool symbol_chunk_read(struct answer_store *store, struct cursor payload)
{
    struct module_identity identity = module_identity_decode(&payload, &store->pool);
    struct module_answers *module = answers_for_module(store, &identity);
    while (cursor_left(&payload) > 0)
        read_answer(store, module, &payload);
    return !payload.failed;
}

static void write_answer(const struct answer *answer, struct buffer *payload)
{
    const struct resolution *resolution = &answer->resolution;
    encode_uint(payload, answer->address);
    encode_text(payload, answer->callee);
    encode_uint(payload, answer->grade);
    encode_text(payload, resolution->problem ? resolution->problem : "");
    encode_uint(payload, resolution->frame_count);
    for (size_t i = 0; i < resolution->frame_count; i++) {
        encode_text(payload, resolution->frames[i].function);
        encode_text(payload, resolution->frames[i].file);
        encode_uint(payload, resolution->frames[i].line);
    }
}

void symbol_chunks_write(const struct answer_store *store, struct buffer *out)
{
    const struct chunk_header header = {
        .kind = CHUNK_SYMBOLS, .rank = CHUNK_ALL, .thread = CHUNK_ALL};
    struct buffer payload = {0};
    for (size_t i = 0; i < store->modules.count; i++) {
        const struct module_answers *module = store->modules.items[i];
        buffer_clear(&payload);
        module_identity_encode(&module->identity, &payload);
        size_t size_without_answers = payload.size;
        for (size_t j = 0; j < module->answers.count; j++)
            if (module->answers.items[j]->grade > GRADE_NOTHING)
                write_answer(module->answers.items[j], &payload);
        if (payload.size > size_without_answers || payload.failed)
            chunk_append(out, header, &payload);
    }
    buffer_free(&payload);
}
