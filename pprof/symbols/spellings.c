#include "pprof/symbols/spellings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FORTRAN_MODULE_MARK "_MOD_"

static char *(*cxx_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded on demand, so that pprof starts quickly and runs without a C++ runtime. */
static void load_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    if (!library)
        library = dlopen("libc++abi.so.1", RTLD_LAZY);
    if (library)
        *(void **)&cxx_demangle = dlsym(library, "__cxa_demangle");
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_mangled(const char *symbol)
{
    return starts_with(symbol, "_Z");
}

static const char *cxx_name(const char *symbol, struct pool *pool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_demangler);
    int status;
    char *demangled = cxx_demangle ? cxx_demangle(symbol, NULL, NULL, &status) : NULL;
    const char *name = demangled ? pool_copy(pool, demangled, strlen(demangled)) : symbol;
    free(demangled);
    return name;
}

const char *readable_name(const char *symbol, struct pool *pool)
{
    /* Some made-up names start with a dot, as in clang's ".omp_outlined.". */
    symbol = pool_copy(pool, symbol, symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@"));
    if (is_mangled(symbol))
        return cxx_name(symbol, pool);
    const char *mark = starts_with(symbol, "__") ? strstr(symbol + 2, FORTRAN_MODULE_MARK) : NULL;
    if (!mark)
        return symbol;
    return pool_printf(pool, "%.*s::%s", (int)(mark - symbol - 2), symbol + 2,
                       mark + strlen(FORTRAN_MODULE_MARK));
}

bool is_signature_of(const char *signature, const char *name)
{
    /* Compilers and the demangler spell template arguments differently. */
    size_t length = strcspn(name, "<");
    for (const char *at = signature; *at; at++)
        if ((at == signature || at[-1] == ':' || at[-1] == ' ') && strncmp(at, name, length) == 0 &&
            at[length] && strchr("(<[", at[length]))
            return true;
    return false;
}

/* What follows "MPI_" or "PMPI_" in either case, or NULL. */
static const char *after_mpi_prefix(const char *symbol)
{
    if (symbol[0] == 'p' || symbol[0] == 'P')
        symbol++;
    return strncasecmp(symbol, "mpi_", 4) == 0 ? symbol + 4 : NULL;
}

bool is_mpi_symbol(const char *symbol)
{
    return after_mpi_prefix(symbol) != NULL;
}

/* The length without the endings that tell one binding of a routine from another. */
static size_t stem_length(const char *name)
{
    static const char *const endings[] = {"_",    "_",  "_large", "_f08ts", "_f08",
                                          "_fts", "_f", "_cptr",  "_c"};
    size_t length = strcspn(name, ".@$");
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t size = strlen(endings[i]);
        if (length > size && strncasecmp(name + length - size, endings[i], size) == 0)
            length -= size;
    }
    return length;
}

bool is_spelling_of(const char *symbol, const char *routine)
{
    const char *first = after_mpi_prefix(symbol), *second = after_mpi_prefix(routine);
    if (!first || !second)
        return strcmp(symbol, routine) == 0;
    size_t length = stem_length(first);
    return length == stem_length(second) && strncasecmp(first, second, length) == 0;
}

bool is_language_runtime(const char *symbol)
{
    static const char *const prefixes[] = {"_gfortran_", "GOMP_", "__kmpc_", "__cxa_", "__builtin_",
                                           "_Zd",        "_Zn",   "_ZNSo",   "_ZSt"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(symbol, prefixes[i]))
            return true;
    /* pprof's own C library has the same functions as the measured program's. */
    return dlsym(RTLD_DEFAULT, symbol) != NULL;
}
