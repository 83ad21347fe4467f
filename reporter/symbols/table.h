/* The functions or the variables of an ELF symbol table, by address. */
#pragma once

#include <stdint.h>

#include "symbols/elf_file.h"

enum table_kind { TABLE_FUNCTIONS, TABLE_VARIABLES };

/* Reads the full table if `file` has one, else its exported names. `file` can be NULL. */
struct table *table_new(const struct elf_file *file, enum table_kind kind);
void table_free(struct table *table);

/* The raw name of the symbol whose extent holds `address`, or NULL: in stripped code the nearest
 * symbol is usually some other function. */
const char *table_find(const struct table *table, uint64_t address, uint64_t *offset);

/* See symbols_variable_label. */
const char *table_namesake_label(struct table *table, uint64_t start);
