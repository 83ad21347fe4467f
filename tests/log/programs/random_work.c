/* Usage: random_work SEED exit|kill
 * Waves of threads, in two processes, do what the seed says. Then it prints what they did. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "support/handshake.h"

enum { WAVES = 3, MOST_THREADS = 5, MOST_STEPS = 6000, MOST_DEPTH = 40 };

pthread_mutex_t outer_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t inner_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

static struct {
    long outer, inner, table, items, item_uses, pins, sleeps;
} * done;

static void count(long *counter)
{
    __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}

static NOINLINE pthread_mutex_t *new_item(void)
{
    pthread_mutex_t *item = malloc(sizeof *item);
    pthread_mutex_init(item, NULL);
    count(&done->items);
    return item;
}

static void use_item(unsigned *seed)
{
    pthread_mutex_t *item = new_item();
    for (int uses = 1 + rand_r(seed) % 3; uses > 0; uses--) {
        pthread_mutex_lock(item);
        count(&done->item_uses);
        pthread_mutex_unlock(item);
    }
    pthread_mutex_destroy(item);
    free(item);
}

static void nest(unsigned *seed)
{
    pthread_mutex_lock(&outer_lock);
    count(&done->outer);
    bool both = pthread_mutex_trylock(&inner_lock) == 0;
    if (both)
        count(&done->inner);
    if (rand_r(seed) % 300 == 0) {
        usleep(200);
        count(&done->pins);
    }
    pthread_mutex_unlock(&outer_lock);
    if (both)
        pthread_mutex_unlock(&inner_lock);
}

static void use_table(unsigned *seed)
{
    (rand_r(seed) % 4 ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&table_lock);
    count(&done->table);
    pthread_rwlock_unlock(&table_lock);
}

static void rest(unsigned *seed)
{
    if (rand_r(seed) % 100 == 0) {
        nanosleep(&(struct timespec){0, 1000}, NULL);
        count(&done->sleeps);
    }
}

static NOINLINE void step(unsigned *seed, int depth)
{
    static void (*const actions[])(unsigned *) = {use_item, nest, use_table, rest};
    if (depth > 0)
        step(seed, depth - 1);
    else
        actions[rand_r(seed) % 4](seed);
}

static void *work(void *argument)
{
    unsigned seed = (uintptr_t)argument;
    for (int steps = rand_r(&seed) % MOST_STEPS; steps > 0; steps--)
        step(&seed, rand_r(&seed) % MOST_DEPTH);
    return NULL;
}

static void run_wave(unsigned *seed)
{
    pthread_t threads[MOST_THREADS];
    int size = 1 + rand_r(seed) % MOST_THREADS;
    for (int i = 0; i < size; i++)
        threads[i] = start_thread(work, (void *)(uintptr_t)rand_r(seed));
    work((void *)(uintptr_t)rand_r(seed));
    for (int i = 0; i < size; i++)
        join_thread(threads[i]);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    unsigned seed = strtoul(argv[1], NULL, 10);
    done = mmap(NULL, sizeof *done, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    run_wave(&seed);
    pid_t child = fork();
    seed += child == 0;
    for (int wave = 1; wave < WAVES; wave++)
        run_wave(&seed);
    if (child != 0) {
        CHECK(waitpid(child, NULL, 0) == child);
        printf("{\"outer_lock\": %ld, \"inner_lock\": %ld, \"table_lock\": %ld, \"new_item\": %ld, "
               "\"items\": %ld, \"usleep\": %ld, \"nanosleep\": %ld}\n",
               done->outer, done->inner, done->table, done->item_uses, done->items, done->pins,
               done->sleeps);
        fflush(stdout);
    }
    if (strcmp(argv[2], "kill") == 0)
        raise(SIGKILL);
    return 0;
}
