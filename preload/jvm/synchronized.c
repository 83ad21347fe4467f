#include "jvm/synchronized.h"

#include <classfile_constants.h>

#include "log/intern.h"

/* The size of the instruction that ends at `end`, if it is this load or store of a local. */
static int local_access_before(const uint8_t *code, jlocation end, uint8_t indexed, uint8_t first)
{
    if (end >= 2 && code[end - 2] == indexed)
        return 2;
    return end >= 1 && code[end - 1] >= first && code[end - 1] < first + 4;
}

/* javac opens a block with dup, astore, monitorenter. Its last instructions are those of the
 * handler that unlocks: monitorexit, aload, athrow. */
static int list_open_blocks(const uint8_t *code, jlocation until, jlocation *starts, int count)
{
    for (jlocation at = 1; at < until && count < LOG_MAX_LISTED_HOLDS; at++) {
        int size = 0;
        if (code[at] == JVM_OPC_monitorenter &&
            (size = local_access_before(code, at, JVM_OPC_astore, JVM_OPC_astore_0)) && at > size &&
            code[at - size - 1] == JVM_OPC_dup)
            starts[count++] = at;
        else if (code[at] == JVM_OPC_athrow && count > 0 &&
                 (size = local_access_before(code, at, JVM_OPC_aload, JVM_OPC_aload_0)) &&
                 at > size && code[at - size - 1] == JVM_OPC_monitorexit)
            count--;
    }
    return count;
}

static jlocation search(jvmtiFrameInfo frame, int index, int count)
{
    jint modifiers, size;
    uint8_t *code;
    if (!JVMTI(GetMethodModifiers, frame.method, &modifiers) ||
        !JVMTI(GetBytecodes, frame.method, &size, &code))
        return frame.location;
    jlocation starts[LOG_MAX_LISTED_HOLDS] = {0};
    int found = list_open_blocks(code, frame.location < size ? frame.location : size, starts,
                                 modifiers & JVM_ACC_SYNCHRONIZED ? 1 : 0);
    jvm_free(code);
    return found == count ? starts[index] : frame.location;
}

jlocation synchronized_start(jvmtiFrameInfo frame, int index, int count)
{
    if (frame.location < 0)
        return frame.location;
    uint64_t hash =
        hash_add(hash_add(hash_add(INTERN_JAVA_CLASS, (uintptr_t)frame.method), frame.location),
                 (uint64_t)index << 32 | count);
    uint32_t known = intern_find(hash);
    if (!known)
        intern_add(hash, known = search(frame, index, count) + 1);
    return known - 1;
}
