/* Finds where a frame took its monitors. The JVM tells only which frame has each. */
#pragma once

#include "jvm/jvm.h"

/* Where it took the one at `index` of its `count`, outermost first. Failing that, where it is. */
jlocation synchronized_start(jvmtiFrameInfo frame, int index, int count);
