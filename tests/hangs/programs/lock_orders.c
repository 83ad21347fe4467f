/* Locks taken in opposite orders at different times, so that nothing hangs. */
#include "scenario.h"

static pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock_c = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;

struct pair {
    void *first, *second;
};

static NOINLINE void *nest(void *argument)
{
    const struct pair *pair = argument;
    pthread_mutex_lock(pair->first);
    pthread_mutex_lock(pair->second);
    pthread_mutex_unlock(pair->second);
    pthread_mutex_unlock(pair->first);
    return NULL;
}

static NOINLINE void *deposit(void *pair)
{
    return nest(pair);
}

static NOINLINE void *withdraw(void *pair)
{
    return nest(pair);
}

static void both_ways(void *(*there)(void *), void *(*back)(void *), void *one, void *other)
{
    run_to_end("there", there, &(struct pair){one, other});
    run_to_end("back", back, &(struct pair){other, one});
}

static void inverted(void)
{
    both_ways(deposit, withdraw, &lock_a, &lock_b);
}

static void inverted_on_the_heap(void)
{
    enum { ACCOUNTS = 6 };
    pthread_mutex_t *locks = calloc(ACCOUNTS, sizeof(pthread_mutex_t));
    for (int i = 0; i < ACCOUNTS; i++)
        pthread_mutex_init(&locks[i], NULL);
    for (int i = 1; i < ACCOUNTS; i++)
        both_ways(deposit, deposit, &locks[i - 1], &locks[i]);
    free(locks);
}

static void triangle(void)
{
    run_to_end("first", nest, &(struct pair){&lock_a, &lock_b});
    run_to_end("second", nest, &(struct pair){&lock_b, &lock_c});
    run_to_end("third", nest, &(struct pair){&lock_c, &lock_a});
}

static NOINLINE void *read_both(void *argument)
{
    const struct pair *pair = argument;
    pthread_rwlock_rdlock(pair->first);
    pthread_rwlock_rdlock(pair->second);
    pthread_rwlock_unlock(pair->second);
    pthread_rwlock_unlock(pair->first);
    return NULL;
}

static NOINLINE void *write_both(void *argument)
{
    const struct pair *pair = argument;
    pthread_rwlock_wrlock(pair->first);
    pthread_rwlock_wrlock(pair->second);
    pthread_rwlock_unlock(pair->second);
    pthread_rwlock_unlock(pair->first);
    return NULL;
}

static void readers_against_a_writer(void)
{
    both_ways(read_both, write_both, &table_lock, &index_lock);
}

static NOINLINE void *nest_while_reading(void *pair)
{
    pthread_rwlock_rdlock(&table_lock);
    nest(pair);
    pthread_rwlock_unlock(&table_lock);
    return NULL;
}

static void under_a_common_read_lock(void)
{
    both_ways(nest_while_reading, nest_while_reading, &lock_a, &lock_b);
}

static NOINLINE void *nest_backwards(void *argument)
{
    const struct pair *pair = argument;
    pthread_mutex_lock(pair->second);
    pthread_mutex_lock(pair->first);
    pthread_mutex_unlock(pair->first);
    pthread_mutex_unlock(pair->second);
    return NULL;
}

static NOINLINE void *nest_and_outlive_another(void *pair)
{
    nest(pair);
    run_to_end("back", nest_backwards, pair);
    return NULL;
}

static void inverted_without_init(void)
{
    pthread_mutex_t *locks = calloc(2, sizeof(pthread_mutex_t));
    run_to_end("there", nest_and_outlive_another, &(struct pair){&locks[0], &locks[1]});
    free(locks);
}

static NOINLINE void *nest_and_outlive_its_like(void *argument)
{
    const struct pair *pair = argument;
    nest(argument);
    run_to_end("back", nest, &(struct pair){pair->second, pair->first});
    return NULL;
}

/* Two accounts with a std::mutex each, and one function that transfers both ways. */
static void one_function_without_init(void)
{
    pthread_mutex_t *locks = calloc(2, sizeof(pthread_mutex_t));
    run_to_end("there", nest_and_outlive_its_like, &(struct pair){&locks[0], &locks[1]});
    free(locks);
}

/* ---- Healthy ---- */

static void consistent(void)
{
    run_to_end("first", deposit, &(struct pair){&lock_a, &lock_b});
    run_to_end("second", withdraw, &(struct pair){&lock_a, &lock_b});
}

static void one_thread(void)
{
    deposit(&(struct pair){&lock_a, &lock_b});
    withdraw(&(struct pair){&lock_b, &lock_a});
}

static NOINLINE void *nest_under_c(void *pair)
{
    pthread_mutex_lock(&lock_c);
    nest(pair);
    pthread_mutex_unlock(&lock_c);
    return NULL;
}

static void under_a_common_lock(void)
{
    both_ways(nest_under_c, nest_under_c, &lock_a, &lock_b);
}

static NOINLINE void *try_second(void *argument)
{
    const struct pair *pair = argument;
    pthread_mutex_lock(pair->first);
    if (pthread_mutex_trylock(pair->second) == 0)
        pthread_mutex_unlock(pair->second);
    pthread_mutex_unlock(pair->first);
    return NULL;
}

static void with_a_trylock(void)
{
    both_ways(deposit, try_second, &lock_a, &lock_b);
}

static void readers_only(void)
{
    both_ways(read_both, read_both, &table_lock, &index_lock);
}

static NOINLINE void *renew_and_nest(void *argument)
{
    const struct pair *pair = argument;
    pthread_mutex_init(pair->first, NULL);
    pthread_mutex_init(pair->second, NULL);
    nest(argument);
    pthread_mutex_destroy(pair->first);
    pthread_mutex_destroy(pair->second);
    return NULL;
}

/* As std::mutex is made: zeroed, with no call. */
static NOINLINE void *zero_and_nest(void *argument)
{
    const struct pair *pair = argument;
    memset(pair->first, 0, sizeof(pthread_mutex_t));
    memset(pair->second, 0, sizeof(pthread_mutex_t));
    return nest(argument);
}

static void reuse(void *(*make_and_nest)(void *))
{
    pthread_mutex_t *memory = calloc(2, sizeof(pthread_mutex_t));
    both_ways(make_and_nest, make_and_nest, &memory[0], &memory[1]);
    free(memory);
}

static void reused_with_init(void)
{
    reuse(renew_and_nest);
}

static void reused_without_init(void)
{
    reuse(zero_and_nest);
}

/* Before there is a second thread, no order can deadlock. */
static void before_the_threads(void)
{
    withdraw(&(struct pair){&lock_b, &lock_a});
    consistent();
}

PLAY_SCENARIOS(SCENARIO(inverted), SCENARIO(inverted_on_the_heap), SCENARIO(triangle),
               SCENARIO(inverted_without_init), SCENARIO(readers_against_a_writer),
               SCENARIO(under_a_common_read_lock), SCENARIO(consistent), SCENARIO(one_thread),
               SCENARIO(under_a_common_lock), SCENARIO(with_a_trylock), SCENARIO(readers_only),
               SCENARIO(reused_with_init), SCENARIO(reused_without_init),
               SCENARIO(before_the_threads), SCENARIO(one_function_without_init))
