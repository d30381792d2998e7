#include "lib/core/modules.h"

#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "lib/base/files.h"
#include "lib/base/loaded_at.h"
#include "lib/base/loaded_unlocked.h"
#include "lib/core/arena.h"
#include "lib/core/root.h"

#define MOST_CONSTANT_RANGES 512

static struct range {
    uintptr_t start;
    uintptr_t end;
} constant_ranges[MOST_CONSTANT_RANGES];
static size_t constant_range_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;

/* The loader lists itself among the modules of start-up. If we come before it we are one of them,
 * and so is all that is loaded now. Otherwise those after it may have come by dlopen. */
static int note_constant_range(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    bool *met_ourselves = context;
    *met_ourselves |= loaded_holds(loaded, (uintptr_t)&lock);
    struct range range = {0};
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr;
         segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W)
            break;
        if (!range.end)
            range.start = loaded->dlpi_addr + segment->p_vaddr;
        range.end = loaded->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    constant_ranges[constant_range_count++] = range;
    bool is_loader = loaded->dlpi_addr != 0 && loaded->dlpi_addr == getauxval(AT_BASE);
    return constant_range_count == MOST_CONSTANT_RANGES || (is_loader && !*met_ourselves);
}

void modules_note_permanent(void)
{
    dl_iterate_phdr(note_constant_range, &(bool){false});
}

bool modules_is_constant(const void *address)
{
    for (const struct range *range = constant_ranges;
         range < constant_ranges + constant_range_count; range++)
        if ((uintptr_t)address - range->start < range->end - range->start)
            return true;
    return false;
}

/* The kernel knows the absolute path, which the loader does not, and whether the file has been
 * replaced since. Then its size and date would describe the wrong file. */
static void describe_file(struct module *module, uintptr_t address,
                          const struct dl_phdr_info *loaded)
{
    struct buffer maps = {0};
    const char *path = module->loaded_as;
    static char target[PATH_MAX];
    if (loaded_mapped_file(loaded, target))
        path = target;
    else
        buffer_append_file(&maps, "/proc/self/maps", (size_t)64 << 20);
    for (char *line = maps.bytes, *next; line && *line; line = next) {
        next = strchrnul(line, '\n');
        if (*next)
            *next++ = '\0';
        char *rest;
        uintptr_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        if (address >= start && address < end && strchr(rest, '/')) {
            path = strchr(rest, '/');
            break;
        }
    }
    char *copy = arena_copy_text(&arena, path);
    module->path = copy ? copy : "";
    struct file_stamp stamp = copy ? stamp_of_mapped_file(copy) : (struct file_stamp){0};
    module->file_size = stamp.size;
    module->modified_ns = stamp.modified_ns;
    buffer_free(&maps);
}

static enum module_role role_by_name(const char *path)
{
    /* The C++ and Java bindings are missing, as they call on the program's behalf. */
    static const struct {
        const char *prefix;
        enum module_role role;
    } known[] = {{"libmpifort", MODULE_BINDING},
                 {"libmpichfort", MODULE_BINDING},
                 {"libmpi_mpifh", MODULE_BINDING},
                 {"libmpi_usempi", MODULE_BINDING},
                 {"mca_", MODULE_MPI},
                 {"libmca_", MODULE_MPI},
                 {"libprofmpi-", MODULE_MPI}};
    for (size_t i = 0; i < LENGTH_OF(known); i++)
        if (strncmp(base_name(path), known[i].prefix, strlen(known[i].prefix)) == 0)
            return known[i].role;
    return MODULE_PROGRAM;
}

struct search {
    uintptr_t address;
    bool found;
    ElfW(Phdr) first_segment;
    char loaded_as[PATH_MAX];
    struct module module;
};

static int find_loaded(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (!loaded_holds(loaded, search->address))
        return 0;
    snprintf(search->loaded_as, sizeof search->loaded_as, "%s", loaded->dlpi_name);
    search->module.bias = loaded->dlpi_addr;
    const unsigned char *build_id = loaded_build_id(loaded, &search->module.build_id_size);
    memcpy(search->module.build_id, build_id, search->module.build_id_size);
    const ElfW(Phdr) *segment = loaded->dlpi_phdr;
    while (segment->p_type != PT_LOAD)
        segment++;
    search->first_segment = *segment;
    search->found = true;
    return 1;
}

static bool is_same(const struct module *known, const struct search *search)
{
    return strcmp(known->loaded_as, search->loaded_as) == 0 &&
           known->build_id_size == search->module.build_id_size &&
           memcmp(known->build_id, search->module.build_id, known->build_id_size) == 0;
}

static struct module *find_or_add(const struct search *search)
{
    struct module *_Atomic *end = &database()->modules;
    uint32_t row = 0;
    for (; *end; end = &(*end)->next, row++)
        if (is_same(*end, search))
            return *end;

    struct module *module = arena_allocate(&arena, sizeof *module);
    const char *loaded_as = arena_copy_text(&arena, search->loaded_as);
    if (!module || !loaded_as)
        return NULL;
    *module = search->module;
    module->loaded_as = loaded_as;
    module->row = row;
    module->is_executable = !*loaded_as;
    module->permanent = modules_is_constant((const void *)search->address);
    module->role = role_by_name(loaded_as);
    describe_file(module, search->address,
                  &(struct dl_phdr_info){.dlpi_addr = module->bias,
                                         .dlpi_phdr = &search->first_segment,
                                         .dlpi_phnum = 1});
    *end = module;
    return module;
}

static struct module *module_at(const void *address, uintptr_t *offset)
{
    struct search search = {.address = (uintptr_t)address};
    loaded_visit_at(search.address, find_loaded, &search);
    pthread_mutex_lock(&lock);
    struct module *module = search.found ? find_or_add(&search) : NULL;
    pthread_mutex_unlock(&lock);
    *offset = search.address - (module ? search.module.bias : 0);
    return module;
}

struct location modules_locate(const void *address)
{
    struct location location;
    location.module = module_at(address, &location.offset);
    return location;
}

static int read_generation(struct dl_phdr_info *loaded, size_t size, void *generation)
{
    (void)size;
    *(uint64_t *)generation = loaded->dlpi_subs;
    return 1;
}

uint64_t modules_generation(void)
{
    uint64_t generation = 0;
    dl_iterate_phdr(read_generation, &generation);
    return generation;
}

void modules_set_role(const void *address, enum module_role role)
{
    struct module *module = module_at(address, &(uintptr_t){0});
    if (module && module->is_executable)
        role = MODULE_MPI_WHEN_NESTED;
    if (module && role > module->role)
        module->role = role;
}
