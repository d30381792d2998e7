/* Reports as tables in memory. For use behind the guard. */
#ifndef READER_TABLE_H
#define READER_TABLE_H

#include "api/profread.h"

profread_table *reader_make_table(profread_run *run, const char *report, const char *const *words);
void reader_free_table(profread_table *table);

/* As CSV has it. A number is text from then on. */
const char *reader_spell_cell(profread_table *table, size_t row, size_t column);

#endif
