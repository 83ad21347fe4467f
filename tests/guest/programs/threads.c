/* Hosts with very many threads, and with locks taken at the very start and end of things. */
#include <limits.h>

#include "host.h"

static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_alive;
static long counted;

static void *count_once(void *barrier)
{
    pthread_mutex_lock(&count_lock);
    counted++;
    pthread_mutex_unlock(&count_lock);
    if (barrier)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void run_threads(pthread_t *threads, int count, pthread_barrier_t *barrier)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], &attributes, count_once, barrier) == 0);
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
}

static void has_2000_live_threads(void)
{
    static pthread_t threads[2000];
    pthread_barrier_init(&all_alive, NULL, COUNT_OF(threads));
    run_threads(threads, COUNT_OF(threads), &all_alive);
    note("counted %ld", counted);
}

static void has_100000_short_threads(void)
{
    pthread_t threads[50];
    while (counted < 100000)
        run_threads(threads, COUNT_OF(threads), NULL);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    note("counted %ld, resident under 100 MB: %d", counted, usage.ru_maxrss < 100 << 10);
}

static pthread_key_t key;

/* Setting the key again brings its destructor back, for as many rounds as libc allows. */
static void destroy_key(void *value)
{
    leave_proof();
    pthread_setspecific(key, value);
}

static void *set_key(void *lock_first)
{
    if (lock_first)
        leave_proof();
    pthread_setspecific(key, &key);
    return NULL;
}

static void locks_in_key_destructors(void)
{
    CHECK(pthread_key_create(&key, destroy_key) == 0);
    for (int i = 0; i < 4; i++)
        join_thread(start_thread(set_key, i % 2 ? &key : NULL));
}

static void uses_up_the_keys(void)
{
    int count = 0;
    while (pthread_key_create(&key, NULL) == 0)
        count++;
    note("nearly all were free: %d", count >= PTHREAD_KEYS_MAX - 2);
    prove_in_thread();
}

static void *name_itself(UNUSED void *unused)
{
    char name[16];
    pthread_setname_np(pthread_self(), "chosen");
    leave_proof();
    pthread_getname_np(pthread_self(), name, sizeof name);
    note("named %s", name);
    return name_itself;
}

static void names_a_thread_and_fails_to_start_one(void)
{
    note("result kept: %d", join_thread(start_thread(name_itself, NULL)) == name_itself);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 60);
    pthread_t thread;
    OBSERVE(pthread_create(&thread, &attributes, name_itself, NULL));
}

HOSTS(HOST(has_2000_live_threads), HOST(has_100000_short_threads), HOST(locks_in_key_destructors),
      HOST(uses_up_the_keys), HOST(names_a_thread_and_fails_to_start_one))
