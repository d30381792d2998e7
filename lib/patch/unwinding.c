#include "lib/patch/unwinding.h"

#include "lib/base/pages.h"
#include "lib/features/functions/imports.h"
#include "lib/patch/stubs.h"

#define FRAMES_ON_STACK 160

/* An unwinder knows the frame that catches by its stack pointer, which a stub shares with the true
 * caller. So while it searches, each stub on its way is taken out of the stack.
 *
 * The unwinder may be linked into the program with hidden symbols, where _Unwind_GetCFA() cannot be
 * reached. These are the words of libgcc's and of LLVM's context that hold the stack pointer and
 * the address. libunwind knows frames by their address, and needs no help. */
_Unwind_Reason_Code stub_personality(int version, _Unwind_Action actions,
                                     _Unwind_Exception_Class kind,
                                     struct _Unwind_Exception *exception,
                                     struct _Unwind_Context *context)
{
    static const struct {
        size_t stack_pointer, address;
    } layouts[] = {{18, 19}, {9, 18}};
    (void)version, (void)kind, (void)exception;
    const uintptr_t *words = (const uintptr_t *)context;
    for (size_t i = 0; actions & _UA_SEARCH_PHASE && i < LENGTH_OF(layouts); i++) {
        uintptr_t stub = words[layouts[i].address];
        uintptr_t *slot = (uintptr_t *)words[layouts[i].stack_pointer] - 1;
        if (is_return_stub(stub) && !is_return_stub((uintptr_t)slot) && *slot == stub)
            *slot = true_return_address(stub);
    }
    return _URC_CONTINUE_UNWIND;
}

static void *_Atomic real_backtrace;

static int backtrace_without_stubs(void **frames, int most)
{
    void *on_stack[FRAMES_ON_STACK], **all = on_stack;
    /* This function's frame, and a stub beside each of the others. */
    size_t room = most > 0 && most < INT32_MAX / 2 ? 2 * (size_t)most + 1 : 0;
    if (room > FRAMES_ON_STACK)
        all = pages_take(room * sizeof *all);
    int (*real)(void **, int) = (int (*)(void **, int))real_backtrace;
    if (!all || room == 0)
        return real(frames, most);
    int count = real(all, (int)room), kept = 0;
    for (int i = 1; i < count && kept < most; i++)
        if (!is_return_stub((uintptr_t)all[i]))
            frames[kept++] = all[i];
    if (all != on_stack)
        pages_return(all, room * sizeof *all);
    return kept;
}

void unwinding_watch(const struct dl_phdr_info *module)
{
    imports_redirect(
        module,
        &(struct redirection){"backtrace", (void *)backtrace_without_stubs, &real_backtrace}, 1);
}
