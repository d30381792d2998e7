#include "lib/core/unwind.h"

#include <dlfcn.h>
#include <execinfo.h>

#include "lib/base/compiler.h"
#include "lib/base/settings.h"

#define OUR_OWN_FRAMES 8

typedef int backtrace_function(void **frames, int most);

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
    void *stack[OUR_OWN_FRAMES + MOST_STACK_DEPTH];
    int size = walk_stack(stack, OUR_OWN_FRAMES + (int)most);
    int at = 0;
    while (at < size && stack[at] != site)
        at++;
    unsigned count = 0;
    frames[count++] = site;
    while (++at < size && count < most)
        frames[count++] = stack[at];
    return count;
}
