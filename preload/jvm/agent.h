/* Attaches to the JVM, and passes its events on. */
#pragma once

#include "jvm/jvm.h"

/* On the launcher's thread: a JVM is about to be loaded, with this library as its agent. */
void agent_expect(void);
