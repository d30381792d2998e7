/* Stands in for operator new and operator delete. Those of the C++ libraries call malloc and free,
 * and are recorded there. Those of an allocator such as jemalloc do not, and are recorded here. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/loaded_at.h"
#include "lib/heap/allocator.h"
#include "lib/interpose/interpose.h"

/* Every form has up to two more arguments of one word each, which pass through unread. */
typedef void *new_function(size_t size, size_t second, size_t third);
typedef void delete_function(void *block, size_t second, size_t third);

/* Stands for a definition that is missing, as when a C program loads C++ with dlopen. */
static const char absent;

OUT_OF_LINE static void *find_operator(void *_Atomic *known, const char *symbol)
{
    bool was_inside = heap_thread.is_inside;
    heap_thread.is_inside = true;
    if (!find_next_definition(known, symbol))
        STORE(*known, (void *)&absent);
    heap_thread.is_inside = was_inside;
    return LOAD(*known);
}

ALWAYS_INLINE void *next_operator(void *_Atomic *known, const char *symbol)
{
    void *next = LOAD(*known);
    return LIKELY(next) ? next : find_operator(known, symbol);
}

/* Only a C++ library can call the new-handler and throw, so a failure is left to one. */
static void *standard_new(const char *symbol, bool is_aligned, size_t size, size_t second,
                          size_t third)
{
    void *block = is_aligned ? aligned_alloc(second, size) : malloc(size);
    new_function *loaded = block ? NULL : (new_function *)loaded_symbol(symbol, &absent);
    return loaded ? loaded(size, second, third) : block;
}

ALWAYS_INLINE void *new_block(const struct request *request, void *next, const char *symbol,
                              size_t size, size_t second, size_t third)
{
    /* One form may call another. */
    bool is_outermost = !heap_thread.operator_new.function && !heap_thread.is_inside;
    if (is_outermost)
        heap_thread.operator_new = *request;
    void *block = next == &absent ? standard_new(symbol, request->function >= HEAP_NEW_ALIGNED,
                                                 size, second, third)
                                  : ((new_function *)next)(size, second, third);
    if (!is_outermost || !heap_thread.operator_new.function)
        return block;
    heap_thread.operator_new.function = HEAP_UNKNOWN_FUNCTION;
    if (block && code_range_has(allocator()->code, (uintptr_t)next) && heap_enter()) {
        follow_allocation(request, block, size);
        heap_leave();
    }
    return block;
}

ALWAYS_INLINE void delete_block(void *next, void *block, size_t second, size_t third)
{
    if (next == &absent) {
        free(block);
    } else if (block && code_range_has(allocator()->code, (uintptr_t)next) && heap_enter()) {
        follow_free(block);
        ((delete_function *)next)(block, second, third);
        heap_leave();
    } else {
        ((delete_function *)next)(block, second, third);
    }
}

static int erase_symbol(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    ElfW(Sym) *symbol = context;
    uintptr_t at = (uintptr_t)&symbol->st_value;
    void *page = (void *)(at & -(uintptr_t)getpagesize());
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            at - module->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        int access = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0);
        if (mprotect(page, 1, access | PROT_WRITE) == 0) {
            symbol->st_value = 0;
            mprotect(page, 1, access);
        }
        return 1;
    }
    return 0;
}

/* C++ that is loaded later may bring operators of its own, which ours must not displace. The loader
 * passes over a symbol that has no value. */
static void withdraw(const void *definition)
{
    Dl_info module;
    void *symbol = NULL;
    if (dladdr1(definition, &module, &symbol, RTLD_DL_SYMENT) && symbol)
        loaded_visit_at((uintptr_t)symbol, erase_symbol, symbol);
}

/* Looked for at load time, since dlsym takes the loader's lock and clears dlerror. */
#define OPERATOR(type, symbol, ...)                                                                \
    static void *_Atomic next##symbol;                                                             \
    static type own##symbol(__VA_ARGS__, size_t second, size_t third);                             \
    EXPORTED __typeof__(own##symbol)(symbol) __attribute__((alias("own" #symbol)));                \
    __attribute__((constructor)) static void find##symbol(void)                                    \
    {                                                                                              \
        if (next_operator(&next##symbol, #symbol) == &absent)                                      \
            withdraw((const void *)own##symbol);                                                   \
    }                                                                                              \
    static type own##symbol(__VA_ARGS__, size_t second, size_t third)

#define NEW(symbol, function)                                                                      \
    OPERATOR(void *, symbol, size_t size)                                                          \
    {                                                                                              \
        return new_block(REQUEST(function), next_operator(&next##symbol, #symbol), #symbol, size,  \
                         second, third);                                                           \
    }

#define DELETE(symbol)                                                                             \
    OPERATOR(void, symbol, void *block)                                                            \
    {                                                                                              \
        delete_block(next_operator(&next##symbol, #symbol), block, second, third);                 \
    }

NEW(_Znwm, HEAP_NEW)
NEW(_Znam, HEAP_NEW_ARRAY)
NEW(_ZnwmRKSt9nothrow_t, HEAP_NEW_NOTHROW)
NEW(_ZnamRKSt9nothrow_t, HEAP_NEW_ARRAY_NOTHROW)
NEW(_ZnwmSt11align_val_t, HEAP_NEW_ALIGNED)
NEW(_ZnamSt11align_val_t, HEAP_NEW_ARRAY_ALIGNED)
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, HEAP_NEW_ALIGNED_NOTHROW)
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, HEAP_NEW_ARRAY_ALIGNED_NOTHROW)

DELETE(_ZdlPv)
DELETE(_ZdaPv)
DELETE(_ZdlPvm)
DELETE(_ZdaPvm)
DELETE(_ZdlPvRKSt9nothrow_t)
DELETE(_ZdaPvRKSt9nothrow_t)
DELETE(_ZdlPvSt11align_val_t)
DELETE(_ZdaPvSt11align_val_t)
DELETE(_ZdlPvmSt11align_val_t)
DELETE(_ZdaPvmSt11align_val_t)
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
