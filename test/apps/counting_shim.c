/* An independent count of MPI calls. shim_functions.h, which the test writes, has one COUNTED(name)
 * for each function that the program imports. Every argument of MPI's fits an integer register. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l

struct count {
    const char *name;
    long calls;
    struct count *next;
};

static struct count *counts;
static int depth;

#define COUNTED(name)                                                                              \
    int name(PARAMETERS)                                                                           \
    {                                                                                              \
        static struct count count = {#name, 0, NULL};                                              \
        static int (*real)(PARAMETERS);                                                            \
        if (!real) {                                                                               \
            real = (int (*)(PARAMETERS))dlsym(RTLD_NEXT, #name);                                   \
            count.next = counts;                                                                   \
            counts = &count;                                                                       \
        }                                                                                          \
        count.calls += depth++ == 0;                                                               \
        int result = real(ARGUMENTS);                                                              \
        depth--;                                                                                   \
        return result;                                                                             \
    }

#if __has_include("shim_functions.h")
#include "shim_functions.h"
#else
COUNTED(MPI_Init)
#endif

__attribute__((destructor)) static void report(void)
{
    const char *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("OMPI_COMM_WORLD_RANK");
    char name[64];
    snprintf(name, sizeof name, "stated.%s", rank);
    FILE *file = counts ? fopen(name, "w") : NULL;
    for (const struct count *count = counts; file && count; count = count->next)
        fprintf(file, "calls %s %s %ld\n", rank, count->name, count->calls);
    if (file)
        fclose(file);
}
