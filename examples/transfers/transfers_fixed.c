/* transfers.c, with the accounts locked in the order of their ids, whichever way the money goes. */
#include "bank.h"

static void transfer(struct account *from, struct account *to, long cents)
{
    struct account *first = from->id < to->id ? from : to;
    struct account *second = first == from ? to : from;
    check_limits();
    pthread_mutex_lock(&first->lock);
    pthread_mutex_lock(&second->lock);
    from->cents -= cents;
    to->cents += cents;
    pthread_mutex_unlock(&second->lock);
    pthread_mutex_unlock(&first->lock);
}

int main(int argc, char **argv)
{
    return run_bank(argc, argv);
}
