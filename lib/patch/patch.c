#include "lib/patch/patch.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/pages.h"
#include "lib/base/signal_mask.h"

#define REACH ((uintptr_t)INT32_MAX)
#define SEARCH_STEP ((uintptr_t)1 << 20)
#define LOWEST_ADDRESS ((uintptr_t)1 << 20)
#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

_Static_assert(offsetof(struct patch, push_self) % 2 == 0, "one store must cut it short");

_Atomic bool patches_are_stuck;

/* Before the first patch of a module. */
struct heading {
    uint8_t jump_to_gate[14];
    const struct heading *earlier;
    size_t size;
};

static const struct heading *_Atomic latest;

static void *map_at(uintptr_t address, size_t size)
{
    void *memory =
        mmap((void *)address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED && memory != (void *)address)
        munmap(memory, size);
    return memory == (void *)address ? memory : NULL;
}

/* Below the module if possible, since the heap grows above an executable. Otherwise far above. */
static void *map_near(uintptr_t start, uintptr_t end, size_t size)
{
    void *memory = NULL;
    for (uintptr_t address = (start & -SMALLEST_PAGE) - size;
         !memory && address >= LOWEST_ADDRESS && address < start && end - address < REACH;
         address -= SEARCH_STEP)
        memory = map_at(address, size);
    for (uintptr_t address = ((start + REACH / 2) & -SMALLEST_PAGE) - size;
         !memory && address > end; address -= SEARCH_STEP)
        memory = map_at(address, size);
    errno = ENOMEM;
    return memory;
}

static size_t mapped_size(const struct patches *patches)
{
    return round_up((patches->capacity + 1) * sizeof *patches->items, SMALLEST_PAGE);
}

