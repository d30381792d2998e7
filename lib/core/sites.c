#include "lib/core/sites.h"

#include "lib/base/hash.h"
#include "lib/core/returns.h"
#include "lib/core/threads.h"

#define SITE_CACHE_SIZE 256

struct site_cache {
    struct cached_site {
        const void *address;
        struct location location;
        uint64_t generation;
    } sites[SITE_CACHE_SIZE];
};

static struct cached_site *cache_slot(struct thread *thread, const void *address)
{
    return &thread->site_cache->sites[hash_mix(0, (uintptr_t)address) % SITE_CACHE_SIZE];
}

struct location site_locate(struct thread *thread, const void *address)
{
    address = (const void *)true_return_address((uintptr_t)address);
    if (thread->site_cache) {
        const struct cached_site *cached = cache_slot(thread, address);
        const struct module *module = cached->location.module;
        /* MPI's own libraries stay while MPI is in use. Others may have been swapped. */
        if (cached->address == address &&
            ((module && (module->permanent || LOAD(module->role) >= MODULE_BINDING)) ||
             cached->generation == modules_generation()))
            return cached->location;
    }
    struct aside aside = step_aside();
    struct cached_site site = {address, modules_locate(address), modules_generation()};
    if (!thread->site_cache)
        thread->site_cache = arena_allocate(&thread->arena, sizeof *thread->site_cache);
    if (thread->site_cache)
        *cache_slot(thread, address) = site;
    step_back(aside);
    return site.location;
}
