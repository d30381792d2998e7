#include "config.h"

#ifdef HAVE_PAPI
#include "lib/features/counters/papi_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#include "lib/features/counters/reasons.h"

struct papi_library papi;

static const char *problem;

static unsigned long thread_identity(void)
{
    return (unsigned long)pthread_self();
}

static const char *open_library(void)
{
    /* PAPI runs one set for each thread, so ours would make the program's own fail to start. */
    if (dlsym(RTLD_DEFAULT, "PAPI_library_init"))
        return PROGRAM_HAS_PAPI;
    void *library = dlopen(PAPI_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = dlopen(PAPI_FOLDER "/" PAPI_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return PAPI_SONAME " cannot be loaded; install libpapi-dev on this host";

    bool complete = true;
#define FIND(function) complete &= (papi.function = dlsym(library, "PAPI_" #function)) != NULL;
    PAPI_FUNCTIONS(FIND)
    if (!complete || papi.library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        papi.thread_init(thread_identity) != PAPI_OK)
        return "PAPI does not start, or is not the version that profmpi was built with";
    return NULL;
}

static void load(void)
{
    problem = open_library();
}

const char *papi_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return problem;
}
#endif
