/* The native side of api/profmpi/Prof.java. The JVM looks for these names in its agents too. */
#include <string.h>

#include "api/prof.h"
#include "lib/core/process.h"
#include "lib/java/bytecode/spelling.h"
#include "lib/java/thread_names.h"
#include "lib/java/timers.h"

#define PLACE "a call from Java"
#define SHORT_TEXT 128
#define MOST_BYTES_OF_A_CHAR 3

#define NATIVE(name) JNIEXPORT void JNICALL Java_profmpi_Prof_##name

/* A string as UTF-8. A short one needs no allocation. */
struct text {
    char in_place[SHORT_TEXT * MOST_BYTES_OF_A_CHAR + 1];
    struct buffer long_text;
};

static const char *text_from(JNIEnv *jni, jstring string, struct text *text)
{
    text->long_text = (struct buffer){0};
    if (!string)
        return "(null)";
    jsize length = (*jni)->GetStringLength(jni, string);
    char *bytes = length <= SHORT_TEXT
                      ? memset(text->in_place, 0, (size_t)length * MOST_BYTES_OF_A_CHAR + 1)
                      : buffer_extend(&text->long_text, (size_t)length * MOST_BYTES_OF_A_CHAR);
    if (!bytes)
        return "(no memory)";
    (*jni)->GetStringUTFRegion(jni, string, 0, length, bytes);
    mend_utf8(bytes);
    return bytes;
}

JNIEXPORT jboolean JNICALL Java_profmpi_Prof_isEnabled0(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return process_start() && process_is_enabled();
}

/* 0 without memory. */
JNIEXPORT jlong JNICALL Java_profmpi_Prof_copy0(JNIEnv *jni, jclass class, jstring name)
{
    (void)class;
    struct text text;
    char *copy = strdup(text_from(jni, name, &text));
    buffer_free(&text.long_text);
    return (jlong)(intptr_t)copy;
}

NATIVE(time0)(JNIEnv *jni, jclass class, jstring name, jlong copy, jboolean starts)
{
    (void)class;
    void (*step)(const char *, const char *) = starts ? prof_start : prof_stop;
    if (copy) {
        step((const char *)(intptr_t)copy, PLACE);
    } else {
        struct text text;
        step(text_from(jni, name, &text), PLACE);
        buffer_free(&text.long_text);
    }
    name_thread(jni);
}

NATIVE(event0)(JNIEnv *jni, jclass class, jstring name, jdouble value)
{
    (void)class;
    struct text text;
    prof_event(text_from(jni, name, &text), value);
    buffer_free(&text.long_text);
}

NATIVE(metadata0)(JNIEnv *jni, jclass class, jstring key, jstring value)
{
    (void)class;
    struct text key_text, value_text;
    prof_metadata(text_from(jni, key, &key_text), text_from(jni, value, &value_text));
    buffer_free(&key_text.long_text);
    buffer_free(&value_text.long_text);
}

NATIVE(pause0)(JNIEnv *jni, jclass class, jboolean pauses)
{
    (void)jni, (void)class;
    (pauses ? prof_pause : prof_resume)();
}

NATIVE(dump0)(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    prof_dump();
}

NATIVE(noteVirtualThread0)(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    timers_note_virtual_thread();
}
