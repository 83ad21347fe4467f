/* Hosts whose stacks are small, deep, borrowed or not described. */
#include <alloca.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "host.h"

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

enum { SMALL_STACK = 16 << 10, SPARE_BYTES = 3 << 10, FIBER_STACK = 32 << 10 };

static NOINLINE void wait_and_prove(void *tid)
{
    announce_tid(tid);
    pthread_mutex_lock(&shared_lock);
    pthread_mutex_unlock(&shared_lock);
    leave_proof();
}

static char *small_stack;

static void *use_most_of_the_stack(void *tid)
{
    char *used = alloca((char *)__builtin_frame_address(0) - small_stack - SPARE_BYTES);
    __asm__ volatile("" : : "r"(used) : "memory");
    wait_and_prove(tid);
    return NULL;
}

/* Above and below it are pages that fault. */
static char *guarded_stack(size_t size)
{
    size_t guard = 64 << 10;
    char *memory = mmap(NULL, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + guard, size, PROT_READ | PROT_WRITE) == 0);
    return memory + guard;
}

static void has_small_stacks(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    small_stack = guarded_stack(SMALL_STACK);
    CHECK(pthread_attr_setstack(&attributes, small_stack, SMALL_STACK) == 0);
    pthread_t thread;
    pid_t tid = 0;
    pthread_mutex_lock(&shared_lock);
    CHECK(pthread_create(&thread, &attributes, use_most_of_the_stack, &tid) == 0);
    await_asleep(&tid);
    pthread_mutex_unlock(&shared_lock);
    join_thread(thread);
}

static NOINLINE void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        leave_proof();
}

static void has_a_very_deep_stack(void)
{
    descend(100000);
}

static int compare_and_prove(const void *left, const void *right)
{
    volatile char sized_at_run_time[*(const int *)left * 100];
    sized_at_run_time[0] = 0;
    _Alignas(256) volatile char realigned[8] = {0};
    leave_proof();
    return *(const int *)left - *(const int *)right + sized_at_run_time[0] + realigned[0];
}

static void has_frames_of_varying_size(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, COUNT_OF(numbers), sizeof(int), compare_and_prove);
}

static ucontext_t fiber, carrier;

static void make_fiber(void (*function)(void))
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = guarded_stack(FIBER_STACK), .ss_size = FIBER_STACK};
    makecontext(&fiber, function, 0);
}

static void *carry_fiber(UNUSED void *unused)
{
    swapcontext(&carrier, &fiber);
    return NULL;
}

static void prove_and_yield(void)
{
    for (;;) {
        leave_proof();
        swapcontext(&fiber, &carrier);
    }
}

static void moves_fibers_between_threads(void)
{
    for (int i = 0; i < 3; i++) {
        make_fiber(prove_and_yield);
        carry_fiber(NULL);
        join_thread(start_thread(carry_fiber, NULL));
        carry_fiber(NULL);
        munmap(fiber.uc_stack.ss_sp, FIBER_STACK);
    }
}

static void hold_across_a_yield(void)
{
    pthread_mutex_lock(&shared_lock);
    swapcontext(&fiber, &carrier);
    OBSERVE(pthread_mutex_unlock(&shared_lock));
    prove_and_yield();
}

static void moves_a_fiber_that_holds_a_lock(void)
{
    make_fiber(hold_across_a_yield);
    carry_fiber(NULL);
    join_thread(start_thread(carry_fiber, NULL));
    OBSERVE(pthread_mutex_trylock(&shared_lock));
    pthread_mutex_unlock(&shared_lock);
}

static void yield_from_handler(UNUSED int number)
{
    swapcontext(&fiber, &carrier);
}

static void sleep_until_preempted(void)
{
    sigset_t none;
    sigemptyset(&none);
    OBSERVE(sigsuspend(&none));
    prove_and_yield();
}

/* A scheduler preempts a fiber in a call, and the call returns on another thread. */
static void switches_fibers_inside_a_call(void)
{
    sigset_t preemption;
    sigemptyset(&preemption);
    sigaddset(&preemption, SIGUSR1);
    sigprocmask(SIG_BLOCK, &preemption, NULL);
    signal(SIGUSR1, yield_from_handler);
    raise(SIGUSR1);
    make_fiber(sleep_until_preempted);
    carry_fiber(NULL);
    leave_proof();
    join_thread(start_thread(carry_fiber, NULL));
}

/* Calls its first argument with its second in the frame pointer, as compilers of other languages
 * feel free to. It has no unwind rules, and is position-independent. */
__asm__(".text\n"
        "undescribed: push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret\n"
        "undescribed_end:\n"
        /* These rules send an unwinder wherever the second argument points. */
        "misdescribed: .cfi_startproc; push %rbp; mov %rsi, %rbp; .cfi_def_cfa %rbp, 16\n"
        "call *%rdi; pop %rbp; ret; .cfi_endproc\n");
typedef void trampoline(void (*function)(void), uintptr_t frame_pointer);
extern trampoline undescribed, undescribed_end, misdescribed;

static void call_with_wild_frame_pointers(trampoline *call)
{
    uintptr_t ring[2] = {(uintptr_t)ring, (uintptr_t)call + 6};
    uintptr_t here = (uintptr_t)ring;
    uintptr_t pointers[] = {0,
                            8,
                            here,
                            here + 3,
                            here + (64 << 20),
                            here - (64 << 20),
                            UINTPTR_MAX - 7,
                            (uintptr_t)guarded_stack(4096) + 4096};
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        call(leave_proof, pointers[i]);
}

static void runs_generated_code(void)
{
    char *code = guarded_stack(4096);
    memcpy(code, (void *)undescribed, (char *)undescribed_end - (char *)undescribed);
    REQUIRE(mprotect(code, 4096, PROT_EXEC) == 0);
    call_with_wild_frame_pointers((trampoline *)code);
}

static void *run_assembly(UNUSED void *unused)
{
    call_with_wild_frame_pointers(undescribed);
    call_with_wild_frame_pointers(misdescribed);
    return NULL;
}

static void run_assembly_and_yield(void)
{
    run_assembly(NULL);
    misdescribed(leave_proof, (uintptr_t)fiber.uc_stack.ss_sp + FIBER_STACK);
    prove_and_yield();
}

static void has_missing_and_wrong_unwind_rules(void)
{
    run_assembly(NULL);
    join_thread(start_thread(run_assembly, NULL));
    make_fiber(run_assembly_and_yield);
    carry_fiber(NULL);
}

HOSTS(HOST(has_small_stacks), HOST(has_a_very_deep_stack), HOST(has_frames_of_varying_size),
      HOST(moves_fibers_between_threads), HOST(moves_a_fiber_that_holds_a_lock),
      HOST(switches_fibers_inside_a_call), HOST(runs_generated_code),
      HOST(has_missing_and_wrong_unwind_rules))
