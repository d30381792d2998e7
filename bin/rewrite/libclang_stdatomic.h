/* Only libclang reads this, as <stdatomic.h>. Its own header would give way to gcc's, whose macros
 * it rejects; it does not in a program without a C library. */
#include <stddef.h>
#include <stdint.h>

#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
#include_next <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
