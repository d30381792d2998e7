#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/outline.h"

#include <stdlib.h>

#include "pprof/util/order.h"

/* Far beyond real code; keeps damaged information from overflowing the stack. */
#define DEEPEST_NESTING 1000

struct walk {
    struct outline *outline;
    Dwarf_Debug debug;
    const struct range_origin *origin;
};

struct place {
    uint64_t container;
    size_t scope;
    unsigned depth;
};

static size_t add_scope(const struct walk *walk, Dwarf_Die die, size_t caller)
{
    struct outline *outline = walk->outline;
    size_t index = outline->scopes.count;
    if (!die_add_ranges(die, walk->origin, &outline->by_address, index))
        return NO_SCOPE;
    struct scope scope = {.entry = die_offset(die), .caller = caller};
    if (caller == NO_SCOPE) {
        bool is_in_dwz_file;
        uint64_t origin = die_reference(die, DW_AT_abstract_origin, &is_in_dwz_file);
        scope.origin = is_in_dwz_file ? 0 : origin;
    } else {
        scope.call.file = die_number(walk->debug, die, DW_AT_call_file);
        scope.call.line = (unsigned)die_number(walk->debug, die, DW_AT_call_line);
    }
    LIST_APPEND(outline->scopes, scope);
    return index;
}

static void add_call(const struct walk *walk, Dwarf_Die die, bool is_gnu, size_t scope)
{
    struct outline *outline = walk->outline;
    uint64_t after = die_address(die, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, walk->origin);
    struct call_site call = {
        .address = after ? after - 1 : die_address(die, DW_AT_call_pc, walk->origin),
        .entry = die_offset(die),
        .function = outline_function_of(outline, scope),
    };
    if (die_has(die, is_gnu ? DW_AT_GNU_tail_call : DW_AT_call_tail_call))
        LIST_APPEND(outline->tail_calls, call);
    else
        LIST_APPEND(outline->calls, call);
}

static void enter_container(struct outline *outline, Dwarf_Die die, struct place *place)
{
    struct nesting nesting = {die_offset(die), place->container};
    if (nesting.container)
        LIST_APPEND(outline->nestings, nesting);
    place->container = nesting.entry;
}

/* Records an entry and makes `place` that of its children. Returns whether they matter. */
static bool visit(const struct walk *walk, Dwarf_Die die, struct place *place)
{
    unsigned tag = die_tag(die);
    switch (tag) {
    case DW_TAG_subprogram:
        enter_container(walk->outline, die, place);
        if (die_has(die, DW_AT_declaration) && !die_has(die, DW_AT_abstract_origin))
            return false;
        place->scope = add_scope(walk, die, NO_SCOPE);
        return true;
    case DW_TAG_inlined_subroutine:
        if (place->scope == NO_SCOPE)
            return false;
        /* A copy with no code of its own can still hold the entries of calls. */
        size_t inlined = add_scope(walk, die, place->scope);
        if (inlined != NO_SCOPE)
            place->scope = inlined;
        return true;
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
        if (place->scope != NO_SCOPE)
            add_call(walk, die, tag == DW_TAG_GNU_call_site, place->scope);
        return false;
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        enter_container(walk->outline, die, place);
        return true;
    default:
        return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
    }
}

static void walk_children(const struct walk *walk, Dwarf_Die parent, struct place place)
{
    if (++place.depth > DEEPEST_NESTING)
        return;
    for (Dwarf_Die die = die_first_child(parent); die; die = die_next(walk->debug, die)) {
        struct place inner = place;
        if (visit(walk, die, &inner))
            walk_children(walk, die, inner);
    }
}

/* Orders calls and nestings, which both start with their key. */
static int by_key(const void *first, const void *second)
{
    const uint64_t *a = first, *b = second;
    return COMPARE(*a, *b);
}

void outline_read(struct outline *outline, Dwarf_Debug debug, Dwarf_Die unit_root,
                  const struct range_origin *origin)
{
    const struct walk walk = {outline, debug, origin};
    walk_children(&walk, unit_root, (struct place){.scope = NO_SCOPE});
    range_map_sort(&outline->by_address);
    if (outline->calls.count > 0)
        qsort(outline->calls.items, outline->calls.count, sizeof(struct call_site), by_key);
}

void outline_free(struct outline *outline)
{
    free(outline->scopes.items);
    range_map_free(&outline->by_address);
    free(outline->calls.items);
    free(outline->tail_calls.items);
    free(outline->nestings.items);
}

size_t outline_scope_at(const struct outline *outline, uint64_t address)
{
    const struct address_range *range = range_map_highest(&outline->by_address, address);
    return range ? range->value : NO_SCOPE;
}

size_t outline_function_of(const struct outline *outline, size_t scope)
{
    while (outline->scopes.items[scope].caller != NO_SCOPE)
        scope = outline->scopes.items[scope].caller;
    return scope;
}

static const void *find(uint64_t key, const void *items, size_t count, size_t size)
{
    return count > 0 ? bsearch(&key, items, count, size, by_key) : NULL;
}

uint64_t outline_call_returning_to(const struct outline *outline, uint64_t return_address)
{
    const struct call_site *call =
        find(return_address - 1, outline->calls.items, outline->calls.count, sizeof *call);
    return call ? call->entry : 0;
}

uint64_t outline_container_of(const struct outline *outline, uint64_t entry)
{
    const struct nesting *nesting =
        find(entry, outline->nestings.items, outline->nestings.count, sizeof *nesting);
    return nesting ? nesting->container : 0;
}

#endif
