/* What code that was compiled with -finstrument-functions calls. */
#include <inttypes.h>

#include "lib/base/files.h"
#include "lib/core/function_steps.h"
#include "lib/core/handover.h"
#include "lib/core/notes.h"
#include "lib/core/own_stack.h"
#include "lib/core/threads.h"
#include "lib/features/functions/directory.h"

/* Weak, as a program that is linked with our archive may have hooks of its own. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) void __cyg_profile_func_enter(void *address, void *caller);
__attribute__((weak)) void __cyg_profile_func_exit(void *address, void *caller);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void add_to_directory(void *unused, const struct module_function *found)
{
    (void)unused;
    directory_add((const void *)found->address, NULL, found->function);
}

static void add_nameless(const void *address, const struct loaded_module *module)
{
    struct buffer name = PAGED_BUFFER;
    const char *path = module ? module->path : "";
    buffer_printf(&name, "%s+0x%" PRIxPTR, base_name(path),
                  (uintptr_t)address - (module ? module->info.dlpi_addr : 0));
    struct function_source source = {.library = path};
    directory_add(address, NULL, function_if_selected(&name, source, NULL));
    buffer_free(&name);
}

/* All of a module's functions at once, so that later first calls, which may come from its own
 * malloc or a signal handler, have nothing to read. Threads that race do the same work. */
static void learn(void *address)
{
    if (!measured_thread())
        return;
    struct aside aside = step_aside();
    struct loaded_module module;
    bool is_in_module = loaded_module_at(&module, (uintptr_t)address);
    const void *mark = (const void *)module.start;
    if (is_in_module && !directory_find(mark, NULL)) {
        directory_watch(&module);
        if (module_functions_visit(&module, add_to_directory, NULL) == 0)
            note("%s has no symbols, so its functions are named by address; do not strip it, or "
                 "keep its debug file beside it",
                 module.path);
        directory_add(mark, NULL, &unselected_function);
    }
    if (!directory_find(address, NULL))
        add_nameless(address, is_in_module ? &module : NULL);
    step_back(aside);
}

OUT_OF_LINE static void enter_slowly(void *address, struct activation activation)
{
    bool is_ignored = LOAD(this_thread->detour) & DETOUR_OFF;
    if (!is_ignored && !directory_find(address, NULL))
        run_on_own_stack(learn, address);
    struct function *function = is_ignored ? NULL : directory_find(address, NULL);
    if (function && !LOAD(function->is_off))
        function_enter_slowly(function, activation, false);
}

CACHE_ALIGNED void __cyg_profile_func_enter(void *address, void *caller)
{
    struct activation activation = {(uintptr_t)__builtin_dwarf_cfa(), caller,
                                    __builtin_return_address(0)};
    const struct function *function = directory_find(address, NULL);
    if (LIKELY(function) &&
        (LOAD(function->is_off) ||
         LIKELY(function_enter_quickly(this_thread, function, activation, false))))
        return;
    if (handover_is_active)
        HANDED_OVER(__cyg_profile_func_enter)(address, caller);
    else
        enter_slowly(address, activation);
}

CACHE_ALIGNED void __cyg_profile_func_exit(void *address, void *caller)
{
    const struct function *function = directory_find(address, NULL);
    struct thread *thread = this_thread;
    struct node *current = LOAD(thread->current);
    if (LIKELY(current->key == function) &&
        LIKELY(function_leave_quickly(thread, (struct function_node *)current)))
        return;
    if (UNLIKELY(!function)) {
        if (handover_is_active)
            HANDED_OVER(__cyg_profile_func_exit)(address, caller);
    } else if (!LOAD(function->is_off) || current->own_key == function ||
               (current->kind == NODE_TIMER && function != &unselected_function)) {
        function_leave_named(function, (uintptr_t)__builtin_dwarf_cfa());
    }
}
