/* What a binary's headers tell about locking that the shim cannot see. */
#pragma once

#include "symbols/elf_file.h"

/* Bits of enum symbols_fact. */
unsigned facts_of(const struct elf_file *file);
