/* Stands in for binary.c in a build without libdwarf. */
#include "config.h"
#include "pprof/symbols/binary.h"

#ifndef HAVE_LIBDWARF

struct binary *binary_open(const struct module_identity *module,
                           const struct search_context *context)
{
    (void)module;
    (void)context;
    return NULL;
}

void binary_close(struct binary *binary)
{
    (void)binary;
}

struct finding binary_resolve(struct binary *binary, uint64_t return_address, const char *callee)
{
    (void)binary;
    (void)return_address;
    (void)callee;
    struct finding finding = {
        .problem = "this pprof was built without libdwarf; install libdwarf-dev and libelf-dev, "
                   "and build it again",
    };
    LIST_APPEND(finding.frames, ((struct source_frame){.file = ""}));
    return finding;
}

bool binary_variable(struct binary *binary, uint64_t address, struct static_variable *variable)
{
    (void)binary, (void)address, (void)variable;
    return false;
}

#endif
