/* The native side of ProfmpiTimers.java. */
#ifndef JAVA_TIMERS_H
#define JAVA_TIMERS_H

#include "lib/core/functions.h"
#include "lib/java/agent.h"

/* False, with a warning, if the JVM refuses the class. */
bool timers_define_class(JNIEnv *jni);

/* The number by which rewritten code names a function. False once they are used up. */
bool timers_number(struct function *function, uint32_t *number);

void timers_note_virtual_thread(void);

#endif
