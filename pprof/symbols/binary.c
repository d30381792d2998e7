#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/binary.h"

#include <stdlib.h>

#include "pprof/symbols/locate.h"
#include "pprof/symbols/spellings.h"
#include "pprof/symbols/tail_calls.h"

static void open_debug_info(struct binary *binary)
{
    struct pool *pool = binary->context->pool;
    struct elf_file *holder = binary->file;
    if (!holder || !elf_file_has_dwarf(holder)) {
        holder = locate_debug_file(binary->module, binary->file, binary->context, &binary->problem);
        binary->debug_file = holder;
    }
    if (holder) {
        binary->info = debug_info_open(holder, binary->context);
        if (!binary->info)
            binary->problem = pool_printf(pool,
                                          "the debug information in %s is damaged, or too new for "
                                          "this libdwarf; compile with -gdwarf-4 -gz=none",
                                          holder->path);
    } else if (!binary->problem) {
        binary->problem = pool_printf(pool,
                                      "%s has no debug information; compile it with -g and do not "
                                      "strip it, or name its debug file's folder with --symbols",
                                      binary->module->path);
    }
}

struct binary *binary_open(const struct module_identity *module,
                           const struct search_context *context)
{
    struct binary *binary = allocate(1, sizeof *binary);
    *binary = (struct binary){.module = module, .context = context};
    binary->file = locate_binary(module, context, &binary->problem);
    open_debug_info(binary);
    symbol_table_read(&binary->symbols, binary->file, binary->debug_file);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    symbol_table_free(&binary->symbols);
    debug_info_close(binary->info);
    elf_file_close(binary->debug_file);
    elf_file_close(binary->file);
    free(binary);
}

struct finding binary_resolve(struct binary *binary, uint64_t return_address, const char *callee)
{
    struct finding finding = {.grade = GRADE_FULL_DEBUG};
    if (callee)
        add_tail_call_frames(&finding, binary, return_address, callee);
    /* The return address itself may belong to the next line, or even the next function. */
    add_frames_at(&finding, binary, return_address - 1);
    return finding;
}

bool binary_variable(struct binary *binary, uint64_t address, struct static_variable *variable)
{
    const struct static_variable *symbol = variable_at(&binary->symbols, address);
    if (symbol)
        *variable = (struct static_variable){readable_name(symbol->name, binary->context->pool),
                                             symbol->address, symbol->size};
    return symbol != NULL;
}

#endif
