/* gcc moves the slow half of `settle` out to inline the quick half, then inlines both. */
#include "marks.h"

static volatile int owed = 1;

static inline void settle(int amount)
{
    if (__builtin_expect(amount == 0, 1))
        return;
    for (int i = 0; i < owed; i++) {
        mark_call("part"); /* in settle */
        printf("%d %d %d\n", amount, owed, i);
        printf("%d %d\n", owed * amount, i);
    }
}

__attribute__((flatten)) int main(int count, __attribute__((unused)) char **arguments)
{
    settle(count); /* in main */
    settle(count - 1);
}
