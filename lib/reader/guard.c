#include "lib/reader/guard.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/profread.h"
#include "lib/base/version.h"
#include "pprof/util/progress.h"
#include "pprof/util/scratch.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf way_out;
static bool is_out_of_memory;
static pid_t host;
static _Thread_local char error_text[2 * PATH_MAX];

const char *profread_version(void)
{
    return PROFMPI_VERSION;
}

const char *profread_error(void)
{
    return error_text;
}

void *refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error_text, sizeof error_text, format, arguments);
    va_end(arguments);
    return NULL;
}

void *refuse_with(const struct messages *messages)
{
    const struct map *errors = &messages->texts[SEVERITY_ERROR];
    return refuse("%s", errors->count ? (const char *)map_key(errors, 0) : "nothing was readable");
}

void *refuse_null(void)
{
    return *error_text ? NULL : refuse("the run is NULL");
}

static void *attempt(void *(*work)(void *), void *argument)
{
    if (setjmp(way_out) == 0 && !is_out_of_memory)
        return work(argument);
    return refuse("out of memory; the reader cannot be used again in this process");
}

void *guarded(void *(*work)(void *), void *argument)
{
    static locale_t plain;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    host = getpid();
    if (!plain)
        plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t hosts_locale = uselocale(plain);
    void *result = attempt(work, argument);
    uselocale(hosts_locale);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return result;
}

/* The rest takes the place of pprof's REPLACEABLE functions. */

_Noreturn void out_of_memory(void)
{
    /* The child that reads an OTF2 archive must not come back as a second host. */
    if (getpid() != host)
        _exit(1);
    is_out_of_memory = true;
    longjmp(way_out, 1);
}

void progress_show(size_t done, size_t total, const char *things)
{
    (void)done, (void)total, (void)things;
}

/* Closing a run removes it. pprof's janitor would be a copy of the whole host. */
const char *scratch_folder(struct pool *pool)
{
    return mkdtemp(pool_printf(pool, "%s/profread-XXXXXX", temporary_folder()));
}
