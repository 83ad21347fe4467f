/* Each transfer locks the account it takes from, then the one it pays into. Two transfers in
 * opposite directions can so each hold what the other needs. transfers_fixed.c is the fix. */
#include "bank.h"

static void transfer(struct account *from, struct account *to, long cents)
{
    pthread_mutex_lock(&from->lock);
    check_limits();
    pthread_mutex_lock(&to->lock);
    from->cents -= cents;
    to->cents += cents;
    pthread_mutex_unlock(&to->lock);
    pthread_mutex_unlock(&from->lock);
}

int main(int argc, char **argv)
{
    return run_bank(argc, argv);
}
