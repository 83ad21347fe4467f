/* The summary: findings first, then tables. */
#include "output/text.h"

void text_print_summary(const struct terminal *terminal, const struct profile *profile,
                        uint64_t top)
{
    for (guint i = 0; i < profile->findings->len && i < top; i++)
        text_print_finding(terminal, profile->findings->pdata[i]);
}
