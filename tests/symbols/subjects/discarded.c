/* With --gc-sections, `unused` stays described at address 0, and is long enough to cover `main`. */
#include "marks.h"

#define TIMES_8(code) code code code code code code code code

volatile int sink;

void unused(void)
{
    TIMES_8(TIMES_8(TIMES_8(TIMES_8(sink = sink ? 1 : sink;))))
}

int main(void)
{
    mark_call("kept"); /* in main */
}
