/* Every way to ask for a lock, against known answers. */
#include "hooks/bounds.h"

struct trial {
    json_t *measured;
    json_t *lock;
};

static struct trial try_call(const char *call, const char *mode, const char *name)
{
    struct outcome run =
        RUN_OK(.argv = ARGS(test_program("hooks/locks"), call, mode), .profiled = true);
    json_t *report = report_json(run.runs, NULL);
    assert_no_error_finding(report);
    cr_assert_eq(json_size_at(report, "locks"), 1, "%s: %s", call, json_show(report));
    struct trial trial = {json_parse(run.out), json_at(report, "locks.0")};
    assert_contains(json_text_at(trial.lock, "name"), name);
    return trial;
}

static void check_contended(const char *name, const char *kind, const char *const *calls)
{
    for (const char *call; (call = *calls); calls++) {
        struct trial trial = try_call(call, "contend", name);
        json_t *lock = trial.lock, *wait = json_at(trial.measured, "wait");
        cr_expect_str_eq(json_text_at(lock, "kind"), kind);
        expect_int(lock, "instances", 1, call);
        expect_int(lock, "acquisitions", 102, call);
        expect_int(lock, "hold.count", 102, call);
        expect_int(lock, "wait.count", 1, call);
        cr_expect_str_eq(json_text_at(lock, "waiters.0.call"), call);
        expect_frame(lock, "waiters.0.stack", "victim", call);
        expect_frame(lock, "holders.0.stack", "culprit", call);
        expect_frame(lock, "holders.0.acquired_at", "culprit", call);
        assert_within_2_percent(json_int_at(lock, "wait.total_ns"), wait, call);
        assert_within_2_percent(json_int_at(lock, "holders.0.blamed_ns"), wait, call);
        assert_within_2_percent(json_int_at(lock, "hold_sites.0.max_ns"),
                                json_at(trial.measured, "hold"), call);
    }
}

Test(locks, mutexes)
{
    check_contended(
        "the_mutex", "mutex",
        ARGS("pthread_mutex_lock", "pthread_mutex_timedlock", "pthread_mutex_clocklock"));
}

Test(locks, c11_mutexes)
{
    check_contended("the_mtx", "mutex", ARGS("mtx_lock", "mtx_timedlock"));
}

Test(locks, read_write_locks)
{
    check_contended("the_rwlock", "rwlock",
                    ARGS("pthread_rwlock_rdlock", "pthread_rwlock_timedrdlock",
                         "pthread_rwlock_clockrdlock", "pthread_rwlock_wrlock",
                         "pthread_rwlock_timedwrlock", "pthread_rwlock_clockwrlock"));
}

Test(locks, spin_locks)
{
    check_contended("the_spin_lock", "spinlock", ARGS("pthread_spin_lock"));
}

Test(locks, file_locks_across_processes)
{
    check_contended("the.lock", "file", ARGS("flock", "fcntl", "lockf"));
}

Test(locks, a_failed_try_is_no_wait_and_no_acquisition)
{
    const char *const *calls =
        ARGS("pthread_mutex_trylock", "mtx_trylock", "pthread_rwlock_tryrdlock",
             "pthread_rwlock_trywrlock", "pthread_spin_trylock");
    for (const char *call; (call = *calls); calls++) {
        json_t *lock = try_call(call, "fail", "the_").lock;
        expect_int(lock, "acquisitions", 101, call);
        expect_int(lock, "wait.count", 0, call);
    }
}

Test(locks, a_wait_that_times_out_is_blamed_on_the_holder)
{
    const char *const *calls =
        ARGS("pthread_mutex_timedlock", "pthread_mutex_clocklock", "mtx_timedlock",
             "pthread_rwlock_timedrdlock", "pthread_rwlock_clockwrlock");
    for (const char *call; (call = *calls); calls++) {
        struct trial trial = try_call(call, "fail", "the_");
        expect_int(trial.lock, "acquisitions", 101, call);
        expect_int(trial.lock, "wait.count", 1, call);
        long long wait_ns = json_int_at(trial.lock, "wait.total_ns");
        assert_within_2_percent(wait_ns, json_at(trial.measured, "wait"), call);
        expect_int(trial.lock, "holders.0.blamed_ns", wait_ns, call);
        expect_frame(trial.lock, "holders.0.acquired_at", "culprit", call);
    }
}
