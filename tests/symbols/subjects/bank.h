#pragma once

#include "marks.h"

static INLINED void audit(void)
{
    mark_call("nested"); /* in audit */
}
