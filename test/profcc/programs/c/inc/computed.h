#include "shapes.h"

static inline int computed(void) /* computed: 1 */
{
    return __LINE__;
}
