/* Virtual threads that leave their carriers and come back: the only view of their waits. */
#pragma once

#include "jvm/jvm.h"

void JNICALL mounts_on_mount(jvmtiEnv *tools, JNIEnv *jni, jthread virtual_thread);
void JNICALL mounts_on_unmount(jvmtiEnv *tools, JNIEnv *jni, jthread virtual_thread);
