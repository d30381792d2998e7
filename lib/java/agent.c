/* Where the JVM meets the agent. */
#include "lib/java/agent.h"

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/java/classes.h"
#include "lib/java/thread_names.h"
#include "lib/java/timers.h"

jvmtiEnv *jvmti;

static bool times_methods;

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)thread;
    if (times_methods && timers_define_class(jni))
        classes_start(jni);
}

static void enable(jvmtiEvent event)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}

/* False if it has been done already, or cannot be. */
static bool attach(JavaVM *vm)
{
    static const jvmtiEventCallbacks callbacks = {.VMInit = on_start,
                                                  .VMDeath = thread_names_on_death,
                                                  .ThreadEnd = thread_names_on_end,
                                                  .ClassFileLoadHook = classes_on_load};
    if (jvmti || !process_start() || !process_is_enabled())
        return false;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
        note("this JVM has no JVMTI, so its methods are not timed");
        jvmti = NULL;
        return false;
    }
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    enable(JVMTI_EVENT_VM_DEATH);
    enable(JVMTI_EVENT_THREAD_END);
    return true;
}

/* Any other result would end the program. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    if (attach(vm) && process_settings()->functions) {
        times_methods = true;
        classes_prepare();
        enable(JVMTI_EVENT_VM_INIT);
        /* Already now, or the JVM would take classes from its caches without asking. */
        enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    }
    return JNI_OK;
}

/* profmpi.Prof loads the library itself if it is no agent. */
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    attach(vm);
    return JNI_VERSION_1_8;
}
