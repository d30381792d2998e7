/* Puts timers into the chosen methods of a class. It gains no member, so reflection, serialisation
 * and stack traces see no change. */
#ifndef JAVA_BYTECODE_REWRITE_H
#define JAVA_BYTECODE_REWRITE_H

#include "lib/java/bytecode/class_file.h"

/* Every class loader and every module can see java.lang. */
#define TIMERS_CLASS "java/lang/ProfmpiTimers"

struct chooser {
    /* Whether to time a method, and under which number. */
    bool (*choose)(void *context, const struct method *method, uint32_t *number);
    /* The method that was just chosen stays as it is. */
    void (*skip)(void *context, const char *reason);
    void *context;
};

/* Whether `out` now holds a class with timers. */
bool class_rewrite(struct class_file *class, const struct chooser *chooser, struct buffer *out);

#endif
