/* Parks and sleeps: all of java.util.concurrent ends in Unsafe.park, unless a virtual thread can
 * leave its carrier. We stand in front of those native methods. */
#pragma once

#include "jvm/jvm.h"

/* Whether this JVM has the native methods that we expect. */
bool parking_is_bound(void);

void JNICALL parking_on_bind(jvmtiEnv *tools, JNIEnv *jni, jthread current, jmethodID method,
                             void *address, void **new_address);
