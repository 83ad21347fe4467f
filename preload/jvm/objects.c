#include "jvm/objects.h"

#include <pthread.h>
#include <stdio.h>

#include "host/real.h"

enum { STATIC_MODIFIER = 8, CACHED_FIELDS = 512 };

static pthread_mutex_t cache_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct cached_field {
    uint64_t key;
    jfieldID field;
} cache[CACHED_FIELDS];

uint32_t objects_hash(jobject object)
{
    jint hash = 0;
    return object && JVMTI(GetObjectHashCode, object, &hash) ? hash : 0;
}

/* The class's only instance field with this name, if one is given, and such a signature. */
static jfieldID declared_field(jclass class, const char *wanted, const char *signature_start)
{
    jint count, modifiers, matches = 0;
    jfieldID *fields, found = NULL;
    if (!JVMTI(GetClassFields, class, &count, &fields))
        return NULL;
    for (jint i = 0; i < count; i++) {
        char *name, *signature;
        if (!JVMTI(GetFieldName, class, fields[i], &name, &signature, NULL))
            continue;
        if ((!wanted || strcmp(name, wanted) == 0) &&
            strncmp(signature, signature_start, strlen(signature_start)) == 0 &&
            JVMTI(GetFieldModifiers, class, fields[i], &modifiers) &&
            !(modifiers & STATIC_MODIFIER)) {
            found = fields[i];
            matches++;
        }
        jvm_free(name);
        jvm_free(signature);
    }
    jvm_free((void *)fields);
    return matches == 1 ? found : NULL;
}

/* A superclass's field comes first: the program's subclass may use the same name for another. */
static jfieldID inherited_field(JNIEnv *jni, jclass class, const char *name, const char *signature)
{
    jclass parent = JNI(GetSuperclass, class);
    jfieldID field = parent ? inherited_field(jni, parent, name, signature) : NULL;
    JNI(DeleteLocalRef, parent);
    return field ? field : declared_field(class, name, signature);
}

static jfieldID find_field(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    if (!object)
        return NULL;
    jclass class = JNI(GetObjectClass, object);
    /* A field of the wrong class would be a wild read, so two classes' hashes have to agree. */
    jclass parent = JNI(GetSuperclass, class);
    uint64_t key = (uint64_t)objects_hash(class) << 32 | objects_hash(parent);
    key = hash_add(hash_add(key, (uintptr_t)name), *signature);
    struct cached_field *place = &cache[key % CACHED_FIELDS];
    REAL(pthread_mutex_lock)(&cache_mutex);
    struct cached_field known = *place;
    REAL(pthread_mutex_unlock)(&cache_mutex);
    if (known.key != key) {
        known = (struct cached_field){key, inherited_field(jni, class, name, signature)};
        REAL(pthread_mutex_lock)(&cache_mutex);
        *place = known;
        REAL(pthread_mutex_unlock)(&cache_mutex);
    }
    JNI(DeleteLocalRef, parent);
    JNI(DeleteLocalRef, class);
    return known.field;
}

jfieldID objects_field(JNIEnv *jni, jobject object, const char *name, char type)
{
    return find_field(jni, object, name, (char[]){type, '\0'});
}

jobject objects_get(JNIEnv *jni, jobject object, const char *name)
{
    jfieldID field = objects_field(jni, object, name, 'L');
    return field ? JNI(GetObjectField, object, field) : NULL;
}

jint objects_get_int(JNIEnv *jni, jobject object, const char *name)
{
    jfieldID field = objects_field(jni, object, name, 'I');
    return field ? JNI(GetIntField, object, field) : 0;
}

jobject objects_unwrap(JNIEnv *jni, jobject wrapper)
{
    jfieldID field = find_field(jni, wrapper, NULL, "Ljava/lang/Runnable;");
    return field ? JNI(GetObjectField, wrapper, field) : NULL;
}

void objects_mend_text(char *text)
{
    uint8_t *to = (uint8_t *)text;
    for (const uint8_t *from = to; *from;) {
        if (from[0] != 0xed || (from[1] & 0xf0) != 0xa0 || !from[2] || from[3] != 0xed ||
            (from[4] & 0xf0) != 0xb0 || !from[5]) {
            *to++ = *from++;
            continue;
        }
        uint32_t code = 0x10000 + ((from[1] & 0xf) << 16 | (from[2] & 0x3f) << 10 |
                                   (from[4] & 0xf) << 6 | (from[5] & 0x3f));
        *to++ = 0xf0 | code >> 18;
        for (int shift = 12; shift >= 0; shift -= 6)
            *to++ = 0x80 | (code >> shift & 0x3f);
        from += 6;
    }
    *to = '\0';
}

static const char *primitive_name(char letter)
{
    static const char LETTERS[] = "BCDFIJSZ";
    static const char *const NAMES[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = strchr(LETTERS, letter);
    return found && letter ? NAMES[found - LETTERS] : "void";
}

bool objects_name_class(jclass class, char name[OBJECTS_MAX_NAME])
{
    char *signature;
    *name = '\0';
    if (!JVMTI(GetClassSignature, class, &signature, NULL))
        return false;
    objects_mend_text(signature);
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    /* After the dot comes a hidden class's address, which must not reach an id. */
    bool is_hidden = strchr(element, '.');
    const char *base = *element == 'L' ? element + 1 : primitive_name(*element);
    snprintf(name, OBJECTS_MAX_NAME, "%.*s%.*s", (int)strcspn(base, ".;"), base,
             (int)dimensions * 2, "[][][][][][][][]");
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    jvm_free(signature);
    return is_hidden;
}

bool objects_class_is(JNIEnv *jni, jobject object, const char *suffix)
{
    if (!object)
        return false;
    char name[OBJECTS_MAX_NAME];
    jclass class = JNI(GetObjectClass, object);
    objects_name_class(class, name);
    JNI(DeleteLocalRef, class);
    size_t size = strlen(name), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}
