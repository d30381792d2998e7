#include "lib/features/functions/directory.h"

#include "lib/base/pages.h"
#include "lib/core/notes.h"
#include "lib/core/own_stack.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/features/functions/imports.h"
#include "lib/features/functions/jumps.h"

#define FIRST_CAPACITY 1024

static struct directory_entry no_entry;
static struct directory empty = {.entries = &no_entry};
struct directory *_Atomic directory = &empty;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void insert(struct directory *table, const void *first, const void *second,
                   struct function *function)
{
    size_t at = directory_hash(first, second);
    while (table->entries[at & table->mask].first)
        at++;
    struct directory_entry *entry = &table->entries[at & table->mask];
    entry->second = second;
    entry->function = function;
    entry->first = first;
    table->count++;
}

/* The old table stays, as others may be reading it. */
static bool make_room(void)
{
    const struct directory *old = directory;
    if (old->count < old->mask / 2)
        return true;
    size_t capacity = old == &empty ? FIRST_CAPACITY : 2 * (old->mask + 1);
    struct directory *table = pages_take(sizeof *table + capacity * sizeof *table->entries);
    if (!table)
        return false;
    *table = (struct directory){capacity - 1, 0, (struct directory_entry *)(table + 1)};
    for (const struct directory_entry *entry = old->entries; entry <= old->entries + old->mask;
         entry++)
        if (entry->function)
            insert(table, entry->first, entry->second, entry->function);
    directory = table;
    return true;
}

void directory_add(const void *first, const void *second, struct function *function)
{
    pthread_mutex_lock(&lock);
    struct directory_entry *entry = directory_entry(directory, first, second);
    bool has_room = entry || make_room();
    if (entry)
        entry->function = function;
    else if (has_room)
        insert(directory, first, second, function);
    pthread_mutex_unlock(&lock);
    if (!has_room)
        note_out_of_memory();
}

static void forget_module_at(void *address)
{
    struct aside aside = step_aside();
    struct loaded_module module;
    if (loaded_module_at(&module, (uintptr_t)address)) {
        pthread_mutex_lock(&lock);
        const struct directory *table = directory;
        for (size_t i = 0; i <= table->mask; i++)
            if ((uintptr_t)table->entries[i].first - module.start < module.end - module.start)
                table->entries[i].function = NULL;
        pthread_mutex_unlock(&lock);
    }
    step_back(aside);
}

static void *_Atomic real_finalize;

/* A library calls this as it is unloaded. Another may then come to lie at its addresses. */
static void finalize(void *handle)
{
    ((void (*)(void *))real_finalize)(handle);
    if (!process_is_forked_child())
        run_on_own_stack(forget_module_at, handle);
}

void directory_watch(const struct loaded_module *module)
{
    /* The module's headers stand for it, among the entries that go with it. */
    const void *mark = (const void *)module->start;
    if (directory_find(mark, mark))
        return;
    directory_add(mark, mark, &unselected_function);
    jumps_watch(&module->info);
    if (!module->is_permanent)
        imports_redirect(&module->info,
                         &(struct redirection){"__cxa_finalize", (void *)finalize, &real_finalize},
                         1);
}
