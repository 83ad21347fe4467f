/* Has libunwind decode one rule. Used the usual way it would harm the host, so it is loaded into a
 * scope of its own and shown nothing but unwind tables and made-up registers. */
#pragma once

#include "host/compiler.h"
#include "stack/rule.h"

/* True inside libunwind. The hooks then keep it from making system calls. */
extern HIDDEN __thread bool decode_is_running;

/* It calls malloc. Returns NULL, or why there will be no rules. */
const char *decode_load(void);
bool decode_is_ready(void);

/* One thread at a time, with signals blocked. */
struct rule decode_rule(uintptr_t return_address);
