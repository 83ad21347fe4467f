/* Reads Java objects without running Java code or initialising a class. Any object may be NULL,
 * and a field that it lacks reads as NULL or 0: the JDK's private fields change between versions.
 */
#pragma once

#include "jvm/jvm.h"

enum { OBJECTS_MAX_NAME = 512 };

/* `type` is the first letter of the field's signature. */
jfieldID objects_field(JNIEnv *jni, jobject object, const char *name, char type);
jobject objects_get(JNIEnv *jni, jobject object, const char *name);
jint objects_get_int(JNIEnv *jni, jobject object, const char *name);
/* The task that a wrapper runs: its own field that is declared as a Runnable, if it has just one.
 */
jobject objects_unwrap(JNIEnv *jni, jobject wrapper);

uint32_t objects_hash(jobject object);

/* The JVM writes a character beyond U+FFFF as two surrogates. This makes it UTF-8, in place. */
void objects_mend_text(char *text);

/* As in source, "pkg.Outer$Inner". Returns whether it is a hidden class, such as a lambda's. */
bool objects_name_class(jclass class, char name[OBJECTS_MAX_NAME]);
/* Whether the name of its class ends with `suffix`. */
bool objects_class_is(JNIEnv *jni, jobject object, const char *suffix);
