/* The best answer so far for each return address of each module. */
#ifndef PPROF_SYMBOLS_ANSWERS_H
#define PPROF_SYMBOLS_ANSWERS_H

#include "lib/base/buffer.h"
#include "pprof/symbols/binary.h"
#include "pprof/util/map.h"

struct answer {
    uint64_t address;
    const char *callee;           /* "" for none */
    struct resolution resolution; /* has no frames until something is known */
    enum grade grade;
    bool is_packed;
    bool was_asked;
};

struct module_answers {
    struct module_identity identity;
    struct binary *binary; /* NULL until needed */
    LIST(struct answer *) answers;
    struct map by_call;
    LIST(struct static_variable) variables; /* among the answers before `answers_searched` */
    size_t answers_searched;
};

struct answer_store {
    struct pool pool;
    LIST(struct module_answers *) modules;
    struct map by_identity;
    struct buffer key; /* for the next look-up */
};

/* These add what they do not find, and copy their arguments. */
struct module_answers *answers_for_module(struct answer_store *store,
                                          const struct module_identity *identity);
struct answer *answer_for_address(struct answer_store *store, struct module_answers *module,
                                  uint64_t address, const char *callee);

/* Whether the run lacks an answer that is worth keeping. */
bool answers_need_packing(const struct answer_store *store);

void answers_free(struct answer_store *store);

#endif
