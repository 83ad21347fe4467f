/* Short names for what the shim asks of the compiler. */
#pragma once

#define EXPORT __attribute__((visibility("default")))
/* On a declaration of data, it saves a load through the global offset table. */
#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
/* What every recorded call runs or reads lies together. A real program evicts it between calls, and
 * each further page is then a miss in the TLB. */
#define HOT __attribute__((hot))
#define HOT_DATA __attribute__((section(".data.hot")))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The log's structs are plain C, so atomic access goes through these. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
/* Whoever sees a PUBLISHed value through OBSERVE sees all that was written before it. */
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define OBSERVE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define FETCH_ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_SEQ_CST)
#define FETCH_OR(place, value) __atomic_fetch_or(&(place), value, __ATOMIC_SEQ_CST)
#define FETCH_AND(place, value) __atomic_fetch_and(&(place), value, __ATOMIC_SEQ_CST)
#define REPLACE(place, expected, value) __sync_bool_compare_and_swap(&(place), expected, value)
/* Keeps the order that a signal handler sees, and that SIGKILL leaves in the log. */
#define IN_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)
