/* Symbols as a programmer wrote them. */
#pragma once

#include <glib.h>

struct names {
    GStringChunk *strings; /* owns every string that symbols/ returns */
    GHashTable *readable;  /* by the address of the symbol */
};

void names_init(struct names *names);
void names_clear(struct names *names);

/* `symbol` demangled, less its version and the suffixes of a compiler's clones. `symbol` must last
 * as long as `names`. NULL gives NULL. */
const char *names_readable(struct names *names, const char *symbol);

/* Takes `text`, and gives the one kept copy of it. */
const char *names_keep(struct names *names, char *text);
