/* The slots through which a module calls the functions of others. */
#ifndef FUNCTIONS_IMPORTS_H
#define FUNCTIONS_IMPORTS_H

#include <link.h>
#include <stdbool.h>

#include "lib/base/compiler.h"

typedef void import_visitor(void *context, const char *name, void **slot);

void imports_visit(const struct dl_phdr_info *module, import_visitor *visit, void *context)
    SHARED(imports_visit);

/* Whether the module names the library among those that it needs. */
bool imports_need(const struct dl_phdr_info *module, const char *library) SHARED(imports_need);

struct redirection {
    const char *name;
    void *replacement;
    void *_Atomic *original; /* is set before the replacement can be called */
};

/* Unlike exporting the names, this leaves programs without automatic timers as they are. What
 * cannot be redirected stays as it is. */
void imports_redirect(const struct dl_phdr_info *module, const struct redirection *redirections,
                      size_t count) SHARED(imports_redirect);

#endif
