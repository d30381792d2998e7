/* Chooses the methods to time as classes load, and has them rewritten. */
#ifndef JAVA_CLASSES_H
#define JAVA_CLASSES_H

#include "lib/java/agent.h"

/* While the agent loads, and once the JVM runs. Classes stay as they are before that. */
void classes_prepare(void);
void classes_start(JNIEnv *jni);

void JNICALL classes_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size, unsigned char **new_bytes);

#endif
