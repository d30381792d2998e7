#include "pprof/analysis/runtimes.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/prefixes.h"

bool is_profiler(const char *path)
{
    static const char *const prefixes[] = {"libprof.so", "libprof-", "libprofmpi"};
    return STARTS_WITH_ANY(base_name(path), prefixes);
}

bool is_mpi_wrapper(const char *path)
{
    static const char *const prefixes[] = {"libprofmpi-"};
    return STARTS_WITH_ANY(base_name(path), prefixes);
}

bool is_runtime_module(const char *path)
{
    static const char *const prefixes[] = {
        "libc.so",  "libc-2",  "ld-",     "libdl",       "libpthread", "libstdc++", "libc++",
        "libgcc_s", "libgomp", "libomp.", "libgfortran", "libifcore",  "libflang",  "libjemalloc"};
    return STARTS_WITH_ANY(base_name(path), prefixes) || is_profiler(path);
}

bool is_system_module(const char *path)
{
    static const char *const prefixes[] = {"libm.so", "libm-2",  "libmvec",   "librt",
                                           "libimf",  "libsvml", "linux-vdso"};
    return starts_with_any(base_name(path), prefixes, COUNT_OF(prefixes)) ||
           is_runtime_module(path);
}

bool is_worth_a_note(const char *path)
{
    static const char *const folders[] = {"/usr/lib", "/lib"};
    return !STARTS_WITH_ANY(path, folders) && !is_runtime_module(path);
}

/* The name of a function template starts with the type that it returns. */
static const char *after_return_type(const char *function)
{
    const char *name = function;
    int depth = 0;
    for (const char *at = function; *at && (depth > 0 || *at != '('); at++) {
        if (depth == 0 && strncmp(at, "operator", strlen("operator")) == 0)
            break;
        depth += (*at == '<') - (*at == '>');
        if (*at == ' ' && depth == 0)
            name = at + 1;
    }
    return name;
}

bool is_runtime_function(const struct source_frame *frame)
{
    static const char *const prefixes[] = {"std::", "__gnu_cxx::", "_gfortran", "_Zn"};
    return STARTS_WITH_ANY(after_return_type(frame->function), prefixes) ||
           strstr(frame->function, "operator new") || strstr(frame->file, "/include/c++/");
}

bool is_skipped_function(const struct words *skip, const char *module, const char *function)
{
    for (size_t i = 0; i < skip->list.count; i++) {
        const char *word = skip->list.items[i], *name = after_return_type(function);
        if (strstr(base_name(module), word) || fnmatch(word, base_name(module), 0) == 0 ||
            fnmatch(word, function, 0) == 0 ||
            (strncmp(name, word, strlen(word)) == 0 && name[strlen(word)] == '('))
            return true;
    }
    return false;
}
