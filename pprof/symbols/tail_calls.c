#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/tail_calls.h"

#include <string.h>

#include "pprof/symbols/entry_names.h"
#include "pprof/symbols/spellings.h"

#define LONGEST_ROUTE 16
#define MOST_JUMPS_TRIED 1024

/* A function's code. `unit` has its outline read, or is NULL for none. */
struct function {
    struct unit *unit;
    size_t scope;
};

/* What a call site calls. The declaration has no symbol for a call through a pointer. */
struct target {
    struct entry entry;
    struct declaration declaration;
};

struct route {
    uint64_t jumps[LONGEST_ROUTE]; /* outermost first */
    size_t length;
};

struct route_search {
    const struct binary *binary;
    const char *callee;
    struct route current;
    struct route found; /* empty until there is one */
    size_t jumps_tried;
    bool is_ambiguous;
};

static struct target target_of(const struct unit *unit, uint64_t call_entry)
{
    struct entry call = {unit->info, call_entry};
    struct entry entry = entry_follow(call, DW_AT_call_origin);
    if (!entry.info)
        entry = entry_follow(call, DW_AT_abstract_origin);
    return (struct target){entry, declaration_of(entry)};
}

static struct unit *content_at(const struct binary *binary, uint64_t address)
{
    struct unit *unit = binary->info ? unit_with_address(binary->info, address) : NULL;
    return unit ? unit_content(unit) : NULL;
}

static struct function function_at(const struct binary *binary, uint64_t address)
{
    struct unit *unit = content_at(binary, address);
    size_t scope = unit ? outline_scope_at(&unit->outline, address) : NO_SCOPE;
    if (scope == NO_SCOPE)
        return (struct function){0};
    return (struct function){unit, outline_function_of(&unit->outline, scope)};
}

static struct entry entry_of(struct function function)
{
    return (struct entry){function.unit->info,
                          function.unit->outline.scopes.items[function.scope].entry};
}

/* Counts the functions in the caller's unit that the entry describes. Clones make several. */
static size_t find_instances(struct unit *unit, struct entry entry, struct function *instance)
{
    size_t count = 0;
    for (size_t i = 0; entry.info == unit->info && i < unit->outline.scopes.count; i++) {
        const struct scope *scope = &unit->outline.scopes.items[i];
        if (scope->entry != entry.offset && scope->origin != entry.offset)
            continue;
        *instance = (struct function){unit, i};
        if (scope->entry == entry.offset)
            return 1;
        count++;
    }
    return count;
}

static bool is_same_function(const struct declaration *first, const struct declaration *second)
{
    if (!first->symbol || !second->symbol)
        return false;
    /* A C++ constructor is declared under one symbol and defined under another. */
    return strcmp(first->symbol, second->symbol) == 0 ||
           strcmp(declaration_full_name(first), declaration_full_name(second)) == 0;
}

/* `address` is where the instruction goes, or 0 if unknown. */
static struct function code_of(const struct binary *binary, struct unit *caller,
                               const struct target *target, uint64_t address)
{
    struct function function = function_at(binary, address);
    if (!function.unit && find_instances(caller, target->entry, &function) != 1) {
        const struct function_symbol *symbol =
            symbol_named(&binary->symbols, target->declaration.symbol);
        if (!symbol || (symbol->is_local && !target->declaration.is_external))
            return (struct function){0};
        function = function_at(binary, symbol->address);
    }
    if (!function.unit)
        return function;
    /* Equal functions may have been folded into one, whose lines are those of the other. */
    struct declaration defined = declaration_of(entry_of(function));
    return is_same_function(&defined, &target->declaration) ? function : (struct function){0};
}

static bool lists_all_tail_calls(struct function function)
{
    Dwarf_Die die = die_at(function.unit->info->debug, entry_of(function).offset);
    bool lists_all =
        die &&
        (die_has(die, DW_AT_call_all_calls) || die_has(die, DW_AT_call_all_tail_calls) ||
         die_has(die, DW_AT_GNU_all_call_sites) || die_has(die, DW_AT_GNU_all_tail_call_sites));
    die_release(die);
    return lists_all;
}

