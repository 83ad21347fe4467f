#include "jvm/jvm.h"

enum { SCOPE_REFERENCES = 256 };

HOT_DATA struct jvm jvm;

struct scope scope_open(JNIEnv *jni)
{
    struct scope scope = {.pending = JNI(ExceptionOccurred)};
    if (scope.pending)
        JNI(ExceptionClear);
    scope.has_frame = JNI(PushLocalFrame, SCOPE_REFERENCES) == JNI_OK;
    if (!scope.has_frame)
        JNI(ExceptionClear);
    return scope;
}

void scope_close(JNIEnv *jni, struct scope scope)
{
    if (scope.has_frame)
        JNI(PopLocalFrame, NULL);
    if (scope.pending) {
        JNI(Throw, scope.pending);
        JNI(DeleteLocalRef, scope.pending);
    }
}
