/* What rewritten source calls. */
#include <stdlib.h>
#include <string.h>

#include "api/prof_auto.h"
#include "lib/core/function_steps.h"
#include "lib/core/handover.h"
#include "lib/core/own_stack.h"
#include "lib/core/threads.h"
#include "lib/features/functions/directory.h"

#define LOCAL_TYPE_END "E8profmpi_"

struct keys {
    const char *name, *place;
};

/* A local type's mangled name holds that of its function. gcc stars a type of internal linkage. */
static void spell_name(struct buffer *out, const char *name)
{
    const char *type = name + (*name == '*');
    size_t length = strlen(type), ending = strlen(LOCAL_TYPE_END);
    if (*type == 'Z' && length > ending && strcmp(type + length - ending, LOCAL_TYPE_END) == 0)
        buffer_printf(out, "_%.*s", (int)(length - ending), type);
    else
        buffer_append_text(out, name);
}

static void define(void *context)
{
    const struct keys *keys = context;
    struct aside aside = step_aside();
    struct buffer name = PAGED_BUFFER, file = PAGED_BUFFER;
    struct function_source source = {0};
    struct loaded_module module;
    /* This also lists the module in the run, for `pprof source` to find its database. */
    if (loaded_module_at(&module, (uintptr_t)(keys->place ? keys->place : keys->name))) {
        directory_watch(&module);
        source.library = module.path;
    }
    const char *colon = keys->place ? strrchr(keys->place, ':') : NULL;
    if (colon) {
        buffer_append(&file, keys->place, (size_t)(colon - keys->place));
        source.file = buffer_text(&file);
        source.line = (unsigned)strtoul(colon + 1, NULL, 10);
    }
    spell_name(&name, keys->name);
    directory_add(keys->name, keys->place, function_if_selected(&name, source, keys->name));
    buffer_free(&name);
    buffer_free(&file);
    step_back(aside);
}

static void learn(void *keys)
{
    if (measured_thread())
        define(keys);
}

static struct function *learnt(const char *name, const char *place)
{
    if (!name || LOAD(this_thread->detour) & DETOUR_OFF)
        return NULL;
    if (!directory_find(name, place))
        run_on_own_stack(learn, &(struct keys){name, place});
    return directory_find(name, place);
}

OUT_OF_LINE static prof_auto_token enter_slowly(const char *name, const char *place,
                                                struct activation activation)
{
    struct function *function = learnt(name, place);
    if (!function || LOAD(function->is_off))
        return NULL;
    return function_enter_slowly(function, activation, false);
}

CACHE_ALIGNED prof_auto_token prof_auto_enter(const char *name, const char *place,
                                              const void *caller)
{
    struct activation activation = {(uintptr_t)__builtin_dwarf_cfa(), caller,
                                    __builtin_return_address(0)};
    const struct function *function = directory_find(name, place);
    if (LIKELY(function)) {
        if (LOAD(function->is_off))
            return NULL;
        prof_auto_token token = function_enter_quickly(this_thread, function, activation, false);
        if (LIKELY(token))
            return token;
    }
    return handover_is_active ? HANDED_OVER(prof_auto_enter)(name, place, caller)
                              : enter_slowly(name, place, activation);
}

CACHE_ALIGNED void prof_auto_leave(const prof_auto_token *token)
{
    struct thread *thread = this_thread;
    struct node *current = LOAD(thread->current);
    if (!*token || (LIKELY(current == *token) &&
                    LIKELY(function_leave_quickly(thread, (struct function_node *)current))))
        return;
    if (handover_is_active)
        HANDED_OVER(prof_auto_leave)(token);
    else
        function_leave(*token);
}

void prof_auto_declare(const char *name, const char *place)
{
    if (handover_is_active)
        HANDED_OVER(prof_auto_declare)(name, place);
    else
        learnt(name, place);
}
