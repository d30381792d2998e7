/* The addresses that an entry's code occupies. Range lists are decoded here, because libdwarf
 * 20210528 loses those of .dwo files and libdwarf 2.1 crashes on them. */
#ifndef PPROF_SYMBOLS_CODE_RANGES_H
#define PPROF_SYMBOLS_CODE_RANGES_H

#include "pprof/symbols/die.h"

/* What the ranges of one unit's entries refer to. */
struct range_origin {
    Dwarf_Debug debug;           /* holds the entries */
    const struct elf_file *file; /* tells code from what the linker discarded */
    Dwarf_Half version;
    Dwarf_Half offset_size;
    Dwarf_Half address_size;
    uint64_t base_address;
    struct cursor lists;
    struct cursor list_offsets;
    struct cursor addresses;
};

struct range_origin range_origin_of(Dwarf_Debug debug, Dwarf_Die unit_root,
                                    const struct elf_file *file);
struct range_origin range_origin_of_split(Dwarf_Debug split, Dwarf_Die skeleton_root,
                                          const struct elf_file *file,
                                          const struct elf_file *split_file);

/* An attribute's address, or 0. */
uint64_t die_address(Dwarf_Die die, Dwarf_Half name, const struct range_origin *origin);

/* Adds the entry's code to the map. Returns whether it has any. */
bool die_add_ranges(Dwarf_Die die, const struct range_origin *origin, struct range_map *map,
                    size_t value);

#endif
