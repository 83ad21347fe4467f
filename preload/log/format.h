/* The log format: all that the shim and the reporter share. docs/log-format.md describes it.
 *
 * A run is one file, which every process of the run maps. It is a header page followed by chunks.
 * Nothing is ever flushed, so a live, hung or killed process reads like one that exited.
 * Integers are little-endian. Times are nanoseconds since the run began, on one clock for the run.
 * Ids of threads, modules, stacks, texts and origins count from 1 in each process; 0 is "unknown".
 * A forked or exec'd process inherits none of them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "arch/ticks.h"
#include "log/calls.h"

#define LOG_FILE_NAME "lockprof.log"
#define LOG_RUN_PREFIX "run-"
/* The absolute path of the run's folder. The first process sets it, unless a launcher has: then the
 * folder exists, and the first process to find no log in it makes one. */
#define LOG_RUN_VARIABLE "LOCKPROF_RUN"
/* A program that exports this symbol is one of our own tools, and is not recorded. */
#define LOG_TOOL_SYMBOL "lockprof_is_tool"

#define LOG_MAGIC UINT64_C(0x666f72706b636f6c) /* "lockprof" */
#define LOG_CHUNK_MAGIC UINT32_C(0x6b68639a)

enum {
    LOG_VERSION = 1,
    LOG_PAGE = 4096,
    LOG_MAX_FRAMES = 128,       /* deeper stacks lose their outer frames */
    LOG_ORIGIN_FRAMES = 8,      /* of an origin, and of a wake that nobody was waiting for */
    LOG_MAX_TEXT = 1024,        /* bytes; longer text is cut */
    LOG_MAX_BUFFER = 32 * 1024, /* so also the most that one zstd frame holds */
    LOG_MAX_LISTED_HOLDS = 16,  /* in one record */
    LOG_MAX_ORIGINS = 1 << 16,
    LOG_MAX_IDS = 1 << 24,
    LOG_RECENT = 6,
    LOG_SHARED_WAITERS = 512,
};

/* ---- The header page ---- */

struct log_clock {
    uint64_t start_ticks;
    uint64_t ns_per_tick_q32; /* 0: the run uses CLOCK_MONOTONIC, not the processor's counter */
    uint64_t start_monotonic_ns;
    uint64_t start_realtime_ns;
};

