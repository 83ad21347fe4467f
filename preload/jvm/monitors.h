/* The JVM's events for `synchronized` and Object.wait. */
#pragma once

#include "jvm/jvm.h"

void JNICALL monitors_on_enter(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor);
void JNICALL monitors_on_entered(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor);
void JNICALL monitors_on_wait(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor,
                              jlong timeout_ms);
void JNICALL monitors_on_waited(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor,
                                jboolean timed_out);
