/* Hosts for other guests: allocators, preloaded libraries and sanitizers. */
#include <poll.h>

#include "host.h"

static void *allocate(UNUSED void *unused)
{
    void *blocks[64] = {0};
    for (size_t i = 0; i < 5000; i++) {
        size_t slot = i * 7 % COUNT_OF(blocks);
        free(blocks[slot]);
        blocks[slot] = malloc(i % 50 ? i : i * 100);
    }
    for (size_t slot = 0; slot < COUNT_OF(blocks); slot++)
        free(blocks[slot]);
    return NULL;
}

static void allocate_in_threads(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start_thread(allocate, NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    prove_in_thread();
}

static void allocates(void)
{
    Dl_info allocator;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "malloc"), &allocator));
    note("malloc is from %s", strrchr(allocator.dli_fname, '/'));
    allocate_in_threads();
    in_child(allocate_in_threads);
}

static void is_counted(void)
{
    const int *calls = dlsym(RTLD_DEFAULT, "counted_calls");
    *(pthread_mutex_t **)dlsym(RTLD_DEFAULT, "counted_mutex") = &proof_lock;
    int before = *calls;
    prove_in_thread();
    CHECK(write(STDOUT_FILENO, "written\n", 8) == 8);
    note("the other library saw %d calls", *calls - before);
}

/* A sanitizer has threads and handlers of its own, so this leaves before they are listed. */
static void is_sanitized(void)
{
    allocate_in_threads();
    leave_proof();
    exit(0);
}

static void has_a_heap_overflow(void)
{
    leave_proof();
    volatile char *volatile bytes = malloc(8);
    bytes[8] = 0;
    exit(0);
}

static volatile long unguarded;

/* The relaxed flag orders the two writes without telling the sanitizer. */
static void *write_unguarded(void *written)
{
    usleep(200);
    unguarded = 1;
    usleep(200);
    __atomic_store_n((int *)written, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void has_a_data_race(void)
{
    static int written;
    leave_proof();
    pthread_t thread = start_thread(write_unguarded, &written);
    while (!__atomic_load_n(&written, __ATOMIC_RELAXED))
        unseen_sleep_us(200);
    poll(NULL, 0, 1);
    unguarded = 2;
    join_thread(thread);
    exit(0);
}

HOSTS(HOST(has_a_data_race), HOST(allocates), HOST(is_counted), HOST(is_sanitized),
      HOST(has_a_heap_overflow))
