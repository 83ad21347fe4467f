/* What is known of each call that a log can name. */
#pragma once

#include <stdbool.h>

#include "log/calls.h"

const char *call_name(enum call call);
enum call_family call_family(enum call call);
/* CALL_NONE if there is no such call. */
enum call call_from_name(const char *name);

static inline bool call_is_epoll(enum call call)
{
    return call == CALL_EPOLL_WAIT || call == CALL_EPOLL_PWAIT || call == CALL_EPOLL_PWAIT2;
}
