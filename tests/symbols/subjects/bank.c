#include "bank.h"

#include <stdlib.h>

#ifndef TRANSFER
#define TRANSFER transfer
#endif

struct {
    long total;
    long lock[5];
} ledger;

static INLINED void post(int count)
{
    for (int i = 0; i < count; i++) {
        volatile int in_block = i;
        audit(); /* in post */
        ledger.total += in_block;
    }
}

OUTLINED static void TRANSFER(int count)
{
    post(count); /* in transfer */
}

OUTLINED void exported(void)
{
    static long once_lock;
    mark_address("static_local", &once_lock);
    mark_call("exported");
}

OUTLINED __attribute__((cold, noreturn)) static void leave(void)
{
    mark_address("last", __builtin_return_address(0));
    exit(0);
}

/* The address that this call would return to is past the function's end. */
OUTLINED void close_books(void)
{
    leave(); /* in close_books */
}

int main(int count, __attribute__((unused)) char **arguments)
{
    mark_address("member", &ledger.lock);
    TRANSFER(count);
    exported();
    close_books();
}
