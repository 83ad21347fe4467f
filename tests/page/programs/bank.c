/* A run with something for every part of the page, in phases that do not overlap:
 *   1. "writer" sleeps under ledger_lock while two "reader" threads wait;
 *   2. "indexer" computes under index_lock while "searcher" waits;
 *   3. "clerk" waits on a semaphore, which the main thread posts;
 *   4. "poller" idles;
 *   5. a child process repeats phase 2.
 * With the argument "fixed", the writer sleeps outside the lock and the indexer takes longer. */
#include <poll.h>
#include <semaphore.h>
#include <sys/wait.h>

#include "support/handshake.h"

/* The audit is long enough to stay the worst finding on a loaded machine. */
enum { PAUSE_US = 100000, AUDIT_US = 600000, INDEX_US = 30000 };

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t receipt;
static pid_t tids[2];
static int taken;
static bool fixed;

NOINLINE static void slow_audit(void)
{
    usleep(AUDIT_US); /* the pin */
}

NOINLINE static void post_entry(void)
{
    if (fixed)
        slow_audit();
    pthread_mutex_lock(&ledger_lock);
    step_advance(&taken);
    if (!fixed) {
        await_asleep(&tids[0]);
        await_asleep(&tids[1]);
        slow_audit();
    }
    pthread_mutex_unlock(&ledger_lock);
}

static void *writer(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "writer");
    post_entry();
    return NULL;
}

NOINLINE static void take_turn(pthread_mutex_t *lock, pid_t *tid)
{
    announce_tid(tid);
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
}

static void *read_balance(void *tid)
{
    pthread_setname_np(pthread_self(), "reader");
    take_turn(&ledger_lock, tid);
    return NULL;
}

static void *rebuild_index(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "indexer");
    pthread_mutex_lock(&index_lock);
    step_advance(&taken);
    await_asleep(&tids[0]);
    burn_cpu_us(fixed ? 10 * INDEX_US : INDEX_US);
    pthread_mutex_unlock(&index_lock);
    return NULL;
}

static void *search_index(void *tid)
{
    pthread_setname_np(pthread_self(), "searcher");
    take_turn(&index_lock, tid);
    return NULL;
}

static void contend(void *(*holder)(void *), void *(*waiter)(void *), int waiters)
{
    tids[0] = tids[1] = taken = 0;
    pthread_t threads[3] = {start_thread(holder, NULL)};
    step_await(&taken, 1);
    for (int i = 0; i < waiters; i++)
        threads[i + 1] = start_thread(waiter, &tids[i]);
    for (int i = 0; i <= waiters; i++)
        join_thread(threads[i]);
    unseen_sleep_us(PAUSE_US);
}

static void *await_receipt(void *tid)
{
    pthread_setname_np(pthread_self(), "clerk");
    announce_tid(tid);
    sem_wait(&receipt);
    return NULL;
}

NOINLINE static void send_receipt(void)
{
    tids[0] = 0;
    sem_init(&receipt, 0, 0);
    pthread_t clerk = start_thread(await_receipt, &tids[0]);
    await_asleep(&tids[0]);
    unseen_sleep_us(5000);
    sem_post(&receipt);
    join_thread(clerk);
}

/* So that the table of locks has more rows than it shows at first. */
static void stock_shelves(void)
{
    static pthread_mutex_t a, b, c, d, e, f, g, h, i, j;
    pthread_mutex_t *shelves[] = {&a, &b, &c, &d, &e, &f, &g, &h, &i, &j};
    for (size_t shelf = 0; shelf < sizeof shelves / sizeof *shelves; shelf++)
        take_turn(shelves[shelf], &tids[0]);
}

static void *await_work(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "poller");
    for (int i = 0; i < 20; i++)
        poll(NULL, 0, 1);
    return NULL;
}

int main(int argc, char **argv)
{
    fixed = argc > 1 && !strcmp(argv[1], "fixed");
    contend(writer, read_balance, 2);
    contend(rebuild_index, search_index, 1);
    send_receipt();
    stock_shelves();
    join_thread(start_thread(await_work, NULL));
    pid_t child = fork();
    if (!child)
        contend(rebuild_index, search_index, 1);
    else
        waitpid(child, NULL, 0);
    return 0;
}
