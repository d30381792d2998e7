#include "lib/java/classes.h"

#include <string.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/java/bytecode/rewrite.h"
#include "lib/java/bytecode/spelling.h"
#include "lib/java/origin.h"
#include "lib/java/timers.h"

#define API_CLASSES "profmpi/Prof"

static _Atomic bool is_started;
static bool wants_jdk;

struct choice {
    struct class_file class;
    bool is_jdk;
    const char *library;
    struct buffer name, symbol, file;
    struct function *function; /* that was chosen last */
};

/* "*solve*" means the program's methods, and not the hundreds of the JDK's that resolve things. */
static bool may_mean_jdk(const struct function_rule *rule)
{
    return rule->includes &&
           (is_name_of_jdk(rule->pattern) || text_starts(text_of(rule->pattern), "javax") ||
            text_starts(text_of(rule->pattern), "com.sun."));
}

static bool is_selected(const struct choice *choice)
{
    const struct function_rules *rules = function_rules();
    const struct function_facts facts = {buffer_text(&choice->name), buffer_text(&choice->symbol),
                                         buffer_text(&choice->file), choice->library};
    bool is_meant = !choice->is_jdk;
    for (size_t i = 0; i < rules->count && !is_meant; i++)
        is_meant =
            may_mean_jdk(&rules->items[i]) && function_rule_matches(&rules->items[i], &facts);
    return is_meant && function_rules_judge(rules, &facts) != VERDICT_EXCLUDED;
}

static bool define(struct choice *choice, unsigned line)
{
    choice->function = function_define(&(struct function_source){
        .name = buffer_text(&choice->name),
        .file = choice->file.size ? buffer_text(&choice->file) : NULL,
        .line = line,
        .library = choice->library,
    });
    return choice->function != NULL;
}

static void skip(void *context, const char *reason)
{
    function_skip(((struct choice *)context)->function, reason);
}

/* The compiler's own, which only pass a call on. */
static bool is_glue(const struct method *method)
{
    return method->access & ACCESS_BRIDGE ||
           (method->access & ACCESS_SYNTHETIC &&
            (text_starts(method->name, "access$") || text_is(method->name, "$values")));
}

