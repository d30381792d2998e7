#include "lib/features/sample/walk.h"

#include "lib/base/hash.h"
#include "lib/core/modules.h"
#include "lib/core/returns.h"

/* So that one walk seldom runs out of them. */
#define SPARE_MODULES 32

static uint64_t key_of(const struct dl_phdr_info *loaded)
{
    size_t size;
    const unsigned char *build_id = loaded_build_id(loaded, &size);
    uint64_t key = hash_mix(hash_text(loaded->dlpi_name), hash_bytes(build_id, size));
    return hash_mix(hash_mix(key, loaded->dlpi_addr), loaded_extent(loaded).size);
}

static struct walked_module *known_module(struct walk *walk, uintptr_t address)
{
    for (struct walked_module *module = walk->modules; module < walk->modules + walk->module_count;
         module++)
        if (address - module->extent.start < module->extent.size)
            return module;
    return NULL;
}

static struct walked_module *module_at(struct walk *walk, uintptr_t address)
{
    struct walked_module *module = known_module(walk, address);
    if (module && (module->is_permanent || module->last_walk == walk->number))
        return module;
    struct dl_phdr_info loaded;
    if (!loaded_find(address, &loaded))
        return NULL;
    uint64_t key = key_of(&loaded);
    if (!module && walk->module_count == MOST_WALKED_MODULES)
        return NULL;
    if (!module)
        *(module = &walk->modules[walk->module_count++]) = (struct walked_module){0};
    if (module->key != key)
        *module = (struct walked_module){.extent = loaded_extent(&loaded),
                                         .key = key,
                                         .is_permanent = modules_is_constant((void *)address)};
    module->loaded = loaded;
    module->last_walk = walk->number;
    return module;
}

static struct frame_rule rule_at(struct walk *walk, struct walked_frame frame)
{
    uint64_t key = frame.module->key ^ frame.address;
    size_t place = hash_mix(0, key) % KNOWN_RULES;
    if (walk->rules[place].key != key) {
        walk->rules[place].key = key;
        walk->rules[place].rule = frame_rule_at(&frame.module->loaded, frame.address);
    }
    return walk->rules[place].rule;
}

void walk_stack(struct walk *walk, struct registers start, unsigned depth)
{
    walk->number++;
    walk->frame_count = 0;
    if (walk->module_count > MOST_WALKED_MODULES - SPARE_MODULES)
        walk->module_count = 0;
    /* A coroutine's stack may have been unmapped since the last walk. */
    readable_pages_forget(&walk->pages);
    struct registers now = start;
    do {
        now.return_address = true_return_address(now.return_address);
        struct walked_frame frame = {module_at(walk, now.return_address - 1), now.return_address};
        walk->frames[walk->frame_count++] = frame;
        if (!frame.module)
            break;
        now = step_out(&walk->pages, rule_at(walk, frame), now);
    } while (now.return_address && walk->frame_count < depth &&
             walk->frame_count < MOST_SAMPLE_FRAMES);
}

struct registers interrupted_registers(const ucontext_t *context)
{
#if defined(__x86_64__)
    const greg_t *saved = context->uc_mcontext.gregs;
    uintptr_t instruction = (uintptr_t)saved[REG_RIP], stack_pointer = (uintptr_t)saved[REG_RSP];
    if (return_stubs.leave_trampoline)
        return_stubs.leave_trampoline(&instruction, &stack_pointer);
    return (struct registers){instruction + 1, stack_pointer, (uintptr_t)saved[REG_RBP]};
#elif defined(__aarch64__)
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){saved->pc + 1, saved->sp, saved->regs[29]};
#else
    (void)context;
    return (struct registers){0};
#endif
}
