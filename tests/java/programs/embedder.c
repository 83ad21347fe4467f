/* Usage: embedder LIBJVM CLASS METHOD JVM_OPTION...
 * Starts a JVM without the JDK's launcher, and runs a static method. */
#include <dlfcn.h>
#include <jni.h>

enum { MAX_OPTIONS = 8 };

int main(int count, char **arguments)
{
    JavaVMOption options[MAX_OPTIONS];
    JavaVMInitArgs setup = {.version = JNI_VERSION_10, .options = options};
    for (int i = 4; i < count && setup.nOptions < MAX_OPTIONS; i++)
        options[setup.nOptions++] = (JavaVMOption){.optionString = arguments[i]};
    void *library = count >= 4 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    __typeof__(&JNI_CreateJavaVM) create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
    JavaVM *machine;
    JNIEnv *jni;
    if (!create || create(&machine, (void **)&jni, &setup) != JNI_OK)
        return 1;
    jclass class = (*jni)->FindClass(jni, arguments[2]);
    (*jni)->CallStaticVoidMethod(jni, class,
                                 (*jni)->GetStaticMethodID(jni, class, arguments[3], "()V"));
    return (*machine)->DestroyJavaVM(machine) != JNI_OK;
}
