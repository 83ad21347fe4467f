/* A program of many units: compile it once for each UNIT from 1 up, and once with none for main. */
#include "marks.h"

#define TEXT(number) #number
#define LABEL(number) "unit" TEXT(number)

#ifdef UNIT
static INLINED void inner(void)
{
#line UNIT
    mark_call(LABEL(UNIT));
}

__attribute__((constructor)) static void outer(void)
{
#line 500
    inner();
}
#else
int main(void)
{
    return 0;
}
#endif
