/* gateway.c, fixed: post_entry asks the auditor first, and locks only to change the ledger. */
#include "shop.h"

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static long balances[ACCOUNTS];

static bool ask_auditor(int auditor, const struct order *order)
{
    bool approved = false;
    if (send(auditor, order, sizeof *order, MSG_NOSIGNAL) != sizeof *order)
        err(1, "cannot ask the auditor");
    if (recv(auditor, &approved, sizeof approved, 0) != sizeof approved)
        errx(1, "the auditor did not answer");
    return approved;
}

static void post_entry(int auditor, const struct order *order)
{
    if (!ask_auditor(auditor, order))
        return;
    pthread_mutex_lock(&ledger_lock);
    balances[order->account] += order->cents;
    pthread_mutex_unlock(&ledger_lock);
}

static long read_balance(int account)
{
    pthread_mutex_lock(&ledger_lock);
    long balance = balances[account];
    pthread_mutex_unlock(&ledger_lock);
    return balance;
}

static void handle_order(int auditor, const struct order *order)
{
    if (read_balance(order->account) >= 0)
        post_entry(auditor, order);
}

int main(int argc, char **argv)
{
    return run_shop(argc, argv);
}
