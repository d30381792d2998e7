#include "pprof/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/symbols/packing.h"

/* In place of a callee, with the size after it. */
#define VARIABLE_MARK "variable "

struct symbols {
    const char *run_folder;
    struct answer_store store;
    struct search_context context;
    struct packed_state packed;
    size_t resolved;
    size_t unresolved;
};

struct symbols *symbols_open(const char *run_folder)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    symbols->context.pool = &symbols->store.pool;
    symbols->run_folder = pool_copy(&symbols->store.pool, run_folder, strlen(run_folder));
    symbols->packed = packing_read(run_folder, &symbols->store);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    answers_free(&symbols->store);
    free(symbols->context.folders.items);
    free(symbols);
}

bool symbols_are_damaged(const struct symbols *symbols)
{
    return symbols->packed.is_damaged;
}

void symbols_add_search_folder(struct symbols *symbols, const char *folder)
{
    LIST_APPEND(symbols->context.folders, pool_copy(&symbols->store.pool, folder, strlen(folder)));
}

static struct finding find(struct symbols *symbols, struct module_answers *module,
                           const struct answer *answer)
{
    if (!module->identity.path[0]) {
        struct finding finding = {
            .problem = "the call came from outside any binary, as from code made at run time"};
        LIST_APPEND(finding.frames, ((struct source_frame){.file = ""}));
        return finding;
    }
    if (!module->binary)
        module->binary = binary_open(&module->identity, &symbols->context);
    return binary_resolve(module->binary, answer->address,
                          answer->callee[0] ? answer->callee : NULL);
}

const char *symbols_offset_label(const struct module_identity *module, uint64_t address,
                                 struct pool *pool)
{
    const char *name = module && module->path[0] ? basename(module->path) : "[unknown]";
    return pool_printf(pool, "%s+0x%" PRIx64, name, address);
}

static void improve(struct symbols *symbols, struct module_answers *module, struct answer *answer)
{
    struct pool *pool = &symbols->store.pool;
    struct finding finding = find(symbols, module, answer);
    if (finding.grade > answer->grade || answer->resolution.frame_count == 0) {
        size_t count = finding.frames.count;
        struct source_frame *frames = pool_allocate(pool, count, sizeof *frames);
        for (size_t i = 0; i < count; i++) {
            frames[i] = finding.frames.items[i];
            if (!frames[i].function)
                frames[i].function = symbols_offset_label(&module->identity, answer->address, pool);
        }
        answer->resolution = (struct resolution){frames, count, finding.problem};
        answer->grade = finding.grade;
        answer->is_packed = false;
    }
    free(finding.frames.items);
}

const struct resolution *symbols_resolve(struct symbols *symbols,
                                         const struct module_identity *module,
                                         uint64_t return_address, const char *callee)
{
    static const struct module_identity no_module = {.path = ""};
    struct module_answers *answers =
        answers_for_module(&symbols->store, module ? module : &no_module);
    struct answer *answer =
        answer_for_address(&symbols->store, answers, return_address, callee ? callee : "");
    if (!answer->was_asked) {
        answer->was_asked = true;
        if (answer->grade < GRADE_FULL_DEBUG)
            improve(symbols, answers, answer);
        if (answer->resolution.frames[0].line > 0)
            symbols->resolved++;
        else
            symbols->unresolved++;
    }
    return &answer->resolution;
}

static const struct static_variable *known_variable(struct module_answers *module, uint64_t address)
{
    while (module->answers_searched < module->answers.count) {
        const struct answer *answer = module->answers.items[module->answers_searched++];
        if (strncmp(answer->callee, VARIABLE_MARK, strlen(VARIABLE_MARK)) == 0 &&
            answer->resolution.frame_count)
            LIST_APPEND(module->variables,
                        ((struct static_variable){
                            answer->resolution.frames->function, answer->address,
                            strtoull(answer->callee + strlen(VARIABLE_MARK), NULL, 10)}));
    }
    for (size_t i = 0; i < module->variables.count; i++)
        if (address - module->variables.items[i].address < module->variables.items[i].size)
            return &module->variables.items[i];
    return NULL;
}

const struct static_variable *
symbols_variable(struct symbols *symbols, const struct module_identity *module, uint64_t address)
{
    struct pool *pool = &symbols->store.pool;
    struct module_answers *answers = answers_for_module(&symbols->store, module);
    const struct static_variable *known = known_variable(answers, address);
    if (known || !module->path[0])
        return known;
    if (!answers->binary)
        answers->binary = binary_open(&answers->identity, &symbols->context);
    struct static_variable found;
    if (!binary_variable(answers->binary, address, &found))
        return NULL;
    struct answer *answer =
        answer_for_address(&symbols->store, answers, found.address,
                           pool_printf(pool, VARIABLE_MARK "%" PRIu64, found.size));
    struct source_frame *frame = pool_allocate(pool, 1, sizeof *frame);
    *frame = (struct source_frame){.function = found.name, .file = ""};
    answer->resolution = (struct resolution){frame, 1, NULL};
    answer->grade = GRADE_SYMBOL;
    return known_variable(answers, address);
}

bool symbols_pack(struct symbols *symbols, bool with_sources, struct pack_totals *totals)
{
    bool succeeded = true;
    if (with_sources || symbols->packed.is_damaged || answers_need_packing(&symbols->store))
        succeeded =
            packing_write(symbols->run_folder, &symbols->store, with_sources, &symbols->packed);
    if (totals)
        *totals = (struct pack_totals){symbols->resolved, symbols->unresolved,
                                       symbols->packed.sources, symbols->packed.missing_sources};
    return succeeded;
}
