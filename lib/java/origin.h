/* Where a class comes from. */
#ifndef JAVA_ORIGIN_H
#define JAVA_ORIGIN_H

#include "lib/base/buffer.h"
#include "lib/java/agent.h"

/* Both texts may be empty. */
struct origin {
    struct buffer module;
    struct buffer path; /* of its jar or folder */
};

void origins_start(JNIEnv *jni);

/* The name is as in "demo/Grid". Free both buffers. */
struct origin origin_of(JNIEnv *jni, jobject loader, const char *name, jobject domain);

/* By the start of the name of a class, package or module, with dots or slashes. */
bool is_name_of_jdk(const char *name);

#endif
