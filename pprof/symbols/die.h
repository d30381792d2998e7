/* Reads debugging information entries, and hides how versions of libdwarf differ. Whatever is
 * damaged reads as absent. */
#ifndef PPROF_SYMBOLS_DIE_H
#define PPROF_SYMBOLS_DIE_H

#include <dwarf.h>
#include <libdwarf.h>

#include "pprof/symbols/elf_file.h"

/* NULL if the file has no debug information that libdwarf can read. */
Dwarf_Debug debug_open(const struct elf_file *file);
void debug_close(Dwarf_Debug debug);

/* The root of the next unit, or NULL after the last. `split_id` pairs a unit with its .dwo file. */
Dwarf_Die debug_next_unit(Dwarf_Debug debug, uint64_t *split_id);

/* These give NULL if there is none. die_next() releases its argument. */
Dwarf_Die die_at(Dwarf_Debug debug, uint64_t offset);
Dwarf_Die die_first_child(Dwarf_Die die);
Dwarf_Die die_next(Dwarf_Debug debug, Dwarf_Die die);
void die_release(Dwarf_Die die);

uint64_t die_offset(Dwarf_Die die);
unsigned die_tag(Dwarf_Die die);

/* These give 0 or NULL for an absent attribute. Texts last until debug_close(). */
bool die_has(Dwarf_Die die, Dwarf_Half name);
Dwarf_Half die_form(Dwarf_Die die, Dwarf_Half name);
uint64_t die_number(Dwarf_Debug debug, Dwarf_Die die, Dwarf_Half name);
uint64_t die_address_or_index(Dwarf_Die die, Dwarf_Half name, bool *is_index);
uint64_t die_section_offset(Dwarf_Die die, Dwarf_Half name);
const char *die_text(Dwarf_Die die, Dwarf_Half name);

/* The offset of the entry that an attribute refers to, or 0. */
uint64_t die_reference(Dwarf_Die die, Dwarf_Half name, bool *is_in_dwz_file);

#endif
