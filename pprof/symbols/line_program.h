/* Runs a unit's line number program. libdwarf 20210528 cannot be trusted with this: in DWARF 5 it
 * starts each sequence in file 0 instead of file 1, which puts lines in the wrong file. */
#ifndef PPROF_SYMBOLS_LINE_PROGRAM_H
#define PPROF_SYMBOLS_LINE_PROGRAM_H

#include "pprof/symbols/line_table.h"

/* Fills in the table's positions from the program at `offset` in .debug_line. */
void line_program_run(struct line_table *table, const struct elf_file *file, uint64_t offset);

#endif