static void search_function(struct route_search *search, struct function function);

static void follow_jump(struct route_search *search, struct unit *unit, uint64_t call_entry)
{
    struct target target = target_of(unit, call_entry);
    const char *symbol = target.declaration.symbol;
    if (!symbol) {
        search->is_ambiguous = true;
    } else if (is_spelling_of(symbol, search->callee)) {
        search->is_ambiguous |= search->found.length > 0;
        search->found = search->current;
    } else {
        struct function next = code_of(search->binary, unit, &target, 0);
        if (next.unit)
            search_function(search, next);
        else if (symbol_named(&search->binary->symbols, symbol) ||
                 !(is_mpi_symbol(symbol) || is_language_runtime(symbol)))
            search->is_ambiguous = true;
    }
}

static bool is_on_route(const struct route *route, uint64_t jump)
{
    for (size_t i = 0; i < route->length; i++)
        if (route->jumps[i] == jump)
            return true;
    return false;
}

static void search_function(struct route_search *search, struct function function)
{
    search->is_ambiguous |= !lists_all_tail_calls(function);
    const struct outline *outline = &function.unit->outline;
    for (size_t i = 0; i < outline->tail_calls.count && !search->is_ambiguous; i++) {
        const struct call_site *jump = &outline->tail_calls.items[i];
        if (jump->function != function.scope || is_on_route(&search->current, jump->address))
            continue;
        if (search->current.length == LONGEST_ROUTE || ++search->jumps_tried > MOST_JUMPS_TRIED) {
            search->is_ambiguous = true;
            return;
        }
        search->current.jumps[search->current.length++] = jump->address;
        follow_jump(search, function.unit, jump->entry);
        search->current.length--;
    }
}

static void add_route(struct finding *finding, const struct binary *binary,
                      struct function function, const char *name, const char *callee)
{
    struct route_search search = {.binary = binary, .callee = callee};
    if (function.unit)
        search_function(&search, function);
    if (search.found.length > 0 && !search.is_ambiguous) {
        while (search.found.length > 0)
            add_frames_at(finding, binary, search.found.jumps[--search.found.length]);
        return;
    }
    /* The rest of the route may be in a .dwo file that turns up later. */
    limit_grade(finding, GRADE_PARTIAL_DEBUG);
    const char *reason = function.unit ? "the debug information does not show one way there"
                                       : "has no debug information of its own in this binary";
    add_bare_frame(finding, name,
                   pool_printf(binary->context->pool,
                               "%s reaches %s by a tail call, and %s; compile it with -g "
                               "-fno-optimize-sibling-calls",
                               name, callee, reason));
}

/* Without an entry for the call, the instruction and the symbol table still show what it called. */
static void add_from_instruction(struct finding *finding, const struct binary *binary,
                                 uint64_t destination, const char *callee)
{
    if (!binary->file)
        limit_grade(finding, GRADE_PARTIAL_DEBUG);
    const struct function_symbol *symbol = symbol_at(&binary->symbols, destination);
    if (!symbol || symbol->address != destination || is_spelling_of(symbol->name, callee))
        return;
    if (!content_at(binary, destination)) {
        add_frames_at(finding, binary, destination);
        return;
    }
    add_route(finding, binary, function_at(binary, destination),
              readable_name(symbol->name, binary->context->pool), callee);
}

void add_tail_call_frames(struct finding *finding, const struct binary *binary,
                          uint64_t return_address, const char *callee)
{
    uint64_t destination = binary->file ? elf_file_call_target(binary->file, return_address) : 0;
    struct unit *unit = content_at(binary, return_address - 1);
    uint64_t call_entry = unit ? outline_call_returning_to(&unit->outline, return_address) : 0;
    struct target target = call_entry ? target_of(unit, call_entry) : (struct target){0};
    if (!unit || !target.declaration.symbol)
        add_from_instruction(finding, binary, destination, callee);
    else if (!is_spelling_of(target.declaration.symbol, callee))
        add_route(finding, binary, code_of(binary, unit, &target, destination),
                  declaration_full_name(&target.declaration), callee);
}

#endif
