/* A program with all that makes a gate flaky: a known pin, a sleep that hovers around the
 * threshold, quick writes under a lock that preemption can stretch, and a contended lock on the
 * heap.
 *
 *     service THREADS ROUNDS [new-pin | slower | fixed | misuse]
 */
#include "support/handshake.h"

#ifdef REBUILT
#line 500
#define MAYBE_INLINE static inline __attribute__((always_inline))
#else
#define MAYBE_INLINE static NOINLINE
#endif

enum { MAX_THREADS = 16, WRITES = 50, INCREMENTS = 200 };

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t meter_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static struct table {
    pthread_mutex_t lock;
    long rows;
} * table;
static const char *mode = "";
static int rounds, log_fd;

static bool in_mode(const char *name)
{
    return strcmp(mode, name) == 0;
}

MAYBE_INLINE void create_table(void)
{
    table = calloc(1, sizeof *table);
    CHECK(pthread_mutex_init(&table->lock, NULL) == 0);
}

MAYBE_INLINE void wait_for_disk(void)
{
    if (!in_mode("fixed"))
        usleep(in_mode("slower") ? 100000 : 1000); /* the known pin */
}

MAYBE_INLINE void flush_journal(void)
{
    pthread_mutex_lock(&journal_lock);
    wait_for_disk();
    pthread_mutex_unlock(&journal_lock);
}

/* With the kernel's 50 us of timer slack, this takes just about 100 us. */
MAYBE_INLINE void read_meter(void)
{
    pthread_mutex_lock(&meter_lock);
    if (!in_mode("fixed"))
        usleep(35);
    pthread_mutex_unlock(&meter_lock);
}

MAYBE_INLINE void log_line(void)
{
    pthread_mutex_lock(&log_lock);
    CHECK(write(log_fd, "line\n", 5) == 5);
    pthread_mutex_unlock(&log_lock);
}

MAYBE_INLINE void add_row(void)
{
    pthread_mutex_lock(&table->lock);
    table->rows++;
    pthread_mutex_unlock(&table->lock);
}

MAYBE_INLINE void fill_cache(void)
{
    pthread_mutex_lock(&cache_lock); /* takes the cache lock */
    if (in_mode("new-pin"))
        usleep(300); /* the new pin */
    pthread_mutex_unlock(&cache_lock);
    if (in_mode("misuse"))
        pthread_mutex_unlock(&cache_lock);
}

static void *work(void *unused UNUSED)
{
    for (int round = 0; round < rounds; round++) {
        flush_journal();
        read_meter();
        for (int i = 0; i < WRITES; i++)
            log_line();
        for (int i = 0; i < INCREMENTS; i++)
            add_row();
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    int count = atoi(argv[1]);
    rounds = atoi(argv[2]);
    mode = argc > 3 ? argv[3] : "";
    log_fd = fileno(tmpfile());
    CHECK(count <= MAX_THREADS);
    create_table();
    fill_cache();

    pthread_t threads[MAX_THREADS];
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(work, NULL);
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
    return 0;
}
