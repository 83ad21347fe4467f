#include "record/runtime.h"

#include "host/memory.h"

WIPED const struct runtime *runtime;
WIPED struct runtime_code runtime_core, runtime_io;
WIPED bool runtime_wants_refusals;
