/* A thread of ours inside the JVM. It samples the holders of wanted locks, and looks at threads
 * that have been blocked for a while, so that the log explains a hang without help. */
#pragma once

#include "jvm/jvm.h"

/* Call it in a scope. */
bool watchdog_start(JNIEnv *jni);
/* The JVM is about to end: looks at all that are blocked, for however short a time. */
void watchdog_finish(JNIEnv *jni);
