/* Tells the JDK's native libraries from the program's. */
#pragma once

#include "record/runtime.h"

enum runtime_role libraries_role_of(uintptr_t address);
