#include "lib/java/origin.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/java/bytecode/spelling.h"

#define LOCAL_REFERENCES 8

/* Plain getters, which load no class. Java 8 has no modules. */
static jmethodID module_name, domain_source, source_location, location_path;

static jmethodID find_getter(JNIEnv *jni, const char *owner, const char *name, const char *type)
{
    jclass class = (*jni)->FindClass(jni, owner);
    jmethodID method = class ? (*jni)->GetMethodID(jni, class, name, type) : NULL;
    return has_thrown(jni) ? NULL : method;
}

void origins_start(JNIEnv *jni)
{
    module_name = find_getter(jni, "java/lang/Module", "getName", "()Ljava/lang/String;");
    domain_source = find_getter(jni, "java/security/ProtectionDomain", "getCodeSource",
                                "()Ljava/security/CodeSource;");
    source_location =
        find_getter(jni, "java/security/CodeSource", "getLocation", "()Ljava/net/URL;");
    location_path = find_getter(jni, "java/net/URL", "getPath", "()Ljava/lang/String;");
}

static jobject get(JNIEnv *jni, jobject object, jmethodID getter)
{
    jobject value = object && getter ? (*jni)->CallObjectMethod(jni, object, getter) : NULL;
    return has_thrown(jni) ? NULL : value;
}

static void append_string(JNIEnv *jni, jstring string, struct buffer *out)
{
    char *text =
        string ? buffer_extend(out, (size_t)(*jni)->GetStringUTFLength(jni, string)) : NULL;
    if (text) {
        (*jni)->GetStringUTFRegion(jni, string, 0, (*jni)->GetStringLength(jni, string), text);
        mend_utf8(text);
    }
}

/* A URL has "%20" for a blank, and ends a folder with a slash. */
static void make_plain(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        bool is_escape = *from == '%' && strspn(from + 1, "0123456789abcdefABCDEF") >= 2;
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_escape ? 2 : 0;
    }
    to[to > path && to[-1] == '/' ? -1 : 0] = '\0';
}

struct origin origin_of(JNIEnv *jni, jobject loader, const char *name, jobject domain)
{
    struct origin origin = {0};
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        has_thrown(jni);
        return origin;
    }
    const char *slash = strrchr(name, '/');
    char *package = slash && module_name ? strndup(name, (size_t)(slash - name)) : NULL;
    jobject module = NULL;
    if (package && (*jvmti)->GetNamedModule(jvmti, loader, package, &module) == JVMTI_ERROR_NONE)
        append_string(jni, get(jni, module, module_name), &origin.module);
    free(package);
    jobject location = get(jni, get(jni, domain, domain_source), source_location);
    append_string(jni, get(jni, location, location_path), &origin.path);
    if (origin.path.bytes)
        make_plain(origin.path.bytes);
    (*jni)->PopLocalFrame(jni, NULL);
    return origin;
}

bool is_name_of_jdk(const char *name)
{
    static const char *const starts[] = {"java", "jdk", "sun"};
    for (size_t i = 0; i < LENGTH_OF(starts); i++) {
        size_t length = strlen(starts[i]);
        if (strncmp(name, starts[i], length) == 0 && (name[length] == '.' || name[length] == '/'))
            return true;
    }
    return false;
}
