/* Gives measured threads their Java names. The kernel has only the first 15 bytes of those. */
#ifndef JAVA_THREAD_NAMES_H
#define JAVA_THREAD_NAMES_H

#include "lib/base/compiler.h"
#include "lib/java/agent.h"

extern _Thread_local bool thread_is_named __attribute__((tls_model("initial-exec")));

void thread_names_take_own(JNIEnv *jni);

/* After a call that may have been the thread's first. */
ALWAYS_INLINE void name_thread(JNIEnv *jni)
{
    if (UNLIKELY(!thread_is_named))
        thread_names_take_own(jni);
}

/* These catch threads that have been renamed since, or have only called MPI. */
void JNICALL thread_names_on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread);
void JNICALL thread_names_on_death(jvmtiEnv *env, JNIEnv *jni);

#endif