static inline uint64_t log_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The run's time now. Meaningful only on the boot that made the log. */
static inline uint64_t log_clock_now_ns(const struct log_clock *clock)
{
    if (__builtin_expect(clock->ns_per_tick_q32 != 0, 1)) {
        unsigned __int128 ticks = arch_ticks() - clock->start_ticks;
        return (uint64_t)(ticks * clock->ns_per_tick_q32 >> 32);
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return log_timespec_ns(now) - clock->start_monotonic_ns;
}

struct log_reserve {
    uint64_t offset; /* 0 until it exists */
    uint64_t used;
};

struct log_header {
    uint64_t magic;
    uint32_t version;
    uint32_t lost_processes; /* found no room even for their own chunk */
    struct log_clock clock;
    /* With `inode` and `device`, tells the log that processes map from a copy of it. */
    char boot_id[40];
    uint64_t device;
    uint64_t inode;
    uint64_t claimed;   /* the next free offset; past the file's end if the disk filled up */
    uint64_t size;      /* the file has been this long: a shorter one was cut off */
    uint64_t killed_ns; /* when a launcher killed the run or saw it die, else 0 */
    struct log_reserve reserves[2];
    /* The shim's own. */
    uint32_t shared_waiters[LOG_SHARED_WAITERS];
    uint64_t complaints;
};

/* ---- Chunks ----
 * Each starts on a page. Pages between chunks are zero: where there is no magic, try the next. */

enum log_chunk_kind {
    LOG_CHUNK_PROCESS = 1, /* struct log_process */
    LOG_CHUNK_SLOT,        /* struct log_slot, then its first areas */
    LOG_CHUNK_AREA,        /* an area that outgrew its slot; reached through the slot only */
    LOG_CHUNK_STREAM,      /* the next piece of a slot's stream, to the end of the chunk */
};

struct log_chunk {
    uint32_t magic; /* stored last */
    uint16_t kind;
    uint16_t pages;
    uint64_t process;  /* offset of the process's chunk */
    uint64_t slot;     /* offset of the slot's chunk, for an area or a stream */
    uint64_t position; /* for a stream, how many bytes of it come before this chunk */
};

enum log_process_state {
    LOG_PROCESS_STARTED, /* running while any of its lifelines holds; killed otherwise */
    LOG_PROCESS_EXITED,
    LOG_PROCESS_EXECED, /* its last LOG_SPAWN names the new program */
};

enum log_process_flag {
    LOG_PROCESS_TRACE = 1 << 0,
    LOG_PROCESS_FORKED = 1 << 1,        /* a copy of `parent_pid`, not a new program */
    LOG_PROCESS_AT_MAX_SIZE = 1 << 2,   /* why events were dropped: LOCKPROF_MAX_SIZE */
    LOG_PROCESS_OUT_OF_SPACE = 1 << 3,  /* or a full disk, a file size limit, a spent reserve */
    LOG_PROCESS_SECCOMP = 1 << 4,       /* installed a filter: later peers and names are unknown */
    LOG_PROCESS_STOPPED = 1 << 5,       /* recording had to stop; its slots are out of date */
    LOG_PROCESS_MANY_LOCKS = 1 << 6,    /* live locks were forgotten, so instances count high */
    LOG_PROCESS_MANY_HOLDS = 1 << 7,    /* a thread held more locks than its list takes */
    LOG_PROCESS_NO_LIFELINES = 1 << 8,  /* the kernel will not cut them: look for the pid */
    LOG_PROCESS_JAVA = 1 << 9,          /* attached to its JVM */
    LOG_PROCESS_MONITORS_PIN = 1 << 10, /* in which a monitor keeps a virtual thread's carrier */
    LOG_PROCESS_LOST_CHILD = 1 << 11,   /* a signal handler forked one that was not recorded */
};

struct log_process {
    struct log_chunk chunk;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t state;
    uint32_t flags;
    uint64_t started_ns;
    uint64_t ended_ns; /* 0 unless it exited or exec'd */
    uint64_t min_block_ns;
    uint64_t dropped_events; /* of threads that got no slot; each slot counts its own */
    char command[256];       /* argv[0] at the start; arguments can hold secrets */
    char executable[LOG_MAX_TEXT];
};

/* ---- Locks ----
 * A lock is known by a key. An even key is its address in this process. An odd key is the same in
 * every process of the run: a process-shared lock or a file lock. Its origin gives it a name. */

static inline bool log_lock_is_shared(uint64_t lock)
{
    return lock & 1;
}

enum log_lock_kind {
    LOG_MUTEX,
    LOG_RWLOCK,
    LOG_SPIN_LOCK,
    LOG_FILE_LOCK,
    LOG_MONITOR,
    LOG_CONCURRENT
};

enum log_origin_flag {
    LOG_ORIGIN_GLOBAL = 1 << 0,      /* one lock in a module's data */
    LOG_ORIGIN_INITIALISED = 1 << 1, /* the stack created it; otherwise it first took it */
    LOG_ORIGIN_ROBUST = 1 << 2,
};

/* ---- A slot: one thread's log and present state. A later thread reuses it. ---- */

/* A part of a slot that can move to grow: its offset in the file and its size, in one word. */
typedef uint64_t log_area;
enum { LOG_AREA_SIZE_BITS = 24 };

static inline uint64_t log_area_offset(log_area area)
{
    return (area >> LOG_AREA_SIZE_BITS) * 8;
}

static inline uint64_t log_area_bytes(log_area area)
{
    return area & ((UINT64_C(1) << LOG_AREA_SIZE_BITS) - 1);
}

enum log_hold_flag {
    LOG_HOLD_READ = 1 << 0,      /* shared with other readers */
    LOG_HOLD_TRIED = 1 << 1,     /* taken by a try or timed call, which cannot deadlock */
    LOG_HOLD_STACK = 1 << 2,     /* `site` is a stack id, not a return address */
    LOG_HOLD_SINCE = 1 << 3,     /* `since_ns` is set */
    LOG_HOLD_SUSPENDED = 1 << 4, /* let go inside a condition wait: not held now */
    LOG_HOLD_EXACT = 1 << 5,     /* `since_ns` is when it was taken, not some time after */
    /* Higher bits are the shim's own. */
};

/* An entry of the `held` area, outermost first. Entries whose `lock` is 0 are empty. */
struct log_held {
    uint64_t lock;
    uint64_t site;
    uint16_t origin;
    uint16_t flags;
    uint32_t private_entry;
    uint64_t since_ns; /* taken, or last back from a condition wait */
    uint64_t private_words[4];
};

/* The `counters` area has a word for each origin id, which encodes this thread's acquisitions.
 * An origin that is not global also owns the next id, whose word counts its new instances. */
enum { LOG_COUNTDOWN_BITS = 12, LOG_GRANTED_SHIFT = 16 };

static inline uint64_t log_counter_value(uint64_t word)
{
    return (word >> LOG_GRANTED_SHIFT) - (word & ((1U << LOG_COUNTDOWN_BITS) - 1));
}

enum log_tally_kind {
    /* Holds of origin `subject` by acquire stack, each one counted. */
    LOG_TALLY_HOLD = 1,
    /* The same, but `count` and `total_ns` are scaled up from samples. Together they stand for the
     * origin's holds that are in no other tally or record: rescale them to that number. */
    LOG_TALLY_SAMPLED_HOLD,
    /* Acquisitions of origin `subject` by a thread that held the lock already. They are no holds.
     */
    LOG_TALLY_REENTRY,
    /* Blocks in call `subject`, by stack, that were too short to be events. */
    LOG_TALLY_SHORT_BLOCK,
    /* Waits for origin `subject` whose events were dropped. */
    LOG_TALLY_DROPPED_WAIT,
};

/* An entry of the `tallies` area: one bucket of a histogram. Entries whose `key` is 0 are empty.
 * A bucket is at most 1/32 of its values wide, so its mean stands for them all. */
struct log_tally {
    uint64_t key; /* kind << 56 | subject << 40 | stack << 16 | bucket */
    uint64_t count;
    uint64_t total_ns;
    uint64_t max_ns;
};

enum log_activity_flag {
    LOG_TIMED = 1 << 0,   /* the call has a timeout */
    LOG_GAVE_UP = 1 << 1, /* it timed out or failed */
    LOG_READ = 1 << 2,    /* a wait for a shared hold */
    /* The lock looked free, yet the call was slow: a wait only if some hold overlaps it. */
    LOG_UNSURE = 1 << 3,
    LOG_CARRIER = 1 << 4, /* a virtual thread's call, for which it keeps this thread */
    LOG_IDLE = 1 << 5,    /* the runtime shows that the thread waits for work */
    LOG_BUSY = 1 << 6,    /* or that it is in a task */
};

/* The call that the thread is in: a wait if its family is FAMILY_LOCK, else a block. */
struct log_activity {
    uint16_t call; /* stored last and cleared first; CALL_NONE while it runs */
    uint16_t flags;
    uint32_t stack;
    uint64_t since_ns;
    uint64_t object;
    uint64_t lock; /* that it waits for; or its condition's mutex */
    uint32_t origin;
    uint32_t peer;      /* a text */
    uint32_t owner_tid; /* as the lock told it when the wait began, or 0 */
    uint32_t unused;
};

/* A recent use of a condition, semaphore or futex, however short and whether or not anyone woke. */
struct log_recent {
    uint64_t object; /* 0: empty */
    uint64_t order;  /* later is higher, across both of a slot's lists */
    uint32_t stack;
    uint32_t call;
};

/* The fields of a LOG_HOLD that may still grow. It counts when `count` is not 0. */
struct log_burst {
    uint64_t start_ns, span_ns, lock, origin, flags, acquire_stack, release_stack, count, held_ns;
};

/* The fields of a LOG_SPIN that may still grow. It counts when `span_ns` is not 0. */
struct log_spin {
    uint64_t start_ns, span_ns, lock, origin, call, stack, attempts;
};

/* A robust mutex that the thread holds for life, so that the kernel marks its death, even by
 * SIGKILL or exec. The thread lives while the word has a tid and no FUTEX_OWNER_DIED. */
struct log_lifeline {
    uint32_t word;
    uint32_t rest[15];
};

enum { LOG_BUFFERED_BITS = 20 };

struct log_slot {
    struct log_chunk chunk;
    /* Bytes of the stream << LOG_BUFFERED_BITS | bytes of the buffer. One word, so that a record is
     * never in both. Copy the slot and its areas, and again if this has changed meanwhile. */
    uint64_t committed;
    uint64_t dropped_events;
    log_area buffer, held, counters, tallies;

    uint32_t thread; /* the id of the thread that all below belongs to; 0 between threads */
    uint32_t tid;
    uint64_t handle;     /* its pthread_t */
    uint64_t started_ns; /* its first recorded call */
    uint64_t ended_ns; /* when it began to end by itself; 0 if it lives or died with the process */
    char name[16];
    struct log_lifeline lifeline;

    struct log_activity activity;
    struct log_burst burst;
    struct log_spin spin;
    struct log_recent
        slept_on[LOG_RECENT];           /* the latest for each stack; `activity` is among them */
    struct log_recent woke[LOG_RECENT]; /* the latest for each object */
};

/* ---- Records ----
 * A slot's records are those of its stream, then those of its buffer. The stream is a series of
 * zstd frames with checksums, each a former buffer; a skippable frame holds one uncompressed.
 *
 * A record is a type byte, two bytes for the size of the rest, then LEB128 fields. Readers skip
 * unknown types and extra fields. `time` is zigzag-coded against the previous `time` in the same
 * buffer, or 0. `text` is a size and bytes. `holds` is a count, then for each lock, outermost
 * first: lock, origin, log_hold_flag bits, acquire stack, mark
 *
 * A definition can be in any slot of its process. A buffer starts with LOG_THREAD.
 * State moves out of a slot by writing a record and then clearing it. So when a slot's very last
 * record is a LOG_COUNT, LOG_TALLY, LOG_HOLD or LOG_SPIN, ignore the same counter, the tally with
 * the same key, or a burst or spin with the same start. */
enum log_record_type {
    /* thread. The records that follow are this thread's. */
    LOG_THREAD = 1,
    /* thread, tid, handle, started_ns, ended_ns, text name, holds (mark 0) that it left behind.
     * Written when its slot is reused; until then the slot says the same. */
    LOG_THREAD_END,
    /* time (just before), handle of the new thread, stack. A thread that never makes a recorded
     * call appears only here. */
    LOG_THREAD_CREATE,
    /* id, load bias, lowest address, size, file size, file mtime in seconds, text path, text build
     * id. File size and mtime are given only where there is no build id. */
    LOG_MODULE,
    /* id, count, then for each frame, innermost first: module, address less the module's bias.
     * Each is a return address: look up the byte before. Module 0 is code in no module. */
    LOG_STACK,
    /* id, text */
    LOG_TEXT,
    /* id, log_lock_kind, log_origin_flag bits, stack, module and address less its bias (if global),
     * text id of the name (a file lock's path) */
    LOG_ORIGIN,
    /* counter index, value: adds to that counter */
    LOG_COUNT,
    /* key, count, total_ns, max_ns */
    LOG_TALLY,
    /* time, duration_ns, lock, origin, call, log_activity_flag bits, stack */
    LOG_WAIT,
    /* time, span_ns, lock, origin, log_hold_flag bits, acquire stack, release stack, count,
     * held_ns. Who had a lock while someone wanted it, or under a pin; the tallies count these
     * holds too. It is `count` holds, `held_ns` in all, during which no wait began or ended if
     * there are several. Without LOG_HOLD_EXACT it began at or before `time`, and before every wait
     * that it overlaps; a condition wait cuts a hold in two here. */
    LOG_HOLD,
    /* time, duration_ns, call, log_activity_flag bits, stack, object, peer text id,
     * waker thread, waker stack, ns from its start to the wake,
     * a condition's mutex and its origin, holds.
     * A hold's mark is id << 16 | polls made under it so far; the id is unique in the thread.
     * Of thousands of holds, those with waiters are listed, and the outermost. */
    LOG_BLOCK,
    /* time, duration_ns, lock, origin, log_hold_flag bits, acquire stack. Under LOCKPROF_TRACE
     * every hold is one of these, in place of a tally. */
    LOG_TRACED_HOLD,
    /* time, holds: the thread holds all but the last, and asks for the last with a call that can
     * wait for ever. The mark is the lock's generation, which an init changes. Written for the
     * first two threads that use an order. */
    LOG_ORDER,
    /* time, log_misuse, lock, origin, stack, other thread, other stack. Once for each stack. */
    LOG_MISUSE,
    /* time, span_ns, lock (0 for a plain yield loop), origin, call, stack, attempts: failed tries
     * or yields in a row, with no block between. */
    LOG_SPIN,
    /* time, pid, text path: `pid` was about to run this program, by exec or posix_spawn. If the
     * exec fails, another follows with an empty path. */
    LOG_SPAWN,
    /* time, pid, wait status: a child was seen to end. */
    LOG_CHILD_END,
    /* text: something that this process cannot show, as a sentence for the user. */
    LOG_BLIND_SPOT,

    /* id, text id of "pkg.Class.method", text id of its source file */
    LOG_JAVA_METHOD,
    /* id (of a stack), count, then for each frame, innermost first: method, line */
    LOG_JAVA_STACK,
    /* thread, log_java_flag bits, its pool's queue or 0, text name. Later ones only rename it. */
    LOG_JAVA_THREAD,
    /* The fields of LOG_WAIT, then the thread that waited. Of one thread's with one `time`, only
     * the longest counts: it was woken, lost the lock, and parked again. */
    LOG_JAVA_WAIT,
    /* time, span_ns, lock, origin, log_hold_flag bits, acquire stack, stack where it was seen,
     * thread: who had the lock while someone wanted it. */
    LOG_JAVA_HOLD,
    /* time, thread, since_ns, call, log_activity_flag bits, stack, object, peer text id, lock,
     * origin, awaited queue, holds. What was seen of a thread in the call that began at `since_ns`.
     * It stands while that call lasts, and several add up; without a `call` only the queue and the
     * holds are news. With a `since_ns` of 0 it was in no known call, and its hold stands until a
     * LOG_JAVA_HOLD covers it. A mark is the time from which no LOG_JAVA_HOLD does yet, or 0.
     * One of thread 0 only shows that the process lived. */
    LOG_SIGHTING,
};

/* A thread id with this bit is a virtual thread's, and the rest is Java's own id for it. */
#define LOG_VIRTUAL_THREAD (UINT32_C(1) << 31)

enum log_java_flag {
    LOG_JAVA_CARRIER = 1 << 0,
    LOG_JAVA_POOL_FULL = 1 << 1, /* with it, its pool had all the threads that it may have */
    LOG_JAVA_UNLISTED = 1 << 2,  /* the launcher's or the shim's own: reports leave it out */
};

enum log_misuse {
    LOG_UNLOCK_FREE = 1,
    LOG_UNLOCK_FOREIGN, /* the other thread and stack took it */
    LOG_DESTROY_HELD,
    LOG_TWO_MUTEXES, /* the other thread and stack wait on the condition with another mutex */
};
