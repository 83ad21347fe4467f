#include "profile/call.h"

#include <string.h>

static const struct {
    const char *name;
    enum call_family family;
} calls[CALL_COUNT] = {
#define CALL_ROW(constant, name, family) {name, family},
    LOG_CALLS(CALL_ROW)
#undef CALL_ROW
};

const char *call_name(enum call call)
{
    return calls[call < CALL_COUNT ? call : CALL_NONE].name;
}

enum call_family call_family(enum call call)
{
    return calls[call < CALL_COUNT ? call : CALL_NONE].family;
}

enum call call_from_name(const char *name)
{
    for (enum call call = 0; name && call < CALL_COUNT; call++)
        if (strcmp(calls[call].name, name) == 0)
            return call;
    return CALL_NONE;
}
