#include "record/runtime.h"

#include "host/memory.h"

WIPED const struct runtime *runtime;
