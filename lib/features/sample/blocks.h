/* What data addresses are resolved against: the modules, and the large blocks of the heap. */
#ifndef SAMPLE_BLOCKS_H
#define SAMPLE_BLOCKS_H

/* Records all that are loaded now, once. Later ones are known from the stacks that they are in. */
void blocks_note_modules(void);

/* Lowers the threshold again, if a flood of large blocks has raised it and has passed. */
void blocks_relax(void);

#endif