static bool is_code(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

bool patches_reserve(struct patches *patches, const struct loaded_module *module, size_t capacity)
{
    *patches = (struct patches){.module = module, .capacity = capacity};
    /* Gigabytes of static arrays may follow. A distance that is too long is caught later. */
    uintptr_t end = module->start;
    for (size_t i = 0; i < module->info.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->info.dlpi_phdr[i];
        if (!is_code(segment))
            continue;
        end = module->info.dlpi_addr + segment->p_vaddr + segment->p_memsz;
        patches->has_writable_code |= segment->p_flags & PF_W;
    }
    struct patch *first = map_near(module->start, end, mapped_size(patches));
    if (!first)
        return false;
    /* jmp *0(%rip) */
    memcpy(mempcpy(first, "\xff\x25\0\0\0\0", 6), &(uintptr_t){(uintptr_t)gate_enter},
           sizeof(uintptr_t));
    struct heading *heading = (struct heading *)first;
    heading->earlier = latest;
    heading->size = mapped_size(patches);
    latest = heading;
    patches->items = first + 1;
    return true;
}

/* Processors fetch an aligned word of code whole. */
static bool is_in_one_word(const uint8_t *code, size_t size)
{
    return (uintptr_t)code % sizeof(uint64_t) + size <= sizeof(uint64_t);
}

const char *patches_add(struct patches *patches, struct function *function, uintptr_t address,
                        size_t size)
{
    struct patch *patch = &patches->items[patches->count];
    memset(patch, 0xcc, sizeof *patch);
    patch->self = patch;
    patch->function = function;
    patch->entry = (uint8_t *)address;
    const char *problem = prologue_move(&patch->prologue, patch->entry, size);
    if (problem)
        return problem;
    memcpy(patch->original, patch->entry, JUMP_SIZE);
    patch->is_restorable = is_in_one_word(patch->entry, JUMP_SIZE) && !patches->has_writable_code;
    int32_t to_self = -(int32_t)offsetof(struct patch, jump_to_gate);
    memcpy(mempcpy(patch->push_self, "\xff\x35", 2), &to_self, sizeof to_self);
    jump_encode(patch->jump_to_gate, (uintptr_t)patch->jump_to_gate,
                (uintptr_t)(patches->items - 1));
    patches->count++;
    return NULL;
}

static void overwrite(uint8_t *code, const uint8_t *bytes, size_t size)
{
    if (!is_in_one_word(code, size)) {
        for (volatile uint8_t *at = code; at < code + size;)
            *at++ = *bytes++;
        return;
    }
    size_t offset = (uintptr_t)code % sizeof(uint64_t);
    uint64_t *place = (uint64_t *)(code - offset), word = *place;
    memcpy((uint8_t *)&word + offset, bytes, size);
    __atomic_store_n(place, word, __ATOMIC_SEQ_CST);
}

bool is_patched_at_a_stroke(uintptr_t address, size_t size)
{
    struct instruction first;
    return is_in_one_word((const uint8_t *)address, JUMP_SIZE) &&
           instruction_decode(&first, (const uint8_t *)address, size) && first.length >= JUMP_SIZE;
}

static bool protect_code(const struct loaded_module *module, bool for_writing)
{
    bool succeeded = true;
    for (size_t i = 0; i < module->info.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->info.dlpi_phdr[i];
        uintptr_t start = module->info.dlpi_addr + segment->p_vaddr;
        if (is_code(segment) && !(segment->p_flags & PF_W))
            succeeded &=
                mprotect((void *)(start & -SMALLEST_PAGE), start % SMALLEST_PAGE + segment->p_memsz,
                         for_writing ? ANY_ACCESS : PROT_READ | PROT_EXEC) == 0;
    }
    return succeeded;
}

bool patches_apply(const struct patches *patches)
{
    bool is_writable =
        mprotect(patches->items - 1, mapped_size(patches), PROT_READ | PROT_EXEC) == 0 &&
        protect_code(patches->module, true);
    int error = errno;
    sigset_t signals = block_signals();
    for (size_t i = 0; is_writable && i < patches->count; i++) {
        const struct patch *patch = &patches->items[i];
        uint8_t jump[JUMP_SIZE];
        jump_encode(jump, (uintptr_t)patch->entry, (uintptr_t)patch->push_self);
        overwrite(patch->entry, jump, sizeof jump);
    }
    restore_signals(&signals);
    protect_code(patches->module, false);
    errno = error;
    return is_writable;
}

void patches_leave_trampoline(uintptr_t *instruction, uintptr_t *stack_pointer)
{
    const struct heading *heading = latest;
    while (heading && *instruction - (uintptr_t)heading >= heading->size)
        heading = heading->earlier;
    if (!heading)
        return;
    size_t index = (*instruction - (uintptr_t)heading) / sizeof(struct patch);
    const struct patch *patch =
        index ? (const struct patch *)heading + index : *(const struct patch **)*stack_pointer;
    size_t origin = 0, pushed = *instruction == (uintptr_t)patch->push_self ? 0 : sizeof(void *);
    uintptr_t prologue = (uintptr_t)patch->prologue.code;
    if (index && *instruction >= prologue)
        origin = prologue_origin(&patch->prologue, *instruction - prologue, &pushed);
    *instruction = (uintptr_t)patch->entry + origin;
    *stack_pointer += pushed;
}

static void overwrite_protected(const uint8_t *code, const uint8_t *bytes, size_t size)
{
    void *page = (void *)((uintptr_t)code & -SMALLEST_PAGE);
    if (memcmp(code, bytes, size) == 0)
        return;
    if (mprotect(page, SMALLEST_PAGE, ANY_ACCESS) != 0) {
        patches_are_stuck = true;
        return;
    }
    overwrite((uint8_t *)code, bytes, size);
    mprotect(page, SMALLEST_PAGE, PROT_READ | PROT_EXEC);
}

/* No thread can be in the middle of the jump, so the old instructions can come back at any time.
 * Where that takes more than one store, the trampoline is cut short instead. */
void patch_remove(const struct patch *patch)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const uint8_t short_cut[] = {0xeb, (uint8_t)(patch->prologue.code - patch->push_self - 2)};
    uint8_t jump[JUMP_SIZE];
    jump_encode(jump, (uintptr_t)patch->entry, (uintptr_t)patch->push_self);
    pthread_mutex_lock(&lock);
    if (patch->is_restorable && memcmp(patch->entry, jump, JUMP_SIZE) == 0)
        overwrite_protected(patch->entry, patch->original, JUMP_SIZE);
    else if (memcmp(patch->entry, patch->original, JUMP_SIZE) != 0)
        overwrite_protected(patch->push_self, short_cut, sizeof short_cut);
    pthread_mutex_unlock(&lock);
}
