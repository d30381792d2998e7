#include "lib/java/timers.h"

#include "lib/core/notes.h"
#include "lib/java/bytecode/rewrite.h"
#include "lib/java/thread_names.h"

/* As in ProfmpiTimers.java. */
#define MOST_METHODS (1 << 20)
#define SWITCHED_OFF (-1)

/* Found by name, since RegisterNatives would print a warning for a class of java.lang. */
#define NATIVE(type, name) JNIEXPORT type JNICALL Java_java_lang_ProfmpiTimers_##name

/* The build makes this from that file. */
extern const unsigned char timers_class[];
extern const size_t timers_class_size;

/* Only the pages in use take memory. */
static struct function *functions[MOST_METHODS];
static _Atomic uint64_t function_count;

bool timers_number(struct function *function, uint32_t *number)
{
    uint64_t next = function_count++;
    if (next >= MOST_METHODS)
        return false;
    functions[next] = function;
    *number = (uint32_t)next;
    return true;
}

NATIVE(jlong, start)(JNIEnv *jni, jclass class, jint method)
{
    (void)class;
    struct function *function = functions[(uint32_t)method % MOST_METHODS];
    if (UNLIKELY(!function))
        return 0;
    if (UNLIKELY(LOAD(function->is_off)))
        return SWITCHED_OFF;
    const void *token = function_enter(function);
    name_thread(jni);
    return (jlong)(intptr_t)token;
}

NATIVE(void, stop)(JNIEnv *jni, jclass class, jlong token)
{
    (void)jni, (void)class;
    function_leave((const void *)(intptr_t)token);
}

NATIVE(jclass, virtualThread)(JNIEnv *jni, jclass class)
{
    (void)class;
    /* Loads it without running its initialiser, which would start threads. */
    jclass array = (*jni)->FindClass(jni, "[Ljava/lang/VirtualThread;");
    if (has_thrown(jni))
        return NULL;
    jmethodID get = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, array), "getComponentType",
                                        "()Ljava/lang/Class;");
    return get ? (*jni)->CallObjectMethod(jni, array, get) : NULL;
}

void timers_note_virtual_thread(void)
{
    note("what runs on Java's virtual threads is not timed; use platform threads to measure it");
}

NATIVE(void, noteVirtualThread)(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    timers_note_virtual_thread();
}

bool timers_define_class(JNIEnv *jni)
{
    jclass class = (*jni)->DefineClass(jni, TIMERS_CLASS, NULL, (const jbyte *)timers_class,
                                       (jsize)timers_class_size);
    /* Looking up a method initialises the class. */
    if (class && (*jni)->GetStaticMethodID(jni, class, "enter", "(I)J"))
        return true;
    has_thrown(jni);
    note("this JVM refuses the class that holds the timers, so its methods are not timed");
    return false;
}
