/* Whether OTF2 can be used, and what marks the parts of an archive that only our exports have. */
#ifndef PPROF_CONVERT_OTF2_NAMES_H
#define PPROF_CONVERT_OTF2_NAMES_H

#include "config.h"

#ifdef HAVE_OTF2
#include <otf2/OTF2_GeneralDefinitions.h>
#if OTF2_VERSION_MAJOR >= 3
#define CAN_USE_OTF2 1
#endif
#endif

#define OTF2_IS_ABSENT                                                                             \
    "this pprof was built without OTF2 3.0 or later; install libotf2-trace-dev and build again"

#define OWN_CREATOR "profmpi "

/* Before the name of a field, in an attribute that gives it. */
#define OWN_ATTRIBUTE "profmpi::"

/* An event that OTF2 has no record for. Its value is the event's text, and its attributes the rest.
 */
#define OWN_PARAMETER "profmpi::event"

/* As Score-P calls it. */
#define OFFSET_ATTRIBUTE "Offset"

#endif
