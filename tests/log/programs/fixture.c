/* Leaves most kinds of record and of slot state, then dies in a deadlock. tests/log/fixtures holds
 * a recording of it for each version of the format. */
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>

#include "support/handshake.h"

enum { ROUNDS = 3, TRACED_HOLDS = 5000 };

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t accounts[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static sem_t posted;
static pid_t tids[2];
static int holding;

static void *read_ledger(void *tid)
{
    announce_tid(tid);
    pthread_mutex_lock(&ledger);
    pthread_mutex_unlock(&ledger);
    return NULL;
}

static void pin_with_a_waiter(void)
{
    pid_t tid = 0;
    pthread_mutex_lock(&ledger);
    pthread_t waiter = start_thread(read_ledger, &tid);
    await_asleep(&tid);
    usleep(10000);
    pthread_mutex_unlock(&ledger);
    join_thread(waiter);
}

static void *await_post(void *tid)
{
    announce_tid(tid);
    sem_wait(&posted);
    return NULL;
}

static void wake_a_sleeper(void)
{
    pid_t tid = 0;
    pthread_t sleeper = start_thread(await_post, &tid);
    await_asleep(&tid);
    unseen_sleep_us(2000);
    sem_post(&posted);
    join_thread(sleeper);
}

static int run_child(void)
{
    pthread_rwlock_t table;
    pthread_rwlock_init(&table, NULL);
    for (int i = 0; i < TRACED_HOLDS; i++) {
        pthread_rwlock_rdlock(&table);
        pthread_rwlock_unlock(&table);
    }
    pthread_mutex_t unheld = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_unlock(&unheld);
    return 0;
}

static void *transfer(void *side)
{
    intptr_t from = (intptr_t)side;
    pthread_setname_np(pthread_self(), from ? "refund" : "payment");
    pthread_mutex_lock(&accounts[from]);
    step_advance(&holding);
    step_await(&holding, 2);
    announce_tid(&tids[from]);
    pthread_mutex_lock(&accounts[!from]);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return run_child();
    for (int round = 0; round < ROUNDS; round++)
        pin_with_a_waiter();
    wake_a_sleeper();
    if (fork() == 0) {
        setenv("LOCKPROF_TRACE", "1", 1);
        execl(argv[0], argv[0], "child", NULL);
        _exit(1);
    }
    wait(NULL);
    for (intptr_t side = 0; side < 2; side++)
        start_thread(transfer, (void *)side);
    await_asleep(&tids[0]);
    await_asleep(&tids[1]);
    usleep(1500000);
    usleep(200);
    raise(SIGKILL);
}
