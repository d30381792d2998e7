#include "lib/features/functions/spelling.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/prefixes.h"

#define FORTRAN_MODULE_MARK "_MOD_"
#define DELETING_END "D0Ev"

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

void spell_symbol(struct buffer *name, const char *symbol)
{
    /* A ".part" or an "._omp_fn" is not here: that is a piece, which its function calls. */
    static const char *const copies[] = {".constprop", ".isra",       ".lto_priv",   ".llvm.",
                                         ".__uniq.",   ".localalias", ".specialized"};
    buffer_clear(name);
    const char *mark = strncmp(symbol, "__", 2) == 0 ? strstr(symbol, FORTRAN_MODULE_MARK) : NULL;
    if (mark && mark > symbol + 2) {
        buffer_append(name, symbol + 2, (size_t)(mark - symbol - 2));
        buffer_append_text(name, "::");
        symbol = mark + strlen(FORTRAN_MODULE_MARK);
    }
    for (size_t length; *symbol && *symbol != '@'; symbol += length) {
        length = 1 + strcspn(symbol + 1, ".@");
        if (!name->size || !STARTS_WITH_ANY(symbol, copies))
            buffer_append(name, symbol, length);
        else if (symbol[length] == '.')
            length += 1 + strspn(symbol + length + 1, "0123456789");
    }
}

/* Whether an identifier, behind its length as in "5Shape", ends here. */
static bool identifier_ends_at(const char *symbol, const char *end)
{
    for (const char *at = symbol; at < end; at++) {
        char *identifier = NULL;
        if (*at >= '1' && *at <= '9' && strtol(at, &identifier, 10) == end - identifier)
            return true;
    }
    return false;
}

void spell_deleting_destructor(struct buffer *name)
{
    const char *symbol = buffer_text(name);
    if (strncmp(symbol, "_Z", 2) != 0 || name->size < strlen("_Z" DELETING_END))
        return;
    const char *kind = symbol + name->size - strlen(DELETING_END);
    if (strcmp(kind, DELETING_END) == 0 &&
        (identifier_ends_at(symbol, kind) || !identifier_ends_at(symbol, kind + strlen("D0"))))
        buffer_append_text(name, ".deleting");
}

static demangler *find_demangler(void)
{
    static demangler *_Atomic known;
    static _Atomic bool has_looked;
    if (!has_looked) {
        void *found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
        void *library = found ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
        known = (demangler *)(library ? dlsym(library, "__cxa_demangle") : found);
        has_looked = true;
    }
    return known;
}

void spell_readably(struct buffer *name)
{
    demangler *demangle = strncmp(buffer_text(name), "_Z", 2) == 0 ? find_demangler() : NULL;
    if (!demangle)
        return;
    char *suffix = strchrnul(name->bytes, '.'), first = *suffix;
    *suffix = '\0';
    char *readable = demangle(name->bytes, NULL, NULL, &(int){0});
    *suffix = first;
    char *kept_suffix = readable ? strdup(suffix) : NULL;
    if (kept_suffix) {
        buffer_clear(name);
        buffer_append_text(name, readable);
        buffer_append_text(name, kept_suffix);
    }
    free(kept_suffix);
    free(readable);
}

bool is_scaffolding(const char *symbol)
{
    static const char *const names[] = {"_start",
                                        "_init",
                                        "_fini",
                                        "frame_dummy",
                                        "register_tm_clones",
                                        "deregister_tm_clones",
                                        "atexit",
                                        "call_gmon_start",
                                        "__gmon_start__",
                                        "call_weak_fn"};
    static const char *const prefixes[] = {"__do_global_",
                                           "__libc_csu_",
                                           "_dl_relocate_static_pie",
                                           "_GLOBAL__",
                                           "_Z41__static_initialization_and_destruction_",
                                           "__cxx_global_",
                                           "__clang_call_terminate",
                                           "__tcf_",
                                           "_ZThn",
                                           "_ZTv",
                                           "_ZTc"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (*symbol == *names[i] && strcmp(symbol, names[i]) == 0)
            return true;
    return STARTS_WITH_ANY(symbol, prefixes) || strstr(symbol, ".cold");
}
