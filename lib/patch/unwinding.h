/* What exceptions and backtrace() need, to get past the stubs. */
#ifndef PATCH_UNWINDING_H
#define PATCH_UNWINDING_H

#include <link.h>
#include <unwind.h>

_Unwind_Reason_Code stub_personality(int version, _Unwind_Action actions,
                                     _Unwind_Exception_Class kind,
                                     struct _Unwind_Exception *exception,
                                     struct _Unwind_Context *context);

/* Leaves the stubs out of the module's backtraces. */
void unwinding_watch(const struct dl_phdr_info *module);

#endif
