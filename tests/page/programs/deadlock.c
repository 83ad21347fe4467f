/* Two threads deadlock, and a third is stuck behind them. The process then exits. */
#include "support/handshake.h"

static pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t tids[3];
static int taken;

static void take_both(pthread_mutex_t *first, pthread_mutex_t *second, pid_t *tid)
{
    pthread_mutex_lock(first);
    step_advance(&taken);
    step_await(&taken, 2);
    announce_tid(tid);
    pthread_mutex_lock(second);
}

static void *go_right(void *tid)
{
    pthread_setname_np(pthread_self(), "east");
    take_both(&left_lock, &right_lock, tid);
    return NULL;
}

static void *go_left(void *tid)
{
    pthread_setname_np(pthread_self(), "west");
    take_both(&right_lock, &left_lock, tid);
    return NULL;
}

static void *stand_by(void *tid)
{
    pthread_setname_np(pthread_self(), "bystander");
    step_await(&taken, 2);
    announce_tid(tid);
    pthread_mutex_lock(&left_lock);
    return NULL;
}

int main(void)
{
    start_thread(go_right, &tids[0]);
    start_thread(go_left, &tids[1]);
    start_thread(stand_by, &tids[2]);
    for (int i = 0; i < 3; i++)
        await_asleep(&tids[i]);
    unseen_sleep_us(1200000);
    return 0;
}