static const char *obstacle_in_jdk(const struct class_file *class, const struct method *method)
{
    static const char *const delicate[] = {"java/lang/Thread", "java/lang/VirtualThread",
                                           "java/lang/ref/", "java/lang/invoke/",
                                           "jdk/internal/vm/"};
    struct bytes name = class_name(class, class->this_class);
    bool is_delicate = text_is(name, "java/lang/Object");
    for (size_t i = 0; i < LENGTH_OF(delicate); i++)
        is_delicate |= text_starts(name, delicate[i]);
    if (is_delicate)
        return "the JVM itself depends on its class";
    if (method_has_annotation(class, method, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
        method_has_annotation(class, method, "Ljdk/internal/HotSpotIntrinsicCandidate;"))
        return "the JIT compiler replaces it with code of its own";
    return NULL;
}

static bool choose(void *context, const struct method *method, uint32_t *number)
{
    struct choice *choice = context;
    buffer_clear(&choice->name);
    buffer_clear(&choice->symbol);
    spell_method(&choice->class, method, &choice->name);
    put_bytes(&choice->symbol, method->name);
    if (choice->name.failed || is_glue(method) || !is_selected(choice) ||
        !define(choice, method_first_line(&choice->class, method)))
        return false;
    const char *obstacle = choice->is_jdk ? obstacle_in_jdk(&choice->class, method) : NULL;
    if (!obstacle && !timers_number(choice->function, number))
        obstacle = "a million methods have timers already";
    if (obstacle)
        skip(choice, obstacle);
    return !obstacle;
}

/* Its methods are unknown, so any rule that narrows the selection may have meant them. */
static void skip_class(struct choice *choice, const char *name, const char *reason)
{
    spell_class(text_of(name), &choice->name);
    buffer_append_text(&choice->name, ".*");
    if ((is_selected(choice) || (!choice->is_jdk && function_rules_narrow(function_rules()))) &&
        define(choice, 0))
        skip(choice, reason);
}

/* The JDK's own tools come through the program's class loader, and what it generates for proxies
 * and reflection is in no module. */
static bool is_of_jdk(jobject loader, const char *name, const struct origin *origin)
{
    return !loader || is_name_of_jdk(name) || is_name_of_jdk(buffer_text(&origin->module)) ||
           text_starts(text_of(name), "com/sun/proxy/");
}

static const char *library_of(const struct origin *origin, bool is_jdk)
{
    const char *module = buffer_text(&origin->module), *path = buffer_text(&origin->path);
    bool by_module = is_jdk || !*path ||
                     function_rules_judge_library(function_rules(), module) != VERDICT_UNMENTIONED;
    return by_module ? module : path;
}

static void hand_over(const struct buffer *class, jint *size, unsigned char **bytes)
{
    if (class->size <= INT32_MAX &&
        (*jvmti)->Allocate(jvmti, (jlong) class->size, bytes) == JVMTI_ERROR_NONE) {
        memcpy(*bytes, class->bytes, class->size);
        *size = (jint) class->size;
    }
}

void JNICALL classes_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size, unsigned char **new_bytes)
{
    (void)env, (void)redefined;
    if (!is_started || (!wants_jdk && !loader) || !process_is_enabled())
        return;
    struct choice choice = {0};
    struct buffer own_name = {0}, rewritten = {0};
    const char *problem = class_open(&choice.class, bytes, (size_t)size);
    /* A loader need not say which class it defines. */
    if (!name && !problem)
        put_bytes(&own_name, class_name(&choice.class, choice.class.this_class));
    name = name ? name : buffer_text(&own_name);

    struct origin origin = origin_of(jni, loader, name, domain);
    choice.is_jdk = is_of_jdk(loader, name, &origin);
    choice.library = library_of(&origin, choice.is_jdk);
    bool is_ours = strcmp(name, TIMERS_CLASS) == 0 || text_starts(text_of(name), API_CLASSES);
    if (!is_ours && problem) {
        skip_class(&choice, name, problem);
    } else if (!is_ours && (wants_jdk || !choice.is_jdk)) {
        spell_file(&choice.class, &choice.file);
        if (class_rewrite(&choice.class, &(struct chooser){choose, skip, &choice}, &rewritten))
            hand_over(&rewritten, new_size, new_bytes);
    }
    class_close(&choice.class);
    struct buffer *buffers[] = {&choice.name, &choice.symbol, &choice.file, &origin.module,
                                &origin.path, &own_name,      &rewritten};
    for (size_t i = 0; i < LENGTH_OF(buffers); i++)
        buffer_free(buffers[i]);
}

void classes_prepare(void)
{
    const struct function_rules *rules = function_rules();
    for (size_t i = 0; i < rules->count; i++)
        wants_jdk |= may_mean_jdk(&rules->items[i]);
    if (wants_jdk)
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1});
}

/* The JVM has loaded hundreds of its classes before an agent can change any. */
static void revisit_loaded_classes(JNIEnv *jni)
{
    jint count, changeable = 0;
    jclass *classes;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return;
    admit_references(jni, count);
    for (jint i = 0; i < count; i++) {
        jboolean can_change = JNI_FALSE;
        (*jvmti)->IsModifiableClass(jvmti, classes[i], &can_change);
        /* Local references would count against each of the hooks that follow. */
        jclass kept = can_change ? (*jni)->NewGlobalRef(jni, classes[i]) : NULL;
        (*jni)->DeleteLocalRef(jni, classes[i]);
        if (kept)
            classes[changeable++] = kept;
    }
    jvmtiError error = (*jvmti)->RetransformClasses(jvmti, changeable, classes);
    if (error != JVMTI_ERROR_NONE)
        note("the classes that the JVM loaded at its start are not timed (JVMTI error %d)", error);
    has_thrown(jni);
    for (jint i = 0; i < changeable; i++)
        (*jni)->DeleteGlobalRef(jni, classes[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

void classes_start(JNIEnv *jni)
{
    origins_start(jni);
    is_started = true;
    if (wants_jdk)
        revisit_loaded_classes(jni);
}
