/* libprofmpi.so defines every MPI name of every set as a jump through a slot. The first call
 * fills the slot, from the set that suits the MPI which the program has loaded. */
#ifndef FRONT_FRONT_H
#define FRONT_FRONT_H

#include "lib/front/set.h"

#pragma GCC visibility push(hidden)

/* Generated. Slot i belongs to the name at front_names + front_name_offsets[i]. */
extern any_function *_Atomic front_slots[];
extern const unsigned front_name_offsets[];
extern const char front_names[];
extern const unsigned front_slot_count;
extern const char front_code_start[], front_code_end[];

/* Called by jumps.inc, which keeps the arguments. Returns where to go on. */
any_function *front_resolve(any_function *_Atomic *slot);

/* NULL if no MPI is loaded yet, or no set suits it. */
const struct wrapper_set *front_choose_set(void);

/* The definition that the program would use without us. */
void *front_next_definition(const char *name);

#pragma GCC visibility pop

#endif
