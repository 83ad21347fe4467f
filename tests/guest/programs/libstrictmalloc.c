/* An allocator that locks and blocks, and aborts if a hook under it allocates. */
#include "support/handshake.h"

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
extern void __libc_free(void *);

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static __thread __attribute__((tls_model("initial-exec"))) volatile bool inside;
static unsigned calls;

static void enter(void)
{
    if (inside)
        abort();
    inside = true;
    pthread_mutex_lock(&heap_lock);
    if (calls++ % 2000 == 0)
        usleep(200);
}

static void *leave(void *result)
{
    pthread_mutex_unlock(&heap_lock);
    inside = false;
    return result;
}

void *malloc(size_t size)
{
    enter();
    return leave(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    enter();
    return leave(__libc_calloc(count, size));
}

void *realloc(void *memory, size_t size)
{
    enter();
    return leave(__libc_realloc(memory, size));
}

void free(void *memory)
{
    enter();
    __libc_free(memory);
    leave(NULL);
}
