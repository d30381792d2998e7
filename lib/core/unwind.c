#include "lib/core/unwind.h"

#include <dlfcn.h>
#include <execinfo.h>

#include "lib/base/compiler.h"
#include "lib/base/settings.h"
#include "lib/core/returns.h"

#define OUR_OWN_FRAMES 8

typedef int backtrace_function(void **frames, int most);

struct return_stubs return_stubs;

static backtrace_function *_Atomic walk_stack = backtrace;

void unwind_load(void)
{
    /* libunwind caches frame layouts, which makes it many times faster than glibc's walk. Loading
     * it locally keeps its _Unwind functions away from the program's exceptions. */
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, "unw_backtrace") : NULL;
    if (function)
        walk_stack = (backtrace_function *)function;
}

unsigned unwind_from(const void *site, const void **frames, unsigned most)
{
    /* A patched function's stub stands as a frame of its own before the true caller. */
    void *stack[OUR_OWN_FRAMES + 2 * MOST_STACK_DEPTH];
    int size = walk_stack(stack, OUR_OWN_FRAMES + (int)most * (return_stubs.size ? 2 : 1));
    int at = 0;
    while (at < size && stack[at] != site)
        at++;
    at += is_return_stub((uintptr_t)site);
    unsigned count = 0;
    frames[count++] = site;
    while (++at < size && count < most)
        if (!is_return_stub((uintptr_t)stack[at]))
            frames[count++] = stack[at];
    return count;
}
