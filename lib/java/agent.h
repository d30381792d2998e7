/* What the parts of the JVMTI agent share. */
#ifndef JAVA_AGENT_H
#define JAVA_AGENT_H

#include <jvmti.h>
#include <stdbool.h>

extern jvmtiEnv *jvmti;

/* Whether the last JNI call threw. The exception is dropped, so that the program never sees it. */
static inline bool has_thrown(JNIEnv *jni)
{
    bool thrown = (*jni)->ExceptionCheck(jni);
    if (thrown)
        (*jni)->ExceptionClear(jni);
    return thrown;
}

/* After JVMTI has returned this many references, of which -Xcheck:jni would otherwise warn. */
static inline void admit_references(JNIEnv *jni, jint count)
{
    (*jni)->EnsureLocalCapacity(jni, count + 32);
    has_thrown(jni);
}

#endif
