/* The functions of a module that is loaded in this process. All of it runs inside step_aside. */
#ifndef FUNCTIONS_MODULE_FUNCTIONS_H
#define FUNCTIONS_MODULE_FUNCTIONS_H

#include <link.h>

#include "lib/core/functions.h"

struct loaded_module {
    struct dl_phdr_info info;
    uintptr_t start, end;
    const char *path;
    bool is_executable, is_permanent;
};

/* False for an address outside any module. */
bool loaded_module_at(struct loaded_module *module, uintptr_t address) SHARED(loaded_module_at);

struct module_function {
    uintptr_t address;
    size_t size;
    const char *symbol;        /* valid during the visit */
    struct function *function; /* &unselected_function for what is not to be timed */
};

typedef void function_visitor(void *context, const struct module_function *function);

/* In order of address. Returns how many the programmer wrote, selected or not. */
size_t module_functions_visit(const struct loaded_module *module, function_visitor *visit,
                              void *context) SHARED(module_functions_visit);

/* Applies the selection. `name` is as spell_symbol() leaves it, and may be changed. */
struct function *function_if_selected(struct buffer *name, struct function_source source,
                                      const char *symbol);

#endif
