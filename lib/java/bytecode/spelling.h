/* Names as people read them. */
#ifndef JAVA_BYTECODE_SPELLING_H
#define JAVA_BYTECODE_SPELLING_H

#include "lib/java/bytecode/class_file.h"

/* The JVM encodes each half of a surrogate pair by itself. This makes UTF-8 of that, in place. */
void mend_utf8(char *text);

/* As in "demo.Grid.step(int, String[])". */
void spell_method(const struct class_file *class, const struct method *method, struct buffer *out);

/* As in "demo.Grid", from "demo/Grid". */
void spell_class(struct bytes name, struct buffer *out);

/* As in "demo/Grid.java"; nothing if the class does not say. */
void spell_file(const struct class_file *class, struct buffer *out);

#endif
