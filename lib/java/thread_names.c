#include "lib/java/thread_names.h"

#include "lib/core/threads.h"
#include "lib/java/bytecode/spelling.h"

_Thread_local bool thread_is_named;

/* After `main` returns, its thread comes back as "DestroyJavaVM". */
static _Thread_local bool has_ended;

static void copy_name(JNIEnv *jni, jthread from, struct thread *to)
{
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, from, &info) != JVMTI_ERROR_NONE)
        return;
    mend_utf8(info.name);
    thread_set_name(to, info.name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
}

void thread_names_take_own(JNIEnv *jni)
{
    struct thread *thread = this_thread;
    if (!jvmti || !thread->root)
        return;
    thread_is_named = true;
    if (has_ended)
        return;
    copy_name(jni, NULL, thread);
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, thread);
}

void JNICALL thread_names_on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)thread;
    thread_names_take_own(jni);
    has_ended = true;
}

void JNICALL thread_names_on_death(jvmtiEnv *env, JNIEnv *jni)
{
    thread_names_take_own(jni);
    jint count;
    jthread *threads;
    if ((*env)->GetAllThreads(env, &count, &threads) != JVMTI_ERROR_NONE)
        return;
    admit_references(jni, count);
    for (jint i = 0; i < count; i++) {
        void *measured = NULL;
        (*env)->GetThreadLocalStorage(env, threads[i], &measured);
        if (measured)
            copy_name(jni, threads[i], measured);
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    (*env)->Deallocate(env, (unsigned char *)threads);
}
