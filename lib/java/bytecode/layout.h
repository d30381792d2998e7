/* Where a method's code stands before and after its timer is put in. */
#ifndef JAVA_BYTECODE_LAYOUT_H
#define JAVA_BYTECODE_LAYOUT_H

#include "lib/java/bytecode/class_file.h"

#define NO_INSTRUCTION UINT32_MAX
#define MALFORMED_CODE "its bytecode is malformed, or newer than this profmpi"

struct layout {
    struct class_file *class;
    const struct method *method;
    struct bytes code;
    uint32_t start;   /* of the timed part, in the old code */
    unsigned token;   /* the local variable that is added */
    uint32_t *places; /* for each old place up to the end, the new one or NO_INSTRUCTION */
    uint32_t handler; /* in the new code */
    const char *problem;
};

static inline void give_up(struct layout *layout, const char *problem)
{
    layout->problem = layout->problem ? layout->problem : problem;
}

/* Where whatever led to an old place must lead now. */
static inline uint32_t moved(struct layout *layout, int64_t place)
{
    if (place >= 0 && (size_t)place <= bytes_left(layout->code) &&
        layout->places[place] != NO_INSTRUCTION)
        return layout->places[place];
    give_up(layout, MALFORMED_CODE);
    return 0;
}

/* Writes the content of the new StackMapTable. `old` is empty if the method had none. */
void frames_rewrite(struct layout *layout, struct bytes old, unsigned throwable,
                    struct buffer *out);

#endif
