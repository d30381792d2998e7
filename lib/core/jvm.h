/* What the core must know of a JVM in this process, with or without our agent. */
#ifndef CORE_JVM_H
#define CORE_JVM_H

#include <stdbool.h>

/* The `java` command's first thread only waits for a second, which starts the JVM and runs `main`.
 * That is the next to set a signal's action or to be measured, and each of those calls this. */
void jvm_note_thread(void);

/* Whether a thread is the program's main one, or just the launcher's. */
bool jvm_is_main_thread(int system_id);
bool jvm_is_idle_thread(int system_id);

bool jvm_has_code_at(const void *address);

#endif
