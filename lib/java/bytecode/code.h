/* Puts a timer into one method, as if its body stood in
 *
 *     long token = ProfmpiTimers.enter(number);
 *     try { ... } finally { ProfmpiTimers.leave(token); }
 */
#ifndef JAVA_BYTECODE_CODE_H
#define JAVA_BYTECODE_CODE_H

#include "lib/java/bytecode/class_file.h"

/* Constants of the class. */
struct timer_constants {
    unsigned enter, leave, throwable, stack_map_table, number;
};

/* Appends the method's new Code attribute. Returns NULL, or why that is of no use. */
const char *code_rewrite(struct class_file *class, const struct method *method,
                         const struct timer_constants *constants, struct buffer *out);

#endif
