#include "pprof/symbols/answers.h"

#include <stdlib.h>
#include <string.h>

#include "lib/format/encode.h"

/* The map's value for the store's key, which is a pointer and at first NULL. */
static void *slot_for_key(struct answer_store *store, struct map *map)
{
    if (store->key.failed)
        out_of_memory();
    map->value_size = sizeof(void *);
    void *slot = map_get(map, store->key.bytes, store->key.size);
    buffer_clear(&store->key);
    return slot;
}

struct module_answers *answers_for_module(struct answer_store *store,
                                          const struct module_identity *identity)
{
    encode_text(&store->key, identity->path);
    encode_bytes(&store->key, identity->build_id, identity->build_id_size);
    /* Copies of one build on several hosts differ in their dates. */
    if (identity->build_id_size == 0) {
        encode_uint(&store->key, identity->file_size);
        encode_uint(&store->key, identity->modified_ns);
    }
    struct module_answers **slot = slot_for_key(store, &store->by_identity);
    if (*slot)
        return *slot;
    struct module_answers *module = *slot = pool_allocate(&store->pool, 1, sizeof *module);
    module->identity = *identity;
    module->identity.path = pool_copy(&store->pool, identity->path, strlen(identity->path));
    module->identity.build_id =
        (unsigned char *)pool_copy(&store->pool, identity->build_id, identity->build_id_size);
    LIST_APPEND(store->modules, module);
    return module;
}

struct answer *answer_for_address(struct answer_store *store, struct module_answers *module,
                                  uint64_t address, const char *callee)
{
    encode_uint(&store->key, address);
    encode_text(&store->key, callee);
    struct answer **slot = slot_for_key(store, &module->by_call);
    if (*slot)
        return *slot;
    struct answer *answer = *slot = pool_allocate(&store->pool, 1, sizeof *answer);
    answer->address = address;
    answer->callee = pool_copy(&store->pool, callee, strlen(callee));
    LIST_APPEND(module->answers, answer);
    return answer;
}

bool answers_need_packing(const struct answer_store *store)
{
    for (size_t i = 0; i < store->modules.count; i++) {
        const struct module_answers *module = store->modules.items[i];
        for (size_t j = 0; j < module->answers.count; j++) {
            const struct answer *answer = module->answers.items[j];
            if (answer->grade > GRADE_NOTHING && !answer->is_packed)
                return true;
        }
    }
    return false;
}

void answers_free(struct answer_store *store)
{
    for (size_t i = 0; i < store->modules.count; i++) {
        struct module_answers *module = store->modules.items[i];
        binary_close(module->binary);
        map_clear(&module->by_call);
        free(module->answers.items);
        free(module->variables.items);
    }
    map_clear(&store->by_identity);
    free(store->modules.items);
    buffer_free(&store->key);
    pool_free(&store->pool);
}
