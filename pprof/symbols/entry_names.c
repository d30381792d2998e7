#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/entry_names.h"

#include <string.h>

#include "pprof/symbols/spellings.h"

/* Both only stop cycles in damaged information. */
#define LONGEST_ORIGIN_CHAIN 8
#define MOST_CONTAINERS 32

static void gather(struct declaration *declaration, Dwarf_Die die)
{
    if (!declaration->name)
        declaration->name = die_text(die, DW_AT_name);
    if (!declaration->symbol)
        declaration->symbol = die_text(die, DW_AT_linkage_name);
    if (!declaration->symbol)
        declaration->symbol = die_text(die, DW_AT_MIPS_linkage_name);
    declaration->tag = die_tag(die);
    declaration->is_external |= die_has(die, DW_AT_external);
}

struct declaration declaration_of(struct entry entry)
{
    struct declaration declaration = {0};
    for (int step = 0; entry.info && step < LONGEST_ORIGIN_CHAIN; step++) {
        Dwarf_Die die = die_at(entry.info->debug, entry.offset);
        if (!die)
            break;
        declaration.entry = entry;
        gather(&declaration, die);
        bool is_instance = die_has(die, DW_AT_abstract_origin);
        die_release(die);
        entry = entry_follow(entry, is_instance ? DW_AT_abstract_origin : DW_AT_specification);
    }
    if (!declaration.symbol)
        declaration.symbol = declaration.name;
    return declaration;
}

static struct declaration container_of(struct entry entry)
{
    struct unit *unit = unit_with_entry(entry);
    uint64_t offset = unit ? outline_container_of(&unit_content(unit)->outline, entry.offset) : 0;
    return offset ? declaration_of((struct entry){entry.info, offset}) : (struct declaration){0};
}

static const char *container_name(const struct declaration *container)
{
    if (container->name)
        return container->name;
    return container->tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
}

const char *declaration_full_name(const struct declaration *declaration)
{
    if (!declaration->symbol)
        return NULL;
    struct pool *pool = declaration->entry.info->context->pool;
    if (is_mangled(declaration->symbol) || !declaration->name)
        return readable_name(declaration->symbol, pool);

    const char *name = declaration->name;
    struct declaration container = container_of(declaration->entry);
    /* The compiler made this one from part of another, as in "MAIN__._omp_fn.0". */
    if (name[strcspn(name, ".<")] == '.')
        return container.tag == DW_TAG_subprogram &&
                       container.entry.offset < declaration->entry.offset
                   ? declaration_full_name(&container)
                   : readable_name(name, pool);

    /* Fortran procedures, and C++ functions that are private to a unit, have no mangled name. */
    for (int depth = 0; container.entry.info && depth < MOST_CONTAINERS; depth++) {
        /* A function can declare an external one, but does not own it. */
        if (declaration->is_external && depth == 0 && container.tag == DW_TAG_subprogram)
            break;
        name = pool_printf(pool, "%s::%s", container_name(&container), name);
        container = container_of(container.entry);
    }
    return name;
}

#endif
