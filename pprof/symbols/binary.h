/* Answers from a module's own files. */
#ifndef PPROF_SYMBOLS_BINARY_H
#define PPROF_SYMBOLS_BINARY_H

#include "pprof/symbols/symbols.h"
#include "pprof/util/memory.h"

/* What an answer rests on. A higher grade replaces a lower one. The numbers are on disk. */
enum grade {
    GRADE_NOTHING = 0,       /* the binary was not at hand */
    GRADE_NO_SYMBOL = 1,     /* it says nothing about the address */
    GRADE_SYMBOL = 2,        /* its symbol table */
    GRADE_PARTIAL_DEBUG = 3, /* debug information, but a missing file may say more */
    GRADE_FULL_DEBUG = 4,
};

struct search_context {
    struct pool *pool; /* holds the answers */
    LIST(const char *) folders;
};

/* An answer being put together. A frame's function is NULL if unknown. */
struct finding {
    LIST(struct source_frame) frames;
    const char *problem;
    enum grade grade;
};

struct binary;

/* Never fails: a module without usable files gives answers that say why. */
struct binary *binary_open(const struct module_identity *module,
                           const struct search_context *context);
void binary_close(struct binary *binary);

/* Gives at least one frame, whose texts last until binary_close(). The caller frees the array. */
struct finding binary_resolve(struct binary *binary, uint64_t return_address, const char *callee);

/* False if no variable's symbol covers the address. The name lasts as long as the pool. */
bool binary_variable(struct binary *binary, uint64_t address, struct static_variable *variable);

#endif
