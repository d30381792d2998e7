#include "pprof/symbols/answers.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_identity(const void *first, const void *second)
{
    const struct module_identity *a = &((const struct module_answers *)first)->identity;
    const struct module_identity *b = &((const struct module_answers *)second)->identity;
    int order = strcmp(a->path, b->path);
    if (order == 0)
        order = compare_numbers(a->build_id_size, b->build_id_size);
    if (order != 0)
        return order;
    /* Copies of one build on several hosts differ in their dates. */
    if (a->build_id_size > 0)
        return memcmp(a->build_id, b->build_id, a->build_id_size);
    order = compare_numbers(a->file_size, b->file_size);
    return order ? order : compare_numbers(a->modified_ns, b->modified_ns);
}

static int by_call(const void *first, const void *second)
{
    const struct answer *a = first, *b = second;
    int order = compare_numbers(a->address, b->address);
    return order ? order : strcmp(a->callee, b->callee);
}

struct module_answers *answers_for_module(struct answer_store *store,
                                          const struct module_identity *identity)
{
    struct module_answers key = {.identity = *identity};
    struct module_answers **found = tfind(&key, &store->module_tree, by_identity);
    if (found)
        return *found;
    key.identity.path = arena_text(&store->arena, identity->path);
    key.identity.build_id = arena_copy(&store->arena, identity->build_id, identity->build_id_size);
    struct module_answers *module = arena_copy(&store->arena, &key, sizeof key);
    tsearch(module, &store->module_tree, by_identity);
    APPEND(store->modules, module);
    return module;
}

struct answer *answer_for_address(struct answer_store *store, struct module_answers *module,
                                  uint64_t address, const char *callee)
{
    struct answer key = {.address = address, .callee = callee};
    struct answer **found = tfind(&key, &module->answer_tree, by_call);
    if (found)
        return *found;
    key.callee = arena_text(&store->arena, callee);
    struct answer *answer = arena_copy(&store->arena, &key, sizeof key);
    tsearch(answer, &module->answer_tree, by_call);
    APPEND(module->answers, answer);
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

static void leave_to_arena(void *item)
{
    (void)item;
}

void answers_free(struct answer_store *store)
{
    for (size_t i = 0; i < store->modules.count; i++) {
        struct module_answers *module = store->modules.items[i];
        binary_close(module->binary);
        tdestroy(module->answer_tree, leave_to_arena);
        free(module->answers.items);
    }
    tdestroy(store->module_tree, leave_to_arena);
    free(store->modules.items);
    arena_free(&store->arena);
}
