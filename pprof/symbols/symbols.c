#include "pprof/symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct answer {
    struct answer *next;
    struct resolution resolution;
    struct source_frame frame;
    char label[300];
};

struct symbols {
    struct answer *answers;
};

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

struct symbols *symbols_open(const char *run_folder)
{
    (void)run_folder;
    return allocate(sizeof(struct symbols));
}

void symbols_close(struct symbols *symbols)
{
    while (symbols && symbols->answers) {
        struct answer *answer = symbols->answers;
        symbols->answers = answer->next;
        free(answer);
    }
    free(symbols);
}

void symbols_add_search_folder(struct symbols *symbols, const char *folder)
{
    (void)symbols;
    (void)folder;
}

const struct resolution *symbols_resolve(struct symbols *symbols,
                                         const struct module_identity *module,
                                         uint64_t return_address, const char *callee)
{
    (void)callee;
    struct answer *answer = allocate(sizeof *answer);
    snprintf(answer->label, sizeof answer->label, "%s+0x%" PRIx64,
             module ? basename(module->path) : "?", return_address);
    answer->frame = (struct source_frame){answer->label, "", 0};
    answer->resolution = (struct resolution){&answer->frame, 1, "debug information was not read"};
    answer->next = symbols->answers;
    symbols->answers = answer;
    return &answer->resolution;
}

bool symbols_pack(struct symbols *symbols, bool with_sources, struct pack_totals *totals)
{
    (void)symbols;
    (void)with_sources;
    *totals = (struct pack_totals){0};
    return true;
}
